"""All that the log holds about one record's full text, and what it comes to."""

from msgspec import Struct
from msgspec.structs import replace

from litscreen.review.log import Assessment, AssessmentWithdrawal, Eligibility


class Assessing(Struct, frozen=True):
    entries: tuple[Assessment, ...] = ()
    withdrawals: tuple[AssessmentWithdrawal, ...] = ()
    settlement: Assessment | None = None
    """The one in force."""

    @property
    def kept(self) -> list[Assessment]:
        """Every version of the annotations that still exist."""
        gone = {None, *(withdrawal.annotation for withdrawal in self.withdrawals)}
        return [entry for entry in self.entries if entry.annotation not in gone]

    @property
    def standing(self) -> tuple[Assessment, ...]:
        """Each reviewer's latest. Someone who edits another's annotation casts their own vote."""
        return tuple({entry.reviewer: entry for entry in self.kept}.values())

    @property
    def is_disputed(self) -> bool:
        """The diagram has room for one reason, so two reasons are a disagreement, as is none."""
        stances = set(map(_stance, self.standing))
        return len(stances) > 1 or not stances.isdisjoint({(None, ""), (Eligibility.EXCLUDED, "")})

    def votes_needed(self, reviewers: int) -> int:
        return 0 if self.is_disputed else max(reviewers - len(self.standing), 0)

    def outcome(self, reviewers: int) -> Assessment | None:
        if self.is_disputed or self.votes_needed(reviewers):
            return self.settlement
        return self.standing[0]

    def with_entry(self, entry: Assessment | AssessmentWithdrawal) -> "Assessing":
        """A settlement lapses with the disagreement, or when a later vote contradicts it."""
        if isinstance(entry, AssessmentWithdrawal):
            after = replace(self, withdrawals=(*self.withdrawals, entry))
        else:
            settlement = entry if entry.annotation is None else self.settlement
            after = replace(self, entries=(*self.entries, entry), settlement=settlement)
        before = {(vote.reviewer, _stance(vote)) for vote in self.standing}
        new = {_stance(v) for v in after.standing if (v.reviewer, _stance(v)) not in before}
        holds = after.settlement and after.is_disputed and new <= {_stance(after.settlement)}
        return after if holds else replace(after, settlement=None)


def _stance(assessment: Assessment) -> tuple[Eligibility | None, str]:
    return assessment.eligibility, assessment.reason
