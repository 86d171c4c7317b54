"""A review's pages in Chromium, with real Label Studio behind them."""

import re
from dataclasses import replace
from datetime import date, datetime
from zipfile import ZipFile

import pytest

from litscreen import Project, SearchDetails
from litscreen.demo.sample import QUESTION
from litscreen.records.record import Record
from litscreen.report.audit import audit_rows
from litscreen.review.decisions import Decision
from litscreen.rounds.intake.votes import WEBHOOK_DELAY
from litscreen.rounds.round import run_round_now
from litscreen.store.ledger import request_job
from litscreen.store.tables import now
from screeners.question import Question
from tests.support.site import assert_usable, fill_in_account, press, press_key
from tests.support.team import WITH_ABSTRACTS as RECORDS
from tests.support.team import conflicts_project
from tests.support.waiting import wait_until

MARKUP = '<script>alert("x")</script> & <b>bold</b>'
TABS = ("", "/searches", "/duplicates", "/protocol", "/key-papers", "/team")


def twins(title, year):
    """Too alike to overlook, and too different to merge."""
    first = Record(f"{year}a", title, authors="Doe, J.; Roe, R.", year=year, journal="Field Notes")
    return [first, replace(first, id=f"{year}b", journal="Annals of Walking")]


@pytest.fixture(scope="module")
def make(backend, lead, export):
    def create(*files, question=QUESTION, **options):
        paths = [export(f"search-{n}.ris", records) for n, records in enumerate(files, 1)]
        chosen = {"by": lead.email, "engine": backend.engine, "model": "words", **options}
        return Project.create(paths, question, **chosen)

    return create


def entry(project, record_id):
    return next(e for e in project.state().entries if e.record.id == record_id)


def served(project, user):
    """The tasks that the queue still has for this person. They are excluded on the way."""
    run_round_now(project.engine, project.state().key)
    tasks = []
    while task := user.next_task(project.id):
        tasks.append(user.decide(task["id"], "Exclude")["task"])
    return tasks


def report_of(page, project):
    page.goto(f"{project.engine.config.url}/reviews/{project.id}/report")
    return page


