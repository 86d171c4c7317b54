"""What people really click in Label Studio, in Chromium."""

import re

import pytest

from litscreen.demo.sample import QUESTION
from litscreen.projects.actions import record_stop
from litscreen.review.log import Route
from tests.support.team import IS_INCLUDE, Project, conflicts_project
from tests.support.waiting import wait_until

CAN_BE_CLICKED = "button => getComputedStyle(button).pointerEvents != 'none'"
EASY_STOP = {"recall": 0.6, "confidence": 0.6}


def task_titled(project, title):
    return next(entry.task_id for entry in project.state.entries if entry.record.title == title)


def owners(user, task):
    return {
        each["completed_by"]["email"] for each in user.get(f"/api/tasks/{task}/")["annotations"]
    }


def test_a_skipped_record_comes_back_empty_once_the_other_has_voted(backend, people, screen):
    project, (a, b, _) = Project.create(backend, reviewers=2), people
    first = screen(a).open(project.id)
    skipped = first.title
    first.skip()
    task = project.screen(b, "Include")["task"]
    wait_until(lambda: a.email not in owners(b, task), "the skip to lift")

    first.back()
    assert (first.title, first.chosen) == (skipped, [])
    first.forward()
    first.decide("e")

    assert (first.title, first.chosen) == (skipped, [])
    assert first.page.get_by_text("Final decision").count() == 0
    first.decide("e")
    assert project.entry(task).decision == "conflict"
    assert project.audit(task, "reviewer", "vote", "status", "withdrawn_by") == [
        (a.email, "skip", "replaced", ""),
        (b.email, "include", "stands", ""),
        (a.email, "exclude", "stands", ""),
    ]


def test_a_skip_that_has_been_lifted_can_still_be_decided_by_going_back(backend, people, screen):
    project, (a, b, _) = Project.create(backend, reviewers=2), people
    first = screen(a).open(project.id)
    first.skip()
    task = project.screen(b, "Include")["task"]
    wait_until(lambda: a.email not in owners(b, task), "the skip to lift")

    first.back()
    first.choose("i")
    first.update()

    assert project.entry(task).decision == "include"
    assert project.summary.agreement.both_include == 1


def test_an_edit_of_anothers_annotation_is_the_editors_vote(backend, people, screen):
    project, (a, b, _) = Project.create(backend, reviewers=2), people
    task = project.screen(b, "Include")["task"]
    table = screen(a).open(project.id, task)
    wait_until(lambda: table.chosen == ["Include"], "the other's vote to show")

    table.choose("e")
    table.update()

    row = project.export()[task]
    assert row["litscreen_decision"] == "conflict"
    assert [row[f"litscreen_vote ({who.email})"] for who in (a, b)] == ["exclude", "include"]
    project.round()
    assert a.next_task(project.id)["id"] != task


def test_conflicts_are_served_in_turn_with_both_votes_and_leave_them_as_cast(
    backend, people, screen
):
    project, (a, b, _) = Project.create(backend, reviewers=2), people
    tasks = [entry.task_id for entry in project.state.entries[:2]]
    for task in tasks:
        a.decide(task, "Include", note="Costs <b>$5</b>")
        b.decide(task, "Exclude", reasons=["Wrong outcome"])
    conflicts = conflicts_project(project.engine, project.id)
    wait_until(lambda: len(a.tasks(conflicts)) == 2, "both conflicts")
    settler = screen(a)
    settler.page.goto(project.status_url)
    settler.page.get_by_role("link", name="Settle them one after another").click()

    votes = settler.page.locator(".votes").inner_text()
    for part in (f"{a.email}: Include", "Costs <b>$5</b>", f"{b.email}: Exclude", "Wrong outcome"):
        assert part in votes
    settler.decide("i")
    settler.choose("e")
    settler.choose("1")
    settler.submit()

    rows = project.export()
    assert [
        [rows[task][f"litscreen_{name}"] for name in ("decision", "reasons", "settled_by")]
        for task in tasks
    ] == [["include", "", a.email], ["exclude", "Wrong population", a.email]]
    for task in tasks:
        assert [rows[task][f"litscreen_vote ({p.email})"] for p in (a, b)] == ["include", "exclude"]
        assert project.audit(task, "entry") == [("vote",), ("vote",), ("settlement",)]


def test_going_back_to_a_skipped_record_decides_it(backend, people, screen):
    project, (a, b, _) = Project.create(backend), people
    view = screen(a).open(project.id)
    task = task_titled(project, view.title)
    view.skip()
    view.back()

    view.choose("i")
    view.update()

    assert project.entry(task).decision == "include"
    project.round()
    assert b.next_task(project.id)["id"] != task


