"""From the sign-in page to a ranked record, in Chromium and against real Label Studio."""

import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
import requests

from litscreen import Project
from litscreen.demo.sample import QUESTION, sample_review
from litscreen.review.log import Amendment
from litscreen.store.submissions import get_submission
from tests.support.browser import new_page
from tests.support.site import assert_usable, messages, press, press_key, tab_to
from tests.support.team import WITH_ABSTRACTS as RECORDS
from tests.support.waiting import wait_until

CRITERIA = "Adults.\nCosts under $100 <b>only</b>."


def from_scopus(records):
    return [replace(record, fields={"DB": "Scopus"}) for record in records]


def titled(user, title):
    projects = user.get("/api/projects/", page_size=1000)["results"]
    return [project["id"] for project in projects if project["title"] == title]


def test_signing_in_needs_the_right_password_and_slows_guessing(backend, label_studio, page):
    user = label_studio.new_reviewer()
    page.goto(f"{backend.url}/reviews/new")
    assert_usable(page)
    page.get_by_label("Email").fill(user.email.upper())
    page.get_by_label("Password").fill(user.password)
    press(page, "Sign in")
    assert page.locator("h1").inner_text() == "New review"
    assert page.locator(".person").inner_text() == user.email
    assert page.request.get(f"{label_studio.url}/api/current-user/whoami").ok

    press(page, "Sign out")
    assert page.request.get(f"{label_studio.url}/api/current-user/whoami").status == 401
    page.get_by_label("Email").fill(user.email)

    def guess():
        page.get_by_label("Password").fill("a wrong guess")
        return press(page, "Sign in")

    assert "does not know this email address and password" in guess()
    wait_until(lambda: "Too many failed attempts" in guess(), interval=0)
    stored = b"".join(path.read_bytes() for path in backend.data_dir.glob("litscreen.sqlite*"))
    for password in (user.password, "a wrong guess"):
        assert password not in backend.logs() + page.content()
        assert password.encode() not in stored


def test_a_review_is_made_by_keyboard_and_its_first_record_is_the_likeliest(
    backend, lead, visit, export, browser
):
    page = visit(lead)
    tab_to(page, page.get_by_role("link", name="New review"))
    press_key(page, "Enter")
    tab_to(page, page.locator("[name=files]"))
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("Space")
    chooser.value.set_files(
        [export("a.ris", from_scopus(RECORDS[:12])), export("b.csv", RECORDS[9:15])]
    )
    assert page.inner_text("#totals").startswith("15 records, after merging 3 duplicates.")
    assert page.get_by_role("group", name="a.ris").get_by_label("Source").input_value() == "Scopus"
    assert_usable(page)
    typed = {"question": QUESTION, "criteria": CRITERIA, "title": "By keyboard"}
    for name, text in {**typed, "reasons": "Not adults\nOver $5 <i>"}.items():
        tab_to(page, page.locator(f"#{name}"))
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(text)
    assert titled(lead, "By keyboard") == []
    tab_to(page, page.get_by_role("button", name="Create the review"))
    page.keyboard.press("Enter")

    page.get_by_role("heading", name="Your review is ready").wait_for()
    assert_usable(page)
    invitation, [made] = page.input_value("#invitation"), titled(lead, "By keyboard")
    tab_to(page, page.get_by_role("link", name="Start screening"))
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Label All Tasks").click()
    project = Project.open(made, engine=backend.engine)
    state = project.state()
    best = max(state.entries, key=lambda entry: entry.probability)
    assert page.inner_text(".record h2") == best.record.title
    wait_until(lambda: page.keyboard.press("e") or page.get_by_text("Not adults").is_visible())
    shown = page.inner_text(".verdict").replace("\u2060", "")
    assert "Over $5 <i>" in shown and "Costs under $100 <b>only</b>." in shown

    assert state.history.managers == (lead.email,)
    assert next(e.by for e in state.history.events if isinstance(e, Amendment)) == lead.email
    assert project.status()["prisma"]["sources"] == {"Scopus": 12, "b.csv": 6}
    assert not list(backend.data_dir.glob("uploads/*/*"))

    guest = new_page(browser)
    guest.goto(invitation, wait_until="domcontentloaded")
    guest.fill("#email", f"invited-to-{made}@example.org")
    guest.fill("#password", "a long password 1")
    guest.select_option("#how_find_us", index=1)
    guest.get_by_role("button", name="Create Account").click()
    guest.wait_for_url(re.compile(rf"/projects/{made}/data($|\?|/)"), wait_until="commit")
    guest.context.close()


