"""The pilot, the spot check and the targeted second reading, from the log alone."""

import re

import pytest

from litscreen.report.methods import methods_text
from litscreen.review import log
from litscreen.review.decisions import Decision, learning_label
from litscreen.review.settings import SECOND_READING_FLOOR, ProjectSettings
from screeners.errors import ScreeningError
from screeners.stopping.second_reading import SecondReadingRule
from tests.finishing.reviews import Review, stoppable

WINDOW = SecondReadingRule().shortest_window


def first_read(**settings):
    """Tasks 1 to 40 are includes, and the model doubts the excludes in the order of their ids."""
    review = stoppable(700, **{"second_reading": True, **settings})
    review.probabilities = {task: 1 / task for task in review.records}
    return review


def read_again(review, missed=(), settle=True):
    """Returns the tasks in the order served."""
    served = []
    while waiting := review.choose():
        for task in waiting:
            review.vote(task, "include" if task <= 40 or task in missed else "exclude", "b", False)
            if settle and task in missed:
                review.settle(task, "include")
        served += waiting
    return served


def test_the_second_reader_gets_every_include_mixed_with_the_most_doubted_excludes():
    review = first_read()
    assert (review.verdict.headline, review.verdict.to_do) == (
        "Second reading",
        (f"Read {40 + WINDOW} records a second time, and more if misses turn up.",),
    )
    served = read_again(review)
    assert sorted(served) == list(range(1, 41 + WINDOW))
    for start in range(0, len(served), 38):
        assert 3 <= sum(task <= 40 for task in served[start : start + 38]) <= 14
    assert set(served) <= set(review.history.blind_tasks)
    assert review.verdict.status == "may stop"
    assert review.summary.agreements == ()


def test_it_goes_on_while_misses_turn_up_and_the_report_says_what_it_found():
    review = first_read()
    served = read_again(review, missed={100, 220})
    assert max(served) == 220 + WINDOW
    text = methods_text(review.summary)
    assert f"read {len(served)} records again" in text
    assert "2 excludes became includes" in text and "This method is empirical" in text
    assert "Cohen's kappa" not in text


def test_a_miss_teaches_the_model_and_lengthens_the_reading_before_it_is_settled():
    review = first_read()
    assert max(read_again(review, missed={100}, settle=False)) == 100 + WINDOW
    assert learning_label(review.history.trail(100), None) is True
    assert review.verdict.to_do == ("Settle 1 conflict.",)


def test_the_floor_holds_when_nothing_is_found():
    assert len(read_again(first_read(second_reading_floor=0.5))) == 40 + 370
    assert SecondReadingRule().floor == SECOND_READING_FLOOR


def test_the_evidence_of_the_first_reading_stands_while_its_records_are_read_again():
    review = first_read()
    before = review.verdict.evidence
    assert review.choose() and review.verdict.evidence == before


def test_someone_who_read_few_records_first_still_leaves_work_for_the_other():
    review = Review(1000, second_reading=True)
    review.screen(30, "include", "a")
    review.screen(10, "include", "b")
    review.screen(700, "exclude", "a")
    waiting = review.choose()
    assert sum(review.history.trail(task).standing[0].reviewer == "b" for task in waiting) == 10


@pytest.mark.parametrize("excludes", [700, 100])
def test_switching_after_a_stop_withdraws_it_and_switching_back_ends_the_wait(excludes):
    review = stoppable(excludes)
    review.stop()
    review.set(second_reading=True)
    assert not review.summary.finished and review.summary.second_reading.has_begun
    assert review.choose() and review.decisions()[Decision.AWAITING_SECOND]
    review.set(second_reading=False)
    assert not review.decisions()[Decision.AWAITING_SECOND]


def test_later_records_are_read_again_if_they_are_included_or_as_doubtful():
    review = first_read()
    read_again(review)
    include, doubtful, plain = review.add(3, "update.ris")
    review.probabilities |= {include: 0.9, doubtful: 0.5, plain: 0.0001}
    for task, choice in ((include, "include"), (doubtful, "exclude"), (plain, "exclude")):
        review.vote(task, choice)
    assert sorted(review.choose()) == [include, doubtful]


def test_a_pilot_shows_no_vote_until_all_are_in_and_has_its_own_kappa():
    review = Review(30, reviewers=2)
    tasks = review.pilot(4, readers=3)
    votes = dict(zip(tasks, ("iii", "iei", "eee", "eee"), strict=True))
    for place, reviewer in enumerate("abc"):
        assert not review.summary.conflicts and not review.summary.samples[0].disagreements
        for task, cast in votes.items():
            review.vote(task, {"i": "include", "e": "exclude"}[cast[place]], reviewer, False)
    [pilot] = review.summary.samples
    assert [each.entry.task_id for each in pilot.disagreements] == [tasks[1]]
    # 5 of 12 votes include, and 2 of one record's 3 pairs disagree.
    assert pilot.kappa == pytest.approx(1 - (2 / 3 / 4) / (2 * 5 / 12 * 7 / 12))
    assert (review.summary.agreements, review.verdict.evidence.read) == ((), 0)
    assert "agreed on 75% of them (Fleiss' kappa 0.66)" in methods_text(review.summary)


