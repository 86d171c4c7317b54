"""Whatever the page asks for can be reached, and nothing that was answered disappears."""

from dataclasses import replace

from litscreen.projects.actions import set_drafts_aside
from litscreen.records.record import Choice, ImportedDecision
from tests.support.label_studio import decision_result
from tests.support.team import WITH_ABSTRACTS, Project, conflicts_project
from tests.support.waiting import wait_until

EASY_STOP = {"recall": 0.6, "confidence": 0.6}


def served(reviewer, project):
    return wait_until(lambda: reviewer.next_task(project.id), "a record", 60)["id"]


def test_a_record_that_someone_opened_and_left_still_gets_its_second_vote(backend, people):
    project, (a, b, visitor) = Project.create(backend, 2, reviewers=2), people
    kept = visitor.next_task(project.id)["id"]
    for reviewer in (a, a, b):
        project.screen(reviewer, "Exclude")
    assert project.entry(kept).decision == "awaiting second reviewer"

    assert served(b, project) == kept
    b.decide(kept, "Exclude")

    project.round()
    assert project.status["stopping"]["status"] == "complete"
    assert visitor.next_task(project.id) is None


def test_so_does_one_that_the_second_reviewer_keeps_getting_past(backend, people):
    project, (a, b, visitor) = Project.create(backend, 20, reviewers=2), people
    kept = visitor.next_task(project.id)["id"]
    project.screen(a)
    for _ in range(3):
        assert project.screen(b)["task"] != kept
    wait_until(lambda: b.get(f"/api/tasks/{kept}/")["overlap"] > 2, "room beside the lock", 60)
    assert b.next_task(project.id)["id"] == kept


def test_the_last_record_is_not_kept_for_someone_who_left(start_backend, label_studio, people):
    backend = start_backend(label_studio, reconcile_seconds=3)
    project, (a, visitor, _) = Project.create(backend, 2), people
    kept = visitor.next_task(project.id)["id"]
    project.screen(a)
    assert served(a, project) == kept


def test_a_skipped_record_comes_back_before_the_stop_with_its_note_kept(backend, people):
    project, a = Project.create(backend, 30, **EASY_STOP), people[0]
    skipped = a.next_task(project.id)["id"]
    a.annotate(skipped, decision_result("Exclude", note="Needs a translator"), was_cancelled=True)
    project.screen_until_the_rule_is_met(a)
    assert project.status["stopping"]["to_do"] == ["Decide 1 skipped record."]

    wait_until(lambda: not a.get(f"/api/tasks/{skipped}/")["annotations"], "the skip to lift", 60)
    project.round()

    assert project.screen(a, "Exclude")["task"] == skipped
    assert project.entry(skipped).drawn
    assert project.export()[skipped]["litscreen_notes"] == "Needs a translator"
    assert project.status["stopping"]["status"] == "may stop"


def test_a_record_that_both_skipped_comes_back_to_each(backend, people):
    project, (a, b, _) = Project.create(backend, 1, reviewers=2), people
    for reviewer in (a, b):
        reviewer.skip(task := served(reviewer, project))
    for reviewer in (a, b):
        reviewer.decide(served(reviewer, project), "Exclude")
    assert project.audit(task, "reviewer", "vote") == [
        (who.email, vote) for vote in ("skip", "exclude") for who in (a, b)
    ]
    assert project.status["stopping"]["status"] == "complete"


def test_an_unsaved_change_of_a_reason_or_a_settlement_is_listed(backend, people):
    project, (a, b, _) = Project.create(backend, reviewers=2), people
    vote = project.screen(a, "Exclude")
    b.decide(vote["task"], "Include")
    conflicts = Project(backend, conflicts_project(project.engine, project.id))
    settled = b.decide(served(b, conflicts), "Include")
    assert project.status["waiting"] == []

    drafts = [(a, vote, ("Exclude", ["Off topic"])), (b, settled, ("Maybe",))]
    for who, saved, form in drafts:
        path = f"/api/tasks/{saved['task']}/annotations/{saved['id']}/drafts"
        who.post(path, {"result": decision_result(*form)})

    waiting = {(item.reviewer, item.kind, item.conflict_task) for item in project.summary.waiting}
    assert waiting == {(a.email, "unsaved", None), (b.email, "unsaved", settled["task"])}


def test_a_note_that_was_deleted_before_submitting_is_not_exported(backend, people):
    project, a = Project.create(backend), people[0]
    task = served(a, project)
    draft = a.post(f"/api/tasks/{task}/drafts", {"result": decision_result("Maybe", note="Oops")})
    assert project.export()[task]["litscreen_notes"] == "Oops"
    a.annotate(task, decision_result("Exclude"), draft_id=draft["id"])
    assert project.export()[task]["litscreen_notes"] == ""
    assert ("note", "Oops") in project.audit(task, "entry", "note")


def test_overruling_an_imported_decision_invents_no_vote(backend, people):
    imported = replace(WITH_ABSTRACTS[0], imported=ImportedDecision(Choice.INCLUDE, "Rayyan"))
    project, a = Project.create(backend, [imported]), people[0]
    [task] = a.tasks(project.id)
    a.edit(task["annotations"][0]["id"], "Exclude")
    assert project.entry(task["id"]).trail.positions == ((a.email, "exclude"),)


def test_a_skipped_conflict_comes_back(backend, people):
    project, (a, b, _) = Project.create(backend, reviewers=2), people
    task = project.screen(a, "Include")["task"]
    b.decide(task, "Exclude")
    conflicts = Project(backend, conflicts_project(project.engine, project.id))
    a.skip(served(a, conflicts))
    a.decide(served(a, conflicts), "Maybe")
    assert project.entry(task).decision == "maybe"

    a.delete(f"/api/projects/{conflicts.id}/")
    assert project.entry(task).decision == "maybe"


def test_the_admin_can_go_on_without_a_change_that_was_left_unsaved(backend, people):
    project, a = Project.create(backend, 1), people[0]
    vote = project.screen(a, "Exclude")
    draft = {"result": decision_result("Include")}
    a.post(f"/api/tasks/{vote['task']}/annotations/{vote['id']}/drafts", draft)
    assert project.status["stopping"]["status"] == "held"
    set_drafts_aside(project.engine, project.id)
    assert project.status["stopping"]["status"] == "complete"


def test_what_is_deleted_stays_in_the_audit_file_as_withdrawn(backend, people):
    project, (a, b, _) = Project.create(backend), people
    undone, on_deleted = project.screen(a, "Include"), project.screen(a, "Exclude")
    b.undo(undone["id"])
    b.delete(f"/api/tasks/{on_deleted['task']}/")

    columns = ("reviewer", "vote", "status", "counts", "current_decision", "withdrawn_by")
    assert project.audit(undone["task"], *columns) == [
        (a.email, "include", "withdrawn", "no", "unread", b.email)
    ]
    assert project.audit(on_deleted["task"], *columns) == [
        (a.email, "exclude", "withdrawn", "no", "deleted", "")
    ]
    assert project.summary.prisma.removed_otherwise == 1