def test_a_wrong_file_a_closed_tab_and_a_second_click_lose_and_double_nothing(
    backend, lead, colleague, visit, export, tmp_path
):
    (wrong := tmp_path / "<b>letter.csv").write_text("Dear colleague\nplease find attached\n")
    page = visit(lead, "/reviews/new")
    address = page.url
    page.set_input_files("[name=files]", [export("search.ris", RECORDS[20:30]), wrong])
    page.fill("#title", "Interrupted")
    page.fill("#criteria", CRITERIA)
    fault = page.get_by_role("group", name=wrong.name).get_by_role("alert").inner_text()
    assert fault.startswith("Cannot read <b>letter.csv, line 1: it starts with 'Dear colleague'")
    assert "Write the review question" in press(page, "Create the review")
    page.fill("#question", QUESTION)
    assert f"{wrong.name} cannot be read" in press(page, "Create the review")
    page.get_by_label("Source").fill("Typed last")
    page.get_by_text("Saved.").wait_for()
    page.close()

    assert visit(colleague).goto(address).status == 403
    page = visit(lead)
    page.get_by_role("link", name="Continue").click()
    assert page.input_value("#criteria") == CRITERIA
    assert page.get_by_label("Source").input_value() == "Typed last"
    press(page, f"Remove {wrong.name}")
    page.locator("#totals").wait_for()
    twice = """form => Promise.all([1, 2].map(() => {
        const body = new FormData(form);
        body.append("action", "import");
        return fetch(location.href, {method: "POST", body}).then(reply => reply.status);
    }))"""
    assert page.locator("#submission").evaluate(twice) == [200, 200]
    page.close()

    name = address.rpartition("/")[2]
    wait_until(lambda: get_submission(backend.engine.store, name).state == "done")
    [made] = titled(lead, "Interrupted")
    assert Project.open(made, engine=backend.engine).status()["prisma"]["sources"] == {
        "Typed last": 10
    }


def test_the_form_works_without_scripts(backend, lead, browser, export):
    page = browser.new_page(java_script_enabled=False)
    page.goto(f"{backend.url}/reviews/new")
    page.fill("#email", lead.email)
    page.fill("#password", lead.password)
    press(page, "Sign in")
    page.set_input_files("[name=files]", export("plain.ris", RECORDS[30:35]))
    page.fill("#question", QUESTION)
    press(page, "Read the files")
    wait_until(lambda: page.reload() and "5 records" in messages(page))
    press(page, "Create the review")
    page.get_by_role("heading", name="Your review is ready").wait_for()
    page.context.close()


def post_review(backend, path, **form):
    headers = {"Authorization": f"Bearer {backend.engine.credentials.admin_token}"}
    files = {"files": (path.name, path.read_bytes())} if path else None
    url = f"{backend.url}/admin/reviews"
    return requests.post(url, headers=headers, files=files, data=form, timeout=300)


def test_a_program_makes_a_review_in_one_request(backend, lead, export):
    path = export("script.ris", RECORDS[40:48])
    with ThreadPoolExecutor() as pool:
        first, again = pool.map(lambda _: post_review(backend, path, question=QUESTION), "12")
    assert (first.status_code, first.json()) == (201, again.json())
    made = first.json()["project"]
    assert len(lead.queue(made)) == first.json()["records"] == 8

    lead.decide(lead.next_task(made)["id"], "Include")
    assert post_review(backend, path, question=QUESTION).json()["project"] != made


def test_a_program_is_told_what_is_wrong(backend, export, tmp_path):
    (empty := tmp_path / "empty.ris").touch()
    good = export("good.ris", RECORDS[:2])
    for reply, cause in [
        (post_review(backend, empty, question=QUESTION), "Cannot read empty.ris: it is empty"),
        (post_review(backend, None, question=QUESTION), "multipart files"),
        (post_review(backend, good), "Write the review question"),
        (post_review(backend, good, question=QUESTION, reviewers="many"), "One or two people"),
    ]:
        assert (reply.status_code, cause in reply.json()["error"]) == (422, True)
    assert not list(backend.data_dir.glob("uploads/*/empty.ris"))


@pytest.mark.slow
def test_an_import_that_is_killed_finishes_when_the_backend_is_back(backend, lead, visit, export):
    page = visit(lead, "/reviews/new")
    page.set_input_files("[name=files]", export("large.ris", sample_review(2500).records))
    page.fill("#question", QUESTION)
    page.fill("#title", "Killed")
    page.locator("#totals").wait_for()
    press(page, "Create the review")
    wait_until(lambda: titled(lead, "Killed"), interval=0.05)
    backend.restart()

    page.get_by_role("heading", name="Your review is ready").wait_for()
    [made] = titled(lead, "Killed")
    records = int(re.search(r"has ([\d,]+) records", page.inner_text("main"))[1].replace(",", ""))
    assert len(lead.queue(made)) == len(lead.tasks(made)) == records
