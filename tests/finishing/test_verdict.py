import pytest

from litscreen.records.record import Choice, Record
from litscreen.review import log, random_check
from litscreen.review.at_risk import NO_ABSTRACT, OTHER_LANGUAGE, risk_of
from litscreen.review.verdict import Status
from screeners.errors import ScreeningError
from tests.finishing.reviews import ENGLISH, GERMAN, Review, stoppable


def test_the_verdict_turns_on_the_worked_record():
    review = stoppable(600)
    assert (review.verdict.status, review.verdict.records_to_go) == (Status.CONTINUE, 6)
    assert "about 6 more records" in review.verdict.explanation
    review.screen(5, "exclude")
    assert review.verdict.status is Status.CONTINUE
    review.screen(1, "exclude")
    assert review.verdict.status is Status.MAY_STOP
    assert review.verdict.evidence.p == pytest.approx(0.049873, abs=1e-6)


def test_the_projects_own_thresholds_apply():
    assert stoppable(confidence=0.99).verdict.status is Status.CONTINUE
    assert stoppable(300, recall=0.8).verdict.status is Status.MAY_STOP


@pytest.mark.parametrize("kind", ["imported", "hand-picked", "duplicate"])
def test_records_that_the_ranking_did_not_draw_cannot_fake_a_stop(kind):
    review = Review()
    others = review.add(10_000, imported="exclude" if kind == "imported" else None)
    review.add(1000)
    if kind != "imported":
        for task in others:
            review.vote(task, *(["duplicate"] if kind == "duplicate" else ["exclude", "a", False]))
    review.screen(10, "include")
    review.screen(490, "exclude")
    assert review.verdict.evidence.p == pytest.approx(0.505, abs=5e-4)
    assert review.verdict.evidence.read == 500


@pytest.mark.parametrize("watched", [True, False])
def test_an_include_whose_route_is_in_doubt_is_never_dropped(watched):
    review, drawn = stoppable(500), stoppable(500)
    review.screen(1, "include", drawn=False, watched=watched)
    drawn.screen(1, "include")
    for each in (review, drawn):
        each.screen(106, "exclude")
    assert review.verdict.evidence.p == drawn.verdict.evidence.p > 0.1


def test_early_includes_of_unknown_route_do_not_hasten_a_stop():
    review = Review(1040)
    review.screen(40, "include", watched=False)
    review.screen(40, "include")
    review.screen(605, "exclude")
    assert (review.verdict.status, review.verdict.evidence.found) == (Status.CONTINUE, 40)
    assert "It is not known how 40 records came to be screened" in review.verdict.notes[-1]


def test_a_skipped_record_keeps_the_place_at_which_it_was_served():
    review = Review(1000)
    skipped = review.screen(12, "skip")
    review.screen(40, "include")
    review.screen(600, "exclude")
    for task in skipped:
        review.vote(task, "exclude", drawn=False)
    expected = Review(1000)
    for number, choice in [(12, "exclude"), (40, "include"), (600, "exclude")]:
        expected.screen(number, choice)
    assert review.verdict.evidence == expected.verdict.evidence


def test_a_record_whose_vote_was_deleted_holds_the_stop():
    review = stoppable(700)
    review.undo(1, 0)
    assert review.verdict.to_do == ("Decide 1 record whose vote was deleted.",)


def test_a_choice_in_doubt_holds_the_stop_only_once_someone_has_picked_it():
    review = stoppable(700)
    review.amend(meanings={"include": Choice.INCLUDE, "exclude": Choice.EXCLUDE, "maybe": None})
    assert review.verdict.status is Status.MAY_STOP
    review.screen(1, "maybe")
    review.amend(meanings={"maybe": None})
    assert review.verdict.to_do == ("Say what is meant by 1 choice of the interface.",)


def test_the_claim_says_what_it_is_relative_to():
    alone, paired = stoppable().verdict, stoppable(reviewers="ab").verdict
    assert "that your reviewers would include" in alone.explanation
    assert "one reviewer alone found 82%" in alone.notes[0]
    assert (paired.status, paired.notes) == (Status.MAY_STOP, ())


def test_an_added_search_is_not_blamed_on_an_earlier_edit():
    review = stoppable(100)
    review.set_criteria("Children too.")
    review.screen(100, "exclude")
    review.add(50, "update.ris")
    assert review.verdict.notes[0].startswith("Records were added")