def test_a_note_is_kept_and_an_unsaved_change_holds_the_stop(backend, people, screen):
    project, a = Project.create(backend, 30, **EASY_STOP), people[0]
    made = project.screen_until_the_rule_is_met(a)
    view = screen(a).open(project.id)
    view.back()
    view.page.get_by_placeholder("Note (optional)").fill("Ask the authors")
    assert view.page.get_by_test_id("prev-task").evaluate(CAN_BE_CLICKED) is False
    view.page.keyboard.press("Enter")
    view.back()
    before = view.chosen
    view.choose("m")
    view.forward()

    wait_until(lambda: project.status["waiting"], "the draft")
    status, (changed, noted) = project.status, (annotation["task"] for annotation in made[-2:])
    assert project.export()[noted]["litscreen_notes"] == "Ask the authors"
    assert project.export()[changed]["litscreen_decision"] == before[0].lower()
    assert status["stopping"]["to_do"] == ["Save or undo the changes to 1 record."]
    assert [(w["reviewer"], w["task"]) for w in status["waiting"]] == [(a.email, changed)]

    view.page.goto(project.status_url)
    view.page.locator("#waiting").get_by_role("link").click()
    wait_until(lambda: view.chosen == ["Maybe"], "the draft to show")
    view.update()
    assert project.entry(changed).decision == "maybe"
    assert project.status["waiting"] == []


@pytest.mark.slow
def test_postponed_records_hide_no_later_draw_and_come_back(backend, people, screen):
    project, a = Project.create(backend, 50, mode="blind", **EASY_STOP), people[0]
    view, postponed = screen(a).open(project.id), []
    for _ in range(12):
        postponed.append(view.title)
        view.forward()
    project.screen_until_the_rule_is_met(a)

    assert {entry.route for entry in project.state.entries if entry.votes} == {Route.RANKING}
    assert project.status["stopping"]["to_do"] == ["Decide 12 postponed records."]
    wait_until(
        lambda: not any(d.postponed for e in project.state.entries for d in e.trail.drafts),
        "the postponed records to be recalled",
    )
    view.open(project.id)
    served = []
    for _ in postponed:
        served.append(view.title)
        view.decide("i" if IS_INCLUDE[view.title] else "e")
    assert sorted(served) == sorted(postponed)
    assert {entry.route for entry in project.state.entries if entry.votes} == {Route.RANKING}
    assert project.status["stopping"]["status"] == "may stop"


@pytest.mark.slow
def test_reviewers_are_told_of_a_stop_where_they_screen(backend, people, screen):
    project, (a, b, _) = Project.create(backend, 30, mode="blind", **EASY_STOP), people
    made = project.screen_until_the_rule_is_met(a)
    at_work = screen(a).open(project.id)

    record_stop(project.engine, project.id)

    at_work.decide("e")
    assert "Screening stopped on" in at_work.page.locator(".notice").inner_text()
    arriving = screen(b).open(project.id)
    arriving.page.locator("b", has_text="Screening stopped on").wait_for()

    a.edit(made[-1]["id"], "Include")
    wait_until(lambda: "Screening stopped" not in str(a.tasks(project.id)), "the notice to go")
    assert "Screening stopped" not in a.get(f"/api/projects/{project.id}/")["expert_instruction"]


def test_an_edit_in_the_visual_tab_holds_with_its_line_breaks(backend, label_studio, screen):
    criteria = "Include trials in adults.\nExclude studies in animals."
    project, view = Project.create(backend, criteria=criteria), screen(label_studio.admin)
    project.screen(label_studio.admin)
    page = view.page
    page.goto(f"{label_studio.url}/projects/{project.id}/settings/labeling")
    for old, new in (("exercise", "yoga"), ("animals", "rats")):
        box = page.locator(f".lsf-configure__object input[value*='{old}']")
        box.fill(box.input_value().replace(old, new))
        page.keyboard.press("Tab")
    with page.expect_response(lambda reply: reply.request.method == "PATCH"):
        page.get_by_role("button", name=re.compile("^Save")).click()

    wait_until(
        lambda: '"$Review' not in project.row.label_config and "rats" in project.row.label_config
    )
    question = project.state.question
    assert question.text == QUESTION.replace("exercise", "yoga")
    assert question.criteria == criteria.replace("animals", "rats")
    assert "the question or criteria were edited" in project.methods
    view.open(project.id)
    assert page.locator(".question").inner_text().strip() == f"Review question: {question.text}"
    assert question.criteria in page.locator(".criteria").inner_text()
