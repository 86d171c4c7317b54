import pytest
from msgspec import structs

from litscreen.records.record import Choice
from litscreen.review import log
from litscreen.review.decisions import Decision, learning_label
from screeners.agreement import Agreement
from tests.finishing.reviews import Review


def voted(script, reviewers=2, imported=None):
    """`script` is like "a:include b>a:exclude c:exclude!", where "b>a" edits the annotation of a,
    "a:-" deletes it, and "!" settles."""
    review = Review(reviewers=reviewers)
    review.add(1, imported=imported)
    for step in script.split():
        who, choice = step.rstrip("!").split(":")
        reviewer, _, owner = who.partition(">")
        owners = [version.owner for version in review.annotations.get(1, ())]
        if step.endswith("!"):
            review.settle(1, choice, reviewer)
        elif choice == "-":
            review.undo(1, owners.index(reviewer))
        elif owner:
            review.edit(1, owners.index(owner), choice, reviewer)
        else:
            review.vote(1, choice, reviewer)
    return review


@pytest.mark.parametrize(
    ("script", "decision", "taught"),
    [
        ("", Decision.UNREAD, None),
        ("a:skip", Decision.UNREAD, None),
        ("a:include", Decision.AWAITING_SECOND, True),
        ("a:exclude b:skip", Decision.AWAITING_SECOND, False),
        ("a:duplicate", Decision.AWAITING_SECOND, None),
        ("a:exclude a:include", Decision.AWAITING_SECOND, True),
        ("a:exclude b:exclude", Decision.EXCLUDE, False),
        ("a:maybe b:maybe", Decision.MAYBE, True),
        ("a:maybe b:include", Decision.INCLUDE, True),
        ("a:maybe b:exclude", Decision.CONFLICT, None),
        ("a:duplicate b:include", Decision.CONFLICT, None),
        ("a:include b:exclude c:exclude", Decision.CONFLICT, None),
        ("a:include b:exclude b>b:include", Decision.INCLUDE, True),
        ("a:skip a>a:include", Decision.AWAITING_SECOND, True),
        ("a:skip b:include a>b:exclude", Decision.CONFLICT, None),
        ("a:include b:exclude a>b:include", Decision.CONFLICT, None),
        ("a:include b:exclude c:exclude!", Decision.EXCLUDE, False),
        ("a:include b:exclude a:include!", Decision.INCLUDE, True),
        ("a:include b:exclude c:exclude! d:include!", Decision.CONFLICT, None),
        ("a:include b:exclude c:exclude! d:include! a:maybe!", Decision.MAYBE, True),
        ("a:include b:exclude c:exclude! d:exclude!", Decision.EXCLUDE, False),
        ("a:include c:exclude!", Decision.AWAITING_SECOND, True),
        ("a:include b:include c:exclude!", Decision.INCLUDE, True),
        ("a:include b:exclude c:exclude! d:include", Decision.CONFLICT, None),
        ("a:include b:exclude c:exclude! b>b:include", Decision.INCLUDE, True),
        ("a:include b:exclude c:exclude! b:-", Decision.AWAITING_SECOND, True),
        ("a:include b:exclude c:exclude! b:- b:exclude", Decision.CONFLICT, None),
    ],
)
def test_double_screening(script, decision, taught):
    review = voted(script)
    assert review.decision(1) is decision
    assert learning_label(review.history.trail(1), None) is taught


def test_the_old_final_tick_settles_only_a_disagreement_that_exists():
    review = voted("a:include")
    review.vote(1, "exclude", "b", final=True)
    assert review.decision(1) is Decision.CONFLICT
    review.vote(1, "exclude", "c", final=True)
    assert review.decision(1) is Decision.EXCLUDE
    assert review.history.trail(1).positions == (("a", "include"), ("b", "exclude"))


def test_a_settlement_can_be_corrected_after_a_vote_that_agreed_with_it():
    review = voted("a:include b:exclude c:include! d:include")
    settled = review.history.trail(1).settlement
    review.history.read(structs.replace(settled, at=review.now(), choice=Choice.EXCLUDE))
    assert review.decision(1) is Decision.EXCLUDE


def test_an_editor_is_not_credited_with_the_note_that_was_there():
    review = Review(1, reviewers=2)
    review.vote(1, "include", "b", note="Check the dose")
    review.edit(1, 0, "exclude", "a")
    assert review.history.trail(1).kept_notes == [("b", "Check the dose")]
    assert review.summary.agreements == ()


def test_saving_an_annotation_unchanged_is_no_vote():
    assert voted("b:include a>b:include").history.trail(1).positions == (("b", "include"),)


def test_a_vote_outranks_an_imported_decision_but_a_skip_does_not():
    assert voted("a:skip", 1, "include").decision(1) is Decision.INCLUDE
    assert voted("a:exclude", 1, "include").decision(1) is Decision.EXCLUDE


def test_votes_follow_a_corrected_meaning_and_wait_for_one_in_doubt():
    review = voted("a:include", 1)
    review.amend(meanings={"include": None})
    assert review.decision(1) is Decision.UNREAD
    review.amend(meanings={"include": Choice.EXCLUDE})
    assert review.decision(1) is Decision.EXCLUDE


def test_someone_known_by_a_number_stays_one_reviewer_when_named():
    review = voted("user_3:include", 1)
    review.log(log.Naming, alias="user_3", name="a")
    review.vote(1, "exclude", "a")
    assert review.decision(1) is Decision.EXCLUDE


def test_agreement_is_on_first_votes_with_maybe_as_include():
    review = Review(110, reviewers=2)
    pairs = [("include", "maybe")] * 10 + [("exclude", "exclude")] * 80
    pairs += [("include", "exclude")] * 5 + [("exclude", "maybe")] * 5
    pairs += [("duplicate", "include"), ("skip", "include")]
    for task, (first, second) in enumerate(pairs, 1):
        votes = [("a", first), ("b", second)]
        for reviewer, choice in votes if task % 2 else votes[::-1]:
            review.vote(task, choice, reviewer)
    review.edit(91, 0, "exclude")
    review.settle(92, "exclude")

    summary = review.summary
    assert summary.agreement == Agreement(10, 5, 5, 80)
    assert [(pair.first, pair.second) for pair in summary.agreements] == [("a", "b")]
    assert summary.decisions[Decision.CONFLICT] == 9


def test_the_second_look_lists_the_likeliest_excludes_not_yet_settled():
    review = Review(40)
    review.probabilities = {task: task / 100 for task in review.records}
    review.screen(30, "exclude")
    review.screen(5, "include")
    review.vote(30, "include", "b")
    review.settle(30, "exclude")
    assert [entry.task_id for entry in review.summary.doubted] == list(range(29, 9, -1))