def test_an_edit_keeps_its_place_and_maybe_is_an_include():
    review = stoppable()
    review.edit(500, 0, "maybe")
    expected = Review(1000)
    for count, choice in [(40, "include"), (459, "exclude"), (1, "include"), (146, "exclude")]:
        expected.screen(count, choice)
    assert review.verdict.evidence == expected.verdict.evidence
    assert review.verdict.status is Status.CONTINUE


def test_few_includes_are_warned_of_early():
    review = Review(1000)
    review.screen(3, "include")
    assert "95% or more of the records" in review.verdict.notes[0]
    review.screen(20, "include")
    assert "78% or more of the records" in review.verdict.notes[0]
    review.screen(20, "include")
    assert review.verdict.notes == ()


def test_an_updated_search_withdraws_the_verdict_until_its_records_are_read():
    review = stoppable(700)
    added = review.add(3, "update.ris")
    assert review.verdict.status is Status.CONTINUE
    assert "Records were added" in review.verdict.notes[0]
    for task in added:
        review.vote(task, "exclude")
    assert review.verdict.status is Status.MAY_STOP


def test_an_updated_search_is_also_covered_by_fresh_evidence():
    review = stoppable()
    review.add(646, "update.ris")
    review.screen(630, "exclude")
    assert review.verdict.status is Status.CONTINUE
    review.screen(1, "exclude")
    assert review.verdict.status is Status.MAY_STOP


def test_reading_an_irrelevant_update_is_no_evidence_about_the_older_records():
    review = stoppable(100)
    for task in review.add(200, "update.ris"):
        review.vote(task, "exclude")
    assert review.verdict.evidence.p > 0.5


def test_changed_criteria_withdraw_the_verdict_unless_undone_before_any_vote():
    review = stoppable()
    review.set_criteria("Children too.")
    assert review.verdict.status is Status.CONTINUE
    assert review.verdict.evidence.set_aside == 646
    assert "criteria changed" in review.verdict.notes[0]
    review.set_criteria("")
    assert review.verdict.status is Status.MAY_STOP
    review.set_criteria("Children too.")
    review.screen(review.verdict.records_to_go, "exclude")
    assert review.verdict.status is Status.MAY_STOP


def test_an_open_conflict_withdraws_the_verdict():
    review = stoppable(700, "ab")
    review.edit(10, 1, "exclude")
    assert review.verdict.status is Status.HELD
    assert review.verdict.to_do == ("Settle 1 conflict.",)
    review.settle(10, "include")
    assert review.verdict.status is Status.MAY_STOP


def test_a_reviewer_who_is_ahead_learns_when_to_wait():
    review = Review(1000, reviewers=2)
    review.screen(40, "include")
    review.screen(605, "exclude")
    assert review.verdict.status is Status.CONTINUE
    review.screen(1, "exclude")
    assert review.verdict.to_do == ("Get a second vote on 646 records.",)


def test_a_skipped_record_is_unread_and_holds_the_stop():
    review = stoppable(700)
    review.screen(1, "skip")
    assert review.verdict.evidence.read == 740
    assert review.verdict.to_do == ("Decide 1 skipped record.",)


@pytest.mark.parametrize(
    ("abstract", "group"),
    [
        (ENGLISH, None),
        (ENGLISH.upper(), None),
        (f"{GERMAN} {ENGLISH}", None),
        (GERMAN, OTHER_LANGUAGE),
        ("本研究探讨了步行对成人抑郁症状的影响。" * 5, OTHER_LANGUAGE),
        (" ", NO_ABSTRACT),
        ("No abstract is available for this item.", NO_ABSTRACT),
    ],
)
def test_risk_groups(abstract, group):
    assert risk_of(Record(1, "A title", abstract)) == group


def test_unread_records_at_risk_hold_the_stop_and_have_their_own_recall():
    review = Review()
    review.add(3, abstract="")
    review.add(1000)
    sunk = review.add(2, abstract="") + review.add(1, abstract=GERMAN)
    review.screen(40, "include")
    review.screen(700, "exclude")
    assert review.verdict.status is Status.HELD
    assert review.summary.at_risk == sunk
    assert review.summary.risk_groups[0].ranking_recall is None

    review.log(log.Check, tasks=tuple(sunk), route=log.Route.AT_RISK)
    for task, choice in zip(sunk, ["include", "exclude", "exclude"], strict=True):
        review.vote(task, choice, drawn=False)
    assert review.verdict.status is Status.MAY_STOP
    assert review.summary.risk_groups[0].ranking_recall == 0.75


