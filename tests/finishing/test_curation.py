"""Merges, sources and amendments, from the log alone."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from litscreen.labelstudio.tasks import source_of
from litscreen.projects.pairs import pairing_of
from litscreen.records.origin import SourceKind
from litscreen.records.record import Record, Source
from litscreen.report.differences import differences
from litscreen.review import log
from litscreen.review.decisions import Decision
from litscreen.review.history import file_key
from litscreen.review.log import PairVerdict, SearchDetails
from litscreen.review.sequence import criteria_changed_at, excluded_under_earlier_criteria
from tests.finishing.reviews import Review, stoppable

TASKS = st.integers(1, 5)
CHOICES = st.sampled_from(["include", "exclude", "maybe"])
STEPS = st.one_of(
    st.tuples(st.just("vote"), TASKS, CHOICES, st.sampled_from("ab")),
    st.tuples(st.just("pair"), TASKS, TASKS, st.sampled_from([*PairVerdict, PairVerdict.MERGED])),
)


def reword(review, criteria, clarification=False):
    protocol = review.history.protocol
    protocol = structs.replace(protocol, question=replace(protocol.question, criteria=criteria))
    review.log(log.Amendment, protocol=protocol, clarification=clarification)


def pair(review, task, other, verdict=PairVerdict.MERGED):
    review.log(log.Pairing, task=task, other=other, verdict=verdict)


@settings(max_examples=200)
@given(reviewers=st.sampled_from([1, 2]), steps=st.lists(STEPS, max_size=20))
def test_no_merge_loses_an_include_and_undoing_all_leaves_no_trace(reviewers, steps):
    merged, untouched = Review(5, reviewers=reviewers), Review(5, reviewers=reviewers)
    for action, task, *details in steps:
        if action == "vote":
            merged.vote(task, *details)
            untouched.vote(task, *details)
        elif task != details[0]:
            pair(merged, task, *details)
        history = merged.history
        for task in merged.records:
            decision = merged.decision(history.kept_for(task))
            assert decision is not Decision.DUPLICATE
            if any(vote.choice != "exclude" for vote in untouched.history.trail(task).standing):
                assert decision not in (Decision.EXCLUDE, Decision.UNREAD)
        assert merged.summary.prisma.duplicates == len(history.merged_into)

    for pairing in list(merged.history.pairings.values()):
        pair(merged, pairing.other, pairing.task, PairVerdict.OPEN)
    assert list(map(merged.decision, merged.records)) == [*map(untouched.decision, merged.records)]


def test_one_person_on_two_copies_is_still_one_reviewer():
    review = Review(3, reviewers=2)
    review.vote(1, "exclude", "a")
    review.vote(2, "exclude", "a")
    pair(review, 2, 1)
    assert review.decision(1) is Decision.AWAITING_SECOND
    review.vote(3, "exclude", "b")
    pair(review, 3, 1)
    assert review.decision(1) is Decision.EXCLUDE


def test_one_person_who_voted_both_ways_on_two_copies_still_waits_for_a_second():
    review = Review(2, reviewers=2)
    review.vote(1, "include", "a")
    review.vote(2, "exclude", "a")
    pair(review, 2, 1)
    assert review.decision(1) is Decision.AWAITING_SECOND
    review.vote(1, "exclude", "b")
    assert review.decision(1) is Decision.CONFLICT


@pytest.mark.parametrize("votes", [("exclude", "exclude"), ("include", "exclude")])
def test_a_copy_that_was_included_without_a_vote_for_it_makes_a_conflict(votes):
    review = Review(2, reviewers=2)
    for choice, reviewer in zip(votes, "ab", strict=True):
        review.vote(1, choice, reviewer)
        review.vote(2, choice, reviewer)
    review.log(log.Rescreening, tasks=(1, 2))
    review.settle(1, "exclude")
    review.settle(2, "include")
    [taught] = review.add(1, imported="include")
    for copy in (2, taught):
        records = {task: review.records[task] for task in (1, copy)}
        review.history.read(pairing_of(review.history, records, PairVerdict.MERGED, "lead"))
        assert review.decision(1) is Decision.CONFLICT
        pair(review, copy, 1, PairVerdict.OPEN)
        assert (review.decision(1), review.decision(copy)) == ("exclude", "include")


def test_undoing_a_merge_restores_the_settlement_that_it_had_overturned():
    review = Review(2, reviewers=2)
    review.vote(1, "include", "a")
    review.vote(1, "exclude", "b")
    review.settle(1, "exclude")
    review.screen(1, "include", "ab")
    pair(review, 2, 1)
    assert review.decision(1) is Decision.CONFLICT
    pair(review, 2, 1, PairVerdict.OPEN)
    assert review.decision(1) is Decision.EXCLUDE


def test_a_source_that_is_both_a_database_and_a_register_stands_under_each():
    review = Review()
    for size, kind in ((2, SourceKind.DATABASE), (3, SourceKind.REGISTER)):
        review.add(size, f"{kind}.ris")
        review.log(
            log.Description,
            file=[*review.history.files][-1],
            details=SearchDetails("CENTRAL", kind),
        )
    counts = review.summary.prisma
    assert (counts.sources, counts.registers) == (
        {"CENTRAL": 2, "CENTRAL, register": 3},
        ("CENTRAL, register",),
    )


def test_a_turned_sign_is_a_difference():
    assert [text for text, differs in differences("aged <65", "Aged >65.")[1] if differs] == [">"]


def test_deleting_the_kept_task_gives_the_copy_its_place_back():
    review = Review(2)
    pair(review, 2, 1)
    review.delete(1)
    assert review.decision(2) is Decision.UNREAD


@given(
    kinds=st.lists(st.sampled_from(SourceKind), min_size=1, max_size=4),
    steps=st.lists(
        st.tuples(st.sampled_from(["vote", "pair", "delete"]), TASKS, TASKS), max_size=9
    ),
)
def test_the_two_columns_add_up_to_the_whole(kinds, steps):
    review = Review()
    for number, kind in enumerate(kinds):
        review.add(2, f"{number}.ris", copies=number % 2 + 1)
        details = SearchDetails(f"{kind} {number % 2}", kind)
        review.log(log.Description, file=[*review.history.files][-1], details=details)
    for action, task, other in steps:
        if action == "vote" and task in review.records:
            review.vote(task, "include" if other > 2 else "exclude")
        elif action == "pair" and len(review.records.keys() & {task, other}) == 2:
            pair(review, task, other)
        elif action == "delete" and task in review.records:
            review.delete(task)
    whole = review.summary.prisma
    assert bool(whole.columns) == (SourceKind.OTHER in kinds)
    for name in ("identified", "duplicates", "removed_otherwise", "pending", "excluded", "sought"):
        parts = [getattr(column, name) for column in whole.columns or [whole]]
        assert sum(parts) == getattr(whole, name) and min(parts) >= 0


def test_a_clarification_leaves_a_stop_standing_but_cannot_take_a_change_back():
    review = stoppable()
    review.stop()
    reword(review, "Adults of 18 or more", clarification=True)
    assert review.verdict.status == "stopped"

    reword(review, "Children too")
    changed_at = criteria_changed_at(review.state)
    reword(review, "Children of 6 or more too", clarification=True)
    assert (review.verdict.status, criteria_changed_at(review.state)) == ("continue", changed_at)


def test_imported_and_settled_excludes_can_be_screened_again():
    review = Review(3, reviewers=2)
    [imported] = review.add(1, imported="exclude")
    review.screen(1, "exclude", "ab")
    review.vote(2, "include", "a")
    review.vote(2, "exclude", "b")
    review.settle(2, "exclude")
    reword(review, "Children too")
    review.screen(1, "exclude", "ab")

    tasks = tuple(entry.task_id for entry in excluded_under_earlier_criteria(review.state))
    review.log(log.Rescreening, tasks=tasks)

    assert tasks == (1, 2, imported)
    assert review.verdict.to_do == ("Decide 3 excluded records again, under the changed criteria.",)
    for task, choice in zip(tasks, ("include", "exclude", "include"), strict=True):
        review.settle(task, choice)
    assert [review.decision(task) for task in tasks] == ["include", "exclude", "include"]
    assert (review.summary.finished, excluded_under_earlier_criteria(review.state)) == (True, [])


@given(st.text(max_size=60), st.text(max_size=60))
def test_marking_differences_keeps_both_texts_whole(first, second):
    assert ["".join(text for text, _ in side) for side in differences(first, second)] == [
        first,
        second,
    ]
    assert not any(differs for side in differences(first, first) for _, differs in side)


@pytest.mark.parametrize("digest", ["0a1b", ""], ids=["by digest", "store format 0001"])
def test_a_record_is_shown_with_the_source_that_its_file_was_given(digest):
    record = Record(1, sources=(Source("a.ris", 1, 1, digest), Source("b.ris", 1, 1, "2c3d")))
    assert source_of(record, {file_key("a.ris", digest): "Embase"}) == "Embase; b.ris"