def test_a_further_search_gets_its_source_and_the_other_methods_column(make, lead, visit, export):
    details = {"search-1.ris": SearchDetails("Embase", searched_on=date(2026, 3, 1))}
    project = make(RECORDS[:10], details=details)
    page = visit(lead, f"/reviews/{project.id}/searches")
    with page.expect_navigation():
        page.get_by_role("link", name="Add a search").click()
    dropped = page.evaluate_handle(
        "text => { const all = new DataTransfer(); all.items.add(new File([text], 'cited.ris')); "
        "return all }",
        export("cited.ris", RECORDS[8:13]).read_text(),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    assert re.match(r"3 new records\. The review has the other 2", page.inner_text("#totals"))
    page.get_by_label("Source").fill("Citation searching")
    page.get_by_label("Kind").select_option("other")
    page.get_by_label("Date searched").fill("2999-01-01")
    assert "cannot lie in the future" in press(page, "Add to the review")
    page.get_by_label("Date searched").fill("2026-04-02")
    press(page, "Add to the review")
    page.get_by_text("3 records are new").wait_for()

    page.goto(f"{project.engine.config.url}/reviews/{project.id}/searches")
    card = page.get_by_role("region", name="search-1.ris")
    card.get_by_text("Edit source").click()
    card.get_by_text("Search strategy").click()
    card.get_by_role("textbox", name="line by line").fill(f"1 exp Exercise/\n2 {MARKUP}")
    assert "saved" in press(page, "Save", card)

    report = report_of(page, project)
    diagram = " ".join(report.text_content("svg.prisma").split())
    assert re.search(r"registers.*Embase \(n = 10\).*removed \(n = 0\).*via other methods", diagram)
    assert re.search(r"methods.*Citation searching \(n = 5\).*removed \(n = 2\)", diagram)
    assert ".ris" not in diagram
    assert "Citation searching\tOther\t2 April 2026\tcited.ris\t5" in report.inner_text("#searches")
    assert report.inner_text("#searches pre") == f"1 exp Exercise/\n2 {MARKUP}"
    assert "Embase (last searched 1 March 2026)" in report.inner_text("#methods-text")


def test_one_key_merges_or_keeps_a_pair_and_no_vote_is_lost(make, lead, colleague, visit):
    titles = ["Ginger for nausea after knee surgery", "Brisk walking for low mood in older adults"]
    project = make([*twins(titles[0], "2019"), *twins(titles[1], "2021"), *RECORDS[:2]])
    copies = [entry(project, name).task_id for name in ("2019a", "2019b")]
    lead.decide(copies[0], "Exclude")
    colleague.decide(copies[1], "Include")
    project.state()
    page = visit(lead, f"/reviews/{project.id}/duplicates")
    assert page.locator(".compare mark").all_inner_texts() == ["Field Notes", "Annals of Walking"]
    assert_usable(page)

    assert "Merged" in press_key(page, "m")
    kept, copy = entry(project, "2019a"), entry(project, "2019b")
    assert (kept.decision, copy.decision) == (Decision.CONFLICT, Decision.DUPLICATE)
    shown = lead.next_task(conflicts_project(project.engine, project.id))["data"]["votes"]
    assert f"{colleague.email}: Include" in shown and f"{lead.email}: Exclude" in shown
    assert "Undone" in press_key(page, "u")
    assert [entry(project, name).decision for name in ("2019a", "2019b")] == ["exclude", "include"]

    assert "Both are kept" in press_key(page, "k")
    assert titles[1] in page.inner_text("#pair")
    press_key(page, "m")
    assert page.inner_text("#pair h2") == "No doubtful pair is left"
    assert project.status()["prisma"]["duplicates"] == 1
    unread_copy = entry(project, "2021b").task_id
    others = served(project, lead)
    assert (len(others), unread_copy in others) == (3, False)
    press_key(page, "u")
    assert served(project, lead) == [unread_copy]
    rows = [row for row in audit_rows(project.state()) if row["entry"] == "duplicates"]
    assert [row["reviewer"] for row in rows] == [lead.email] * 5


def test_a_merge_on_import_is_inspected_and_undone(make, lead, visit, export):
    short = replace(RECORDS[0], doi="10.1000/one")
    full = replace(short, id="full", abstract=f"{short.abstract} Funding was from a charity.")
    project = make([short, RECORDS[1]])
    later = export("later.ris", [full])
    project.add(later)
    read = entry(project, short.id)
    lead.decide(read.task_id, "Include")
    page = visit(lead, f"/reviews/{project.id}/duplicates")
    page.get_by_role("link", name="Inspect or undo any merge").click()
    assert_usable(page)
    page.get_by_role("link", name=short.title[:50]).click()
    assert page.locator(".compare mark").all_inner_texts() == ["Funding was from a charity"]
    assert_usable(page)

    with page.expect_navigation():
        page.get_by_role("button", name="Separate this one").last.click()

    assert page.inner_text("#pair h2") == "No doubtful pair is left"
    assert project.add(later).added == 0
    voted, unread = entry(project, "full"), entry(project, short.id)
    assert (voted.task_id, voted.decision, voted.record.abstract) == (
        read.task_id,
        "include",
        full.abstract,
    )
    assert (unread.decision, unread.record.abstract) == ("unread", short.abstract)
    prisma = project.status()["prisma"]
    assert (prisma["sources"], prisma["duplicates"]) == ({"search-1.ris": 2, "later.ris": 1}, 0)
    assert unread.task_id in served(project, lead)


def test_a_clarification_keeps_the_evidence_and_a_change_restarts_it(make, lead, colleague, visit):
    project = make(RECORDS[:12], question=Question(QUESTION, "Adults."))
    for choice, reasons in [("Include", ()), ("Exclude", ["Off topic"]), ("Exclude", ())]:
        lead.decide(lead.next_task(project.id)["id"], choice, reasons=reasons)
    project.state()
    page = visit(lead, f"/reviews/{project.id}/protocol")

    def set_aside():
        return project.overview().summary.verdict.evidence.set_aside

    page.fill("#criteria", f"Adults of 18 or more. {MARKUP}")
    assert "clarification or a change" in press(page, "Save the amendment")
    page.get_by_label("A clarification").check()
    assert "needs a reason" in press(page, "Save the amendment")
    page.fill("#why", "The age was unclear")
    page.fill("#reasons", "Too young\nWrong outcome")
    assert "evidence for stopping stands" in press(page, "Save the amendment")
    config = lead.get(f"/api/projects/{project.id}/")["label_config"]
    assert "Adults of 18 or more" in config and 'value="Too young" hotkey="1"' in config
    assert (set_aside(), page.locator("#earlier-excludes").count()) == (0, 0)
    assert project.status()["exclusion_reasons"]["Off topic"] == 1

    project.amend(reasons=["Too young"], why="Meanwhile, from Python")
    page.fill("#criteria", "Adults and adolescents.")
    page.get_by_label("A change").check()
    page.fill("#why", "Too few trials")
    assert "amended the protocol meanwhile" in press(page, "Save the amendment")
    assert "afresh" in press(page, "Save the amendment")
    assert set_aside() == 3
    assert_usable(page)
    assert "2 excluded records are put back" in press(page, "Screen them again")
    again = conflicts_project(project.engine, project.id)
    project.amend(Question(QUESTION, "From 12 years."), why="The age", clarification=True)
    wait_until(lambda: colleague.tasks(again))
    for choice in ("Include", "Exclude"):
        task = colleague.next_task(again)
        assert task["data"]["criteria"] == "From 12 years."
        colleague.decide(task["id"], choice)
    decisions = project.status()["decisions"]
    assert (decisions["include"], decisions["exclude"], decisions["conflict"]) == (2, 1, 0)

    report = report_of(page, project)
    listed = report.inner_text("#amendments")
    for text in ("The age was unclear", "Clarification", "Too few trials", lead.email, MARKUP):
        assert text in listed
    assert re.search(r"before\s+Adults\.\s+Criteria, after\s+Adults of 18", listed)
    assert "2 excluded records were screened again" in report.inner_text("#methods-text")


def test_settings_and_highlight_terms_are_saved_under_a_name(make, lead, visit):
    project = make(RECORDS[:4])
    page = visit(lead, f"/reviews/{project.id}/protocol")
    page.fill("#terms_for", "random*\n\n controlled  trial ")
    page.fill("#terms_against", "*")
    assert "no letter or digit" in press(page, "Save the terms")
    page.fill("#terms_against", "rats")
    press(page, "Save the terms")
    page.get_by_label("Two, independently").check()
    assert "screen blind" in press(page, "Save these settings")

    settings = project.settings
    assert (settings.terms_for, settings.terms_against) == (
        ("random*", "controlled trial"),
        ("rats",),
    )
    assert lead.get(f"/api/projects/{project.id}/")["maximum_annotations"] == 2
    amendments = [e for e in project.state().history.events if hasattr(e, "protocol")]
    assert amendments[-1].by == lead.email


def test_key_papers_are_found_ranked_and_taught(make, lead, visit):
    by_doi, by_title = replace(RECORDS[0], doi="10.1000/Key.1"), RECORDS[2]
    by_pmid = replace(RECORDS[1], fields={"pmid": "31234567"})
    project = make([by_doi, by_pmid, *RECORDS[2:6]])
    page = visit(lead, f"/reviews/{project.id}/key-papers")
    pasted = f"https://doi.org/10.1000/key.1, PMID: 31234567\n{by_title.title.upper()}\n{MARKUP}"
    page.fill("#references", pasted)
    press(page, "Look them up")

    assert page.locator("#missed li").all_inner_texts() == [MARKUP]
    order = [e.record.title for e in sorted(project.state().entries, key=lambda e: -e.probability)]
    places = re.findall(r"Ranks (\d) of 6", page.inner_text("#found"))
    assert places == [str(order.index(r.title) + 1) for r in (by_doi, by_pmid, by_title)]
    assert_usable(page)
    page.get_by_role("checkbox").last.uncheck()
    assert "learns from 2 key papers" in press(page, "Teach the ticked papers")
    assert "1 key paper will be screened" in press(page, "Take back")

    taught = entry(project, by_pmid.id)
    assert taught.decision == "include"
    wait_until(lambda: "-1-decisions" in project.state().model_version)
    tasks = served(project, lead)
    assert (len(tasks), taught.task_id in tasks) == (5, False)
    assert project.overview().summary.verdict.evidence is None
    assert "We included 1 key paper" in report_of(page, project).inner_text("#methods-text")


@pytest.mark.slow
def test_the_team_sees_progress_and_an_outage_and_stays_blind(
    make, backend, lead, colleague, visit
):
    pair = twins("Ginger for nausea after knee surgery", "2019")
    project = make([*RECORDS[:8], *pair], title=MARKUP, reviewers=2)
    project.set_key_papers([record.title for record in RECORDS[:8]])
    url = f"{backend.url}/reviews/{project.id}"
    backend.stop()
    vote = lead.decide(entry(project, RECORDS[0].id).task_id, "Include")
    wait_until(lambda: now() - datetime.fromisoformat(vote["updated_at"]) > WEBHOOK_DELAY)
    backend.start()
    wait_until(lambda: project.status()["decisions"]["awaiting_second"])
    colleague.skip(entry(project, RECORDS[1].id).task_id)
    project.state()

    def seen_by(page):
        run_round_now(project.engine, project.state().key)
        texts = []
        for tab in (*TABS, "/report"):
            assert page.goto(f"{url}{tab}?unblind" if page is member else url + tab).ok
            page.locator("#model, footer").evaluate_all("all => all.forEach(e => e.remove())")
            texts.append(re.sub(r"\d\d:\d\d UTC|\d+ \w+ \d{4}", "", page.inner_text("main")))
        return texts

    member, manager = visit(colleague), visit(lead)
    with_an_include = seen_by(member), seen_by(manager)
    lead.edit(vote["id"], "Exclude")
    assert (seen_by(member), seen_by(manager)) == with_an_include

    for tab in TABS:
        member.goto(url + tab)
        assert (member.inner_text("h1"), member.locator("main button").count()) == (MARKUP, 0)
        manager.goto(url + tab)
        assert_usable(manager)
    people = {row.split()[0]: row for row in member.locator(".member").all_inner_texts()}
    assert "1 screened" in people[lead.email] and "Manager" in people[lead.email]
    assert re.search(r"1 second vote to give\s+1 skipped", people[colleague.email])
    assert f"caught up with 1 decision that {lead.email} made" in member.inner_text("#outages")

    manager.get_by_text("Change the managers").click()
    manager.get_by_label(colleague.email).check()
    press(manager, "Save the managers")
    member.goto(f"{url}/duplicates")
    assert member.get_by_role("button", name="Yes, merge").is_visible()


def test_a_manager_stops_early_and_takes_the_records_away(make, lead, visit):
    project = make(RECORDS[:6])
    lead.decide(lead.next_task(project.id)["id"], "Include")
    page = visit(lead, f"/reviews/{project.id}")
    page.get_by_text("Stop early").click()
    assert "stop is recorded" in press(page, "Stop without the rule")
    assert f"Stop recorded by\t{lead.email}" in page.inner_text("#stopping")
    with page.expect_download() as started:
        page.get_by_role("button", name="For Covidence or Rayyan").click()
    with ZipFile(started.value.path()) as archive:
        assert archive.namelist() == ["records-include.ris", "records-undecided.ris"]


@pytest.mark.slow
def test_an_outage_of_label_studio_shows_while_it_lasts(make, label_studio, lead, visit, page):
    project = make(RECORDS[:4])
    key, url = project.state().key, f"{project.engine.config.url}/reviews/{project.id}"
    manager = visit(lead)

    def outages():
        request_job(project.engine.store, key, "round")
        return manager.goto(f"{url}/team") and manager.inner_text("#outages")

    label_studio.kill()
    wait_until(lambda: "has not answered since" in outages())
    assert all(manager.goto(url + tab).ok for tab in TABS)
    page.goto(url)
    fill_in_account(page, lead)
    assert "password cannot be checked" in press(page, "Sign in")
    label_studio.start()
    wait_until(lambda: "Every decision has been read since" in outages())