@pytest.mark.parametrize("ranks_queue", [True, False])
def test_no_verdict_without_a_log_of_the_order(ranks_queue):
    review = Review(1000)
    review.screen(40, "include", watched=False)
    review.screen(700, "exclude", watched=False)
    review.log(log.Connection, ranks_queue=ranks_queue, log_lost=True)
    assert (review.verdict.status, review.verdict.evidence) == (Status.UNAVAILABLE, None)


def test_a_fully_screened_review_needs_no_rule():
    review = Review(5)
    review.screen(5, "exclude", drawn=False)
    assert review.verdict.status is Status.COMPLETE


@pytest.mark.parametrize(
    "upset",
    [
        lambda review: review.add(1, "update.ris"),
        lambda review: review.set_criteria("Children too."),
        lambda review: review.vote(5, "exclude", "b"),
        lambda review: review.edit(600, 0, "include"),
        lambda review: review.set(recall=0.99),
    ],
)
def test_a_recorded_stop_is_withdrawn_and_unread_records_are_pending_again(upset):
    review = stoppable()
    review.stop()
    assert review.verdict.status is Status.STOPPED
    assert review.summary.prisma.ineligible_by_automation == 354
    upset(review)
    assert "no longer holds" in review.verdict.notes[0]
    assert review.summary.prisma.ineligible_by_automation == 0


def test_a_stop_without_the_rule_claims_nothing_and_ends_when_screening_resumes():
    review = stoppable(100)
    review.stop()
    assert (review.verdict.status, review.verdict.claim_holds) == (Status.STOPPED, False)
    review.screen(1, "exclude")
    assert review.verdict.status is Status.CONTINUE


def checked(review, includes, size=None):
    for place, task in enumerate(review.draw(size)):
        assert review.decision(task) == "unread"
        review.vote(task, "include" if place < includes else "exclude", drawn=False)
    return review.summary.random_check


@pytest.mark.parametrize(("includes", "bound"), [(0, 0.952), (1, 0.927), (2, 0.903)])
def test_the_random_check_gives_the_worked_bounds(includes, bound):
    review = Review(1100)
    review.screen(100, "include")
    check = checked(review, includes)
    assert check.size == 393
    assert check.recall_bound == pytest.approx(bound, abs=5e-4)
    assert review.verdict.evidence.read == 100


def test_the_random_check_is_drawn_once_and_gives_no_bound_until_it_is_finished():
    review = stoppable()
    other = random_check.draw(review.state, review.now(), 2, 10).tasks
    assert random_check.draw(review.state, review.now(), 1, 10).tasks == review.draw(10) != other
    assert review.summary.random_check.recall_bound is None
    assert review.verdict.to_do == ("Finish the random check: 10 records.",)
    with pytest.raises(ScreeningError, match="only once"):
        review.draw()


def test_deleting_a_sampled_record_cannot_clean_the_check():
    review = Review(1100)
    review.screen(100, "include")
    checked(review, 1)
    review.delete(review.history.events[-1].tasks[0])
    assert review.summary.random_check.recall_bound == pytest.approx(100 / 109)


def test_a_random_check_that_finds_many_includes_withdraws_the_verdict():
    review = stoppable()
    checked(review, 3, size=50)
    assert review.verdict.status is Status.CONTINUE
    assert "random check found too many" in review.verdict.notes[0]


def test_a_later_search_outdates_the_random_check():
    review = stoppable()
    assert not checked(review, 0, size=20).outdated
    review.add(1)
    assert review.summary.random_check.outdated


@pytest.mark.parametrize("size", [0, 355])
def test_an_impossible_sample_size_is_refused(size):
    with pytest.raises(ScreeningError, match="from 1 to 354"):
        stoppable().draw(size)


def test_the_empirical_rule_stops_sooner_only_where_it_was_chosen():
    review = Review(2000)
    for task in review.records:
        review.probabilities[task] = 0.9 if task <= 100 else 0.001 * (100 / task) ** 2
    review.screen(100, "include")
    review.screen(700, "exclude")
    assert review.verdict.evidence.estimate.expected < 1
    assert review.verdict.status is Status.CONTINUE
    review.set(stopping_rule="estimate")
    assert review.verdict.status is Status.MAY_STOP
    assert "empirical" in review.verdict.explanation


def test_the_empirical_rule_does_not_fall_back_on_the_test():
    review = stoppable(700, stopping_rule="estimate")
    assert review.verdict.evidence.p < 0.05
    assert (review.verdict.status, review.verdict.records_to_go) == (Status.CONTINUE, None)
