"""One whole review in Chromium, through TLS and path prefixes, on the services of Compose."""

import csv
import io
import re
import zipfile
from contextlib import ExitStack
from xml.etree import ElementTree

import openpyxl
import pytest
from playwright.sync_api import expect

from litscreen.demo.sample import QUESTION
from litscreen.demo.service import free_port
from litscreen.projects.people import invitation_url
from litscreen.records.writing import write_records
from tests.support import team
from tests.support.browser import TIMEOUT_MS, new_page
from tests.support.nginx import Nginx
from tests.support.site import fill_in_account, press
from tests.support.team import IS_INCLUDE, WITH_ABSTRACTS
from tests.support.topology import SERVICES, Topology
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]
INCLUDES = [record for record in WITH_ABSTRACTS if IS_INCLUDE[record.title]][:7]
RECORDS = INCLUDES + [record for record in WITH_ABSTRACTS if not IS_INCLUDE[record.title]][:33]
ADDRESSES = """all => all.flatMap(each => ["href", "src", "action", "formaction"]
    .filter(name => each.hasAttribute(name))
    .map(name => new URL(each.getAttribute(name), location).href))"""


@pytest.fixture(scope="module")
def site(postgres, label_studio_installed, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("site"), free_port()
    origin = f"https://localhost:{port}"
    with ExitStack() as stack:
        topology = Topology(
            folder,
            postgres,
            stack,
            ADMIN_EMAIL="Ann.Admin@Example.org",
            LABEL_STUDIO_PUBLIC_URL=f"{origin}/screening/",
            LITSCREEN_PUBLIC_URL=f"{origin}/litscreen/",
        )
        proxy = Nginx(folder / "nginx", port, topology.local)
        stack.callback(proxy.kill)
        proxy.start()
        for name in SERVICES:
            topology.start(name)
        yield topology, origin


class Visit:
    """A person in a browser, who notes each address of litscreen's that leaves both prefixes."""

    def __init__(self, browser, origin):
        self.origin, self.home = origin, f"{origin}/litscreen/"
        self.page = new_page(browser, ignore_https_errors=True)
        self.astray = set()
        self.page.on("request", self._note_request)

    def _note_request(self, request):
        if request.is_navigation_request() or request.frame.url.startswith(self.home):
            self._note(request.url)

    def _note(self, address):
        if re.match(rf"{self.origin}/(?!litscreen/|screening/)|http:", address):
            self.astray.add(address)

    def check_links(self):
        for address in self.page.locator("*").evaluate_all(ADDRESSES):
            self._note(address)
        assert not self.astray

    def sign_in(self, user, path=""):
        self.page.goto(self.home + path)
        self.check_links()
        fill_in_account(self.page, user)
        press(self.page, "Sign in")
        expect(self.page.locator(".person")).to_have_text(user.email.lower())

    def create(self, file):
        self.page.locator("[name=files]").set_input_files(file)
        self.page.locator("#totals").wait_for()
        self.page.fill("#question", QUESTION)
        self.check_links()
        press(self.page, "Create the review")
        self.page.get_by_role("heading", name="Your review is ready").wait_for()
        self.check_links()

    def decide(self):
        heading = self.page.locator(".record h2")
        title = heading.inner_text()
        chosen = self.page.locator(".verdict input:checked")
        key = "i" if IS_INCLUDE[title] else "e"
        wait_until(lambda: chosen.count() or self.page.keyboard.press(key), "the choice")
        self.page.keyboard.press("s")
        expect(heading).not_to_have_text(title, timeout=TIMEOUT_MS)
        return title

    def download(self, label):
        with self.page.expect_download() as download:
            self.page.locator("#files").get_by_role("button", name=label, exact=True).click()
        return download.value.path().read_bytes()


def read_csv(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def read_xlsx(content):
    names, *rows = openpyxl.load_workbook(io.BytesIO(content)).active.values
    return [dict(zip(names, row, strict=True)) for row in rows]


def read_ris(content):
    import rispy

    return [
        record | {"litscreen_decision": decision}
        for record in rispy.loads(content.decode("utf-8-sig"))
        for decision in ("include", "exclude", "unread")
        if f"litscreen: {decision}" in record["keywords"]
    ]


def check_files(visit, decided):
    truth = {title: "include" if IS_INCLUDE[title] else "exclude" for title in decided}
    expected = sorted((r.title, r.abstract, truth.get(r.title, "unread")) for r in RECORDS)
    with zipfile.ZipFile(io.BytesIO(visit.download("For Covidence or Rayyan"))) as archive:
        parts = [row for name in archive.namelist() for row in read_ris(archive.read(name))]
    for rows in (
        read_csv(visit.download("CSV")),
        read_xlsx(visit.download("Excel")),
        read_ris(visit.download("RIS")),
        parts,
    ):
        assert (
            sorted((r["title"], r["abstract"], r["litscreen_decision"]) for r in rows) == expected
        )
    votes = [row for row in read_csv(visit.download("Audit file")) if row["entry"] == "vote"]
    assert [row["reviewer"] for row in votes] == ["ann.admin@example.org"] * len(decided)
    diagram = " ".join(ElementTree.fromstring(visit.download("PRISMA diagram")).itertext())
    assert re.search(rf"n\s=\s{len(RECORDS)}\b", diagram)
    assert QUESTION in visit.download("Report").decode()


def test_from_signing_in_to_the_export(site, browser, tmp_path):
    topology, origin = site
    terminal, admin, visit = topology.terminal(), topology.admin(), Visit(browser, origin)
    page = visit.page
    visit.sign_in(admin, "reviews/new")
    write_records(tmp_path / "search.ris", RECORDS)
    visit.create(tmp_path / "search.ris")
    project = max(each["id"] for each in admin.get("/api/projects/")["results"])
    terminal.cli("set", project, "--recall", 0.6, "--confidence", 0.6)

    page.get_by_role("link", name="Start screening").click()
    page.get_by_role("button", name="Label All Tasks").click()
    seen, decided = team.Project(terminal, project), []
    while seen.summary.verdict.status != "may stop":
        decided.append(visit.decide())
    assert len(decided) < len(RECORDS)

    review = f"{visit.home}reviews/{project}"
    stop = page.get_by_role("button", name="Record the stop")
    wait_until(lambda: page.goto(review) and stop.count(), "the verdict to show")
    press(page, "Record the stop")
    page.get_by_role("button", name="Download the report").wait_for()
    check_files(visit, decided)

    links = {each for each in page.locator("a").evaluate_all(ADDRESSES) if "#" not in each}
    for address in sorted({seen.status_url, *(each for each in links if visit.home in each)}):
        assert page.goto(address).ok
        visit.check_links()
    assert page.goto(f"{visit.home}no-such-page").status == 404
    visit.check_links()
    page.goto(review)
    press(page, "Sign out")
    assert page.url == visit.home

    # Label Studio's own forms check the origin, which litscreen's sign-in does not go through.
    page.goto(f"{origin}/screening/user/login/", wait_until="domcontentloaded")
    page.fill("#email", admin.email)
    page.fill("#password", admin.password)
    press(page, "Log In")
    assert page.request.get(f"{origin}/screening/api/current-user/whoami").ok
    assert not visit.astray
    assert terminal.cli("doctor").returncode == 0


def test_an_invitation_ends_on_the_review(site, browser):
    topology, origin = site
    terminal, page = topology.terminal(), Visit(browser, origin).page
    project = terminal.create("--model", "words", count=3)
    page.goto(invitation_url(terminal.engine, project), wait_until="domcontentloaded")
    page.fill("#email", "guest@example.org")
    page.fill("#password", "a long password 1")
    page.select_option("#how_find_us", index=1)
    press(page, "Create Account")
    assert page.url.startswith(f"{origin}/screening/projects/{project}/data")
