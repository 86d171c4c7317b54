"""A language model's checklist, from the setting to the reviewer's screen."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from litscreen import Project
from litscreen.report.document import report_html
from litscreen.store.ledger import list_jobs
from litscreen.store.rankings import load_ranking
from screeners.errors import ScreeningError
from screeners.interface import Question
from screeners.metrics import auc
from tests.support import team
from tests.support.browser import Screen
from tests.support.language_model import TOKENS, StandIn, reply
from tests.support.llama import llama_server
from tests.support.site import assert_usable, press, signed_in
from tests.support.team import IS_INCLUDE, WITH_ABSTRACTS
from tests.support.waiting import wait_until

KEY = "sk-a-secret-key"


@pytest.fixture(scope="module")
def server():
    with StandIn(title for title, label in IS_INCLUDE.items() if label) as server:
        yield server


@pytest.fixture(scope="module")
def backend(start_module_backend, label_studio, server):
    return start_module_backend(label_studio, reader_key=KEY, **server.settings)


def managed(backend, lead, records, **settings):
    seen = team.Project.create(backend, records, "Trials. Exclude rats.", **settings)
    project = Project(backend.engine, seen.id)
    project.set_managers([lead.email])
    return seen, project


def wait_for_answers(seen, number, timeout=120):
    """And for Label Studio to know the model that has them."""
    wait_until(lambda: len(seen.state.reader_chances) == number, "the answers", timeout)
    seen.round()
    version = load_ranking(seen.engine.store, seen.row.key).model_version
    client = seen.engine.label_studio
    wait_until(lambda: client.get("/api/ml/", project=seen.id)[0]["model_version"] == version)


def test_the_lead_turns_it_on_and_the_reviewer_sees_its_checklist(
    backend, server, lead, visit, browser
):
    seen, project = managed(backend, lead, [r for r in WITH_ABSTRACTS if IS_INCLUDE[r.title]][:10])
    page = visit(lead, f"/reviews/{seen.id}/reader")
    assert_usable(page)
    assert "Tick the box" in press(page, "Turn it on") and not server.calls
    page.get_by_label("Checklist", exact=True).fill("1. It is about <b>exercise</b>\n2. $5 trials")
    page.get_by_label(f"may go to {server.url}").check()
    press(page, "Turn it on")
    wait_for_answers(seen, 10)

    screen = Screen(browser, lead).open(seen.id)
    shown, title = screen.page.locator(".suggestion"), screen.title
    expect(shown).to_contain_text("by a language model, stand-in")
    expect(shown).to_contain_text("✓ 1. It is about <b>exercise</b>: met. “")
    expect(shown).to_contain_text("? 2. $5 trials: unclear")
    quote = screen.page.locator(".abstract .htx-highlight").inner_text()
    assert f"“{quote}”" in shown.inner_text() and "Vote" not in shown.inner_text()
    assert screen.chosen == [] and not any(entry.votes for entry in seen.state.entries)
    screen.decide("e")
    screen.page.context.close()

    [entry] = [entry for entry in seen.state.entries if entry.votes]
    assert "checklist" in entry.votes[0].shown
    page.reload()
    expect(page.locator("#would-include")).to_contain_text(title)
    expect(page.locator("#progress")).to_contain_text(f"{10 * TOKENS:,}")
    report = report_html(seen.summary)
    for part in ("A language model, stand-in, checked 10", "1 of the 1 exclude", "2. $5 trials"):
        assert part in report
    with pytest.raises(ScreeningError, match="has not been shown to hold"):
        project.set(stopping_rule="estimate")

    project.set(mode="blind")
    assert lead.next_task(seen.id)["predictions"] == []
    page.reload()
    expect(page.locator("#would-include")).to_have_count(0)
    project.amend(Question("Does walking lift mood?"), why="Narrower")
    page.reload()
    expect(page.get_by_role("heading", name="stand-in is paused")).to_be_visible()
    expect(page.get_by_label("Checklist", exact=True)).to_have_value(re.compile(r"2\. \$5 trials"))
    expect(page.locator("#redrafted")).to_be_visible()
    assert len(server.calls) == 10
    project.stop_reader()
    with pytest.raises(ScreeningError, match="has not been shown to hold"):
        project.set(stopping_rule="estimate")
    assert KEY not in page.content() + report + backend.logs() + str(seen.status)


def test_screening_goes_on_through_a_refused_key_and_a_reached_cap(backend, server, lead, visit):
    seen, project = managed(backend, lead, WITH_ABSTRACTS[-20:])

    def ends(state):
        jobs = list_jobs(backend.engine.store, seen.row.key)
        return any((job.kind, job.state) == ("read", state) for job in jobs)

    server.faults = [lambda _: reply({"error": {"message": KEY}}, 401)] * 100
    project.start_reader()
    wait_until(lambda: ends("failed"), "the failure")
    page = visit(lead, f"/reviews/{seen.id}/reader")
    expect(page.locator("#progress")).to_contain_text("refused the key")
    assert "relevant" in str(lead.next_task(seen.id)["predictions"])

    server.faults = []
    project.start_reader(most_tokens=4500)
    wait_until(lambda: ends("refused"), "the cap")
    assert 0 < seen.row.reader_tokens <= 4500 and len(seen.state.reader_chances) < 20
    with pytest.raises(ScreeningError, match="used already"):
        project.start_reader(most_tokens=1)
    assert project.reader_offer().cap == 4500
    project.start_reader(most_tokens=50_000)
    wait_for_answers(seen, 20)
    assert seen.row.reader_tokens == 20 * TOKENS and KEY not in backend.logs()


def test_a_score_column_reorders_a_projects_queue(backend, lead):
    records = [
        replace(record, fields={"tool": 0.9 if row % 4 == 0 else 0.1})
        for row, record in enumerate(WITH_ABSTRACTS[:60])
    ]
    seen = team.Project.create(backend, records, score_column="tool")
    entries = seen.state.entries
    for entry in entries[:28]:
        lead.decide(entry.task_id, "Include" if entry.record.fields["tool"] > 0.5 else "Exclude")

    def follows_the_tool():
        seen.round()
        unread = seen.state.entries[28:]
        liked = [entry.record.fields["tool"] > 0.5 for entry in unread]
        return auc(liked, [entry.probability for entry in unread])

    with_it = follows_the_tool()
    with pytest.raises(ScreeningError, match="column named 'nope'"):
        Project(backend.engine, seen.id).set(score_column="nope")
    Project(backend.engine, seen.id).set(score_column="")
    assert with_it > 0.8 > follows_the_tool()


@pytest.mark.slow
def test_a_real_server_from_the_setting_to_the_checklist(
    start_backend, label_studio, lead, browser, tmp_path
):
    llama = llama_server(tmp_path / "llama.log", KEY)
    try:
        llama.start()
        settings = {"reader_url": f"{llama.url}/v1", "reader_model": "smollm2", "reader_key": KEY}
        backend = start_backend(label_studio, **settings)
        seen, _ = managed(backend, lead, 3)
        page = signed_in(browser, backend, lead)
        page.goto(f"{backend.url}/reviews/{seen.id}/reader")
        page.get_by_label(f"may go to {llama.url}").check()
        press(page, "Turn it on")
        wait_for_answers(seen, 3, timeout=400)
    finally:
        llama.stop()
    screen = Screen(browser, lead).open(seen.id)
    expect(screen.page.locator(".suggestion")).to_contain_text("by a language model, smollm2")
    expect(screen.page.locator(".suggestion")).to_contain_text("3. Is not excluded by “rats”: ")
    assert seen.row.reader_tokens > 3 * 300
    for each in (page, screen.page):
        each.context.close()
