"""Headless Chromium, signed in to Label Studio."""

import shutil

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
TIMEOUT_MS = 120_000


def find_chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright):
    return playwright.chromium.launch(executable_path=find_chromium(), args=QUIET)


def new_page(browser):
    page = browser.new_page(viewport={"width": 1366, "height": 900})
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
    page.goto(f"{user.url}/projects/{project}/data?labeling=1", wait_until="domcontentloaded")
