import pytest

from litscreen.review.decisions import Decision, learning_label
from screeners.agreement import Agreement
from tests.finishing.reviews import Review


def voted(script, reviewers=2, imported=None):
    """`script` is like "a:include b:exclude c:exclude!", where "!" ticks Final decision."""
    review = Review(reviewers=reviewers)
    review.add(1, imported=imported)
    for step in script.split():
        reviewer, choice = step.rstrip("!").split(":")
        review.vote(1, choice, reviewer, settles=step.endswith("!"))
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
        ("a:include b:exclude c:exclude!", Decision.EXCLUDE, False),
        ("a:include b:exclude b:include", Decision.INCLUDE, True),
        ("a:exclude!", Decision.AWAITING_SECOND, False),
        ("a:exclude! b:include", Decision.CONFLICT, None),
        ("a:skip b:include!", Decision.INCLUDE, True),
    ],
)
def test_double_screening(script, decision, taught):
    review = voted(script)
    assert review.decision(1) is decision
    assert learning_label(review.entries[1].votes, 2, None) is taught


def test_a_vote_outranks_an_imported_decision_but_a_skip_does_not():
    assert voted("a:skip", 1, "include").decision(1) is Decision.INCLUDE
    assert voted("a:exclude", 1, "include").decision(1) is Decision.EXCLUDE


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
    review.vote(92, "exclude", "c", settles=True)
    review.vote(102, "include", "c", settles=True)

    summary = review.summary
    assert summary.agreement == Agreement(10, 5, 5, 80)
    assert [(pair.first, pair.second) for pair in summary.agreements] == [("a", "b")]
    assert summary.decisions[Decision.CONFLICT] == 9


def test_the_second_look_lists_the_likeliest_excludes_not_yet_settled():
    review = Review(40)
    for task in review.entries:
        review.change(task, probability=task / 100)
    review.screen(30, "exclude")
    review.screen(5, "include")
    review.vote(30, "exclude", settles=True)
    assert [entry.task_id for entry in review.summary.doubted] == list(range(29, 9, -1))
