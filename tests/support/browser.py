"""Headless Chromium, signed in to Label Studio."""

import shutil

from tests.support.waiting import wait_until

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
TIMEOUT_MS = 120_000


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)


def new_page(browser, **options):
    page = browser.new_page(viewport={"width": 1366, "height": 900}, **options)
    page.set_default_timeout(TIMEOUT_MS)
    return page


def log_in(page, user):
    """`user` has the `url` of its Label Studio, an `email` and a `password`."""
    page.goto(f"{user.url}/user/login/", wait_until="domcontentloaded")
    page.fill("#email", user.email)
    page.fill("#password", user.password)
    page.get_by_role("button", name="Log In").click()
    page.wait_for_url(lambda url: "/user/login" not in url, wait_until="commit")


def open_stream(page, user, project):
    """Log in and open the view that "Label All Tasks" leads to."""
    log_in(page, user)
    label_all_tasks(page, user, project)


def label_all_tasks(page, user, project):
    """The address `?labeling=1` would not do: it follows the table's tab and ignores locks."""
    page.goto(f"{user.url}/projects/{project}/data", wait_until="domcontentloaded")
    page.get_by_role("button", name="Label All Tasks").click()


class Screen:
    """A reviewer at Label Studio's screening view, in a browser of their own."""

    def __init__(self, browser, user):
        self.page, self.user = new_page(browser), user
        log_in(self.page, user)

    def open(self, project, task=None):
        if task:
            self.page.goto(f"{self.user.url}/projects/{project}/data?task={task}")
        else:
            label_all_tasks(self.page, self.user, project)
        self.page.locator(".record h2").wait_for()
        return self

    @property
    def title(self):
        return self.page.locator(".record h2").inner_text()

    @property
    def chosen(self):
        checked = self.page.locator(".verdict input:checked").all()
        return [box.get_attribute("name") for box in checked]

    def choose(self, key):
        before = self.chosen
        # The keys are bound a moment after the record shows.
        wait_until(lambda: self.chosen != before or self.page.keyboard.press(key), "the choice")

    def submit(self, key="Enter"):
        self._leave(lambda: self.page.keyboard.press(key))

    def decide(self, key):
        self.choose(key)
        self.submit()

    def update(self):
        with self.page.expect_response(
            lambda reply: reply.request.method == "PATCH" and "/annotations/" in reply.url
        ):
            self.page.keyboard.press("Enter")

    def skip(self):
        self._leave(self.page.get_by_role("button", name="skip-task").click)

    def back(self):
        self._leave(self.page.get_by_test_id("prev-task").click)

    def forward(self):
        self._leave(self.page.get_by_test_id("next-task").click)

    def _leave(self, act):
        heading, title = self.page.locator(".record h2"), self.title
        act()
        done = self.page.get_by_text("No More Tasks Left in Queue")
        wait_until(
            lambda: heading.all_inner_texts() not in ([], [title]) or done.count(),
            "another record",
            60,
        )
