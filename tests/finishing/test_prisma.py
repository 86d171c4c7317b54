from collections import Counter, defaultdict

from hypothesis import given, settings
from hypothesis import strategies as st

from litscreen.review import log
from litscreen.review.decisions import Decision
from litscreen.review.prisma import NO_REASON
from litscreen.review.sources import NO_FILE
from tests.finishing.reviews import Review, stoppable

CHOICES = st.sampled_from(["include", "exclude", "maybe", "duplicate", "skip"])
ASSESSMENTS = st.sampled_from(
    [("included", ""), ("excluded", "Age"), ("excluded", "Design"), ("not retrieved", "")]
)
PICK = st.integers(0, 30)
STEPS = st.one_of(
    st.tuples(
        st.just("import"),
        st.integers(1, 4),
        st.sampled_from(["pubmed.nbib", "embase.ris", None]),
        st.sampled_from([None, None, "include", "exclude", "duplicate"]),
        st.integers(1, 3),
    ),
    st.tuples(st.just("vote"), PICK, CHOICES, st.sampled_from("abc"), st.booleans()),
    st.tuples(st.just("both"), PICK, CHOICES, CHOICES),
    st.tuples(st.just("edit"), PICK, CHOICES),
    st.tuples(st.sampled_from(["undo", "delete", "stop", "choose"]), PICK),
    st.tuples(st.just("assess"), PICK, ASSESSMENTS, st.sampled_from("ab")),
    st.tuples(st.just("include in full"), PICK, PICK),
)


class Bookkeeper:
    """Plays the steps, and counts what came in and went out by itself."""

    def __init__(self, settings, assessors):
        self.review, self.assessors = Review(**settings), assessors
        self.review.log(log.FullTextPlan, reviewers=assessors, reasons=("Age", "Design"))
        self.assessed, self.studies = defaultdict(dict), {}
        self.by_file, self.merged, self.deleted, self.deleted_unread = Counter(), 0, 0, 0

    def play(self, action, *details):
        review = self.review
        if action == "import":
            count, file, imported, copies = details
            copies = copies if file else 1
            review.add(count, file, imported=imported, copies=copies)
            self.by_file[file or NO_FILE] += count * copies
            self.merged += count * (copies - 1)
        elif review.records and action in ("assess", "include in full"):
            self._on_full_text(action, *details)
        elif review.records:
            self._on_task(action, list(review.records)[details[0] % len(review.records)], details)

    def _on_task(self, action, task, details):
        review = self.review
        if action == "vote":
            review.vote(task, details[1], details[2], final=details[3])
        elif action == "both":
            review.vote(task, details[1], "a")
            review.vote(task, details[2], "b")
        elif action == "edit" and review.annotations.get(task):
            review.edit(task, 0, details[1])
        elif action == "undo" and review.annotations.get(task):
            review.undo(task, 0)
        elif action == "delete":
            self.deleted_unread += review.decision(task) is Decision.UNREAD
            review.delete(task)
            self.deleted += 1
        elif action == "stop":
            review.stop()
        elif action == "choose":
            review.choose()

    def _on_full_text(self, action, pick, *details):
        """To include in full, everyone includes two records at both stages, as one study."""
        tasks = list(self.review.records)
        if action == "assess":
            votes = [(tasks[pick % len(tasks)], *details)]
        else:
            both = {tasks[each % len(tasks)] for each in (pick, *details)}
            votes = [(task, ("included", ""), who) for task in both for who in "ab"]
            for task, _, who in votes:
                self.review.vote(task, "include", who)
            if len(both) == 2:
                self.review.log(log.Study, tasks=tuple(both))
                study = both.union(*(self.studies.get(task, ()) for task in both))
                self.studies |= dict.fromkeys(study, frozenset(study))
        for task, (eligibility, reason), who in votes:
            self.review.assess(task, eligibility, who, reason)
            self.assessed[task][who] = eligibility, reason

    def check_full_texts(self, counts):
        sought = [task for task in self.review.records if self.review.decision(task).label]
        agreed = {
            task: next(iter(votes))
            for task in sought
            if len(votes := {*self.assessed[task].values()}) == 1
            and len(self.assessed[task]) >= self.assessors
        }
        flow, outcomes = counts.full_text, Counter(agreed.values())
        assert counts.sought == flow.pending + flow.not_retrieved + flow.assessed
        assert (flow.pending, flow.not_retrieved, flow.included) == (
            len(sought) - len(agreed),
            outcomes["not retrieved", ""],
            outcomes["included", ""],
        )
        assert flow.excluded == {reason: n for (_, reason), n in outcomes.items() if reason}
        included = (task for task, (outcome, _) in agreed.items() if outcome == "included")
        assert counts.studies == len({self.studies.get(task, task) for task in included})


@settings(max_examples=200)
@given(
    way=st.sampled_from([{}, {"reviewers": 2}, {"second_reading": True}, {"spot_check": 0.5}]),
    assessors=st.sampled_from([1, 2]),
    steps=st.lists(STEPS, min_size=5, max_size=40),
)
def test_the_counts_of_both_stages_add_up_after_every_step(way, assessors, steps):
    books = Bookkeeper(way, assessors)
    for step in steps:
        books.play(*step)
        summary, decisions = books.review.summary, books.review.decisions()
        counts = summary.prisma
        books.check_full_texts(counts)
        removed = counts.duplicates + counts.ineligible_by_automation + counts.removed_otherwise
        assert counts.identified - removed - counts.pending == counts.screened
        by_name = Counter()
        for source, records in counts.sources.items():
            by_name[source.partition(",")[0]] += records
        assert by_name == books.by_file
        assert counts.duplicates == books.merged + decisions[Decision.DUPLICATE]
        tidied = books.deleted - counts.removed_otherwise
        assert 0 <= tidied <= books.deleted_unread
        assert counts.excluded == decisions[Decision.EXCLUDE]
        assert counts.sought == decisions[Decision.INCLUDE] + decisions[Decision.MAYBE]
        assert 0 <= counts.imported <= counts.screened
        if summary.finished:
            assert counts.pending == 0
            assert counts.ineligible_by_automation == decisions[Decision.UNREAD] + tidied
        else:
            assert counts.ineligible_by_automation == tidied == 0


def test_unread_records_are_pending_until_the_stop_and_never_excluded():
    review = stoppable()
    before = review.summary.prisma
    review.stop()
    after = review.summary.prisma
    assert (before.pending, before.ineligible_by_automation, before.excluded) == (354, 0, 606)
    assert (after.pending, after.ineligible_by_automation, after.excluded) == (0, 354, 606)


def test_a_reason_counts_once_a_record_and_only_from_the_deciding_votes():
    review = Review(4, reviewers=2)
    review.screen(1, "exclude", "ab", reasons=("Wrong population",))
    review.screen(1, "exclude", "ab")
    for task, final in [(3, "exclude"), (4, "include")]:
        review.vote(task, "exclude", "a", reasons=("Wrong outcome",))
        review.vote(task, "include", "b")
        review.settle(task, final, reasons=("Wrong population",))
    assert review.summary.reasons == {"Wrong population": 2, NO_REASON: 1}