def test_an_ended_pilot_waits_for_nobody_and_another_can_follow():
    review = Review(30)
    first, *_ = review.pilot(5, readers=3)
    review.vote(first, "include")
    with pytest.raises(ScreeningError, match="under way"):
        review.pilot(5, readers=2)
    review.log(log.PilotEnd)
    assert review.decision(first) is Decision.INCLUDE and not review.history.blind_tasks
    assert first not in review.pilot(29, readers=2)


def test_a_spot_check_takes_its_share_at_random_and_holds_the_stop():
    review = stoppable(700, spot_check=0.1)
    assert review.verdict.to_do == ("Finish the spot check: 74 records.",)
    tasks = review.choose()
    assert len(tasks) == 74 and tasks != sorted(tasks) and max(tasks) > 600
    missed = next(task for task in tasks if task > 40)
    for task in tasks:
        review.vote(task, "include" if task <= 40 or task == missed else "exclude", "b", False)
    review.settle(missed, "include")
    [check] = review.summary.samples
    assert (check.among, check.compared, check.misses, len(check.disagreements)) == (740, 74, 1, 1)
    assert "checked 74 of 740 screened records, drawn at random (seed 1)" in methods_text(
        review.summary
    )


def test_two_reviewers_and_a_second_reading_take_each_others_place():
    targeted = ProjectSettings(reviewers=2).changed(second_reading=True, spot_check=0.1)
    assert (targeted.reviewers, targeted.second_reading) == (1, True)
    assert not targeted.changed(reviewers=2).rereads
    for wrong in ({"second_reading": True}, {"spot_check": 0.1}):
        with pytest.raises(ScreeningError, match="goes with one reviewer"):
            ProjectSettings().changed(reviewers=2, **wrong)
    with pytest.raises(ScreeningError, match="share from 0 to 1"):
        ProjectSettings(spot_check=10)


def test_votes_cast_after_a_pilot_has_ended_are_not_the_pilots():
    review = Review(30, second_reading=True)
    both, lone, *_ = review.pilot(6, readers=3)
    for task, reviewer in ((both, "a"), (both, "b"), (lone, "a")):
        review.vote(task, "include", reviewer, False)
    review.log(log.PilotEnd)
    assert review.choose() == [lone]
    review.vote(lone, "exclude", "c", False)
    text = methods_text(review.summary)
    assert "2 reviewers independently screened 1 of 6 records" in text
    assert "read 1 record again" in text


def test_a_reading_that_was_broken_off_claims_only_its_own_votes():
    review = first_read()
    first = next(task for task in review.choose() if task > 40)
    review.vote(first, "exclude", "b", False)
    review.set(second_reading=False, spot_check=0.5)
    for task in review.choose()[:300]:
        review.vote(task, "include" if task <= 40 else "exclude", "b", False)
    review.set(spot_check=0.0)
    text = methods_text(review.summary)
    assert "read 1 record again in a shuffled order: 0 includes and 1 exclude among those" in text
    assert re.search("checked 30[01] of a sample of 370 of 740 screened records", text)


def test_the_chosen_records_are_no_kappa_after_a_switch_to_two_reviewers():
    review = first_read()
    served = read_again(review)
    review.set(second_reading=False, reviewers=2)
    assert review.summary.agreements == ()
    assert f"read {len(served)} records again" in methods_text(review.summary)


def test_a_first_readers_own_correction_is_no_miss_and_no_disagreement():
    review = first_read()
    task = next(task for task in review.choose() if task > 40)
    review.edit(task, 0, "include")
    review.vote(task, "include", "b", False)
    second = review.summary.second_reading
    assert (second.includes_read, second.misses) == (1, 0)
    assert "changed their vote" not in methods_text(review.summary)


def test_the_recall_curve_stands_while_its_records_are_read_again():
    review = first_read()
    before = review.summary.curve
    assert review.choose() and review.summary.curve == before


def test_a_larger_share_is_drawn_from_the_earlier_records_too():
    review = Review(300, spot_check=0.05)
    review.screen(200, "exclude")
    assert len(review.choose()) == 10
    review.screen(30, "exclude")
    review.set(spot_check=0.3)
    tasks = review.choose()
    assert (sum(task <= 200 for task in tasks), sum(task > 200 for task in tasks)) == (60, 9)
    assert review.choose() == tasks
