"""All that the log holds about one record's full text, and what it comes to."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from litscreen.review.log import Assessment, AssessmentWithdrawal, Eligibility


class Assessing(Struct, frozen=True):
    entries: tuple[Assessment, ...] = ()
    withdrawals: tuple[AssessmentWithdrawal, ...] = ()
    settlement: Assessment | None = None
    """The one in force. It ends a disagreement, or changes an outcome."""
    carried: tuple[Assessment, ...] = ()
    """What stands on the copies that have been merged into this record."""

    @property
    def kept(self) -> list[Assessment]:
        """Every version of the annotations that still exist."""
        gone = {None, *(withdrawal.annotation for withdrawal in self.withdrawals)}
        return [entry for entry in self.entries if entry.annotation not in gone]

    @property
    def standing(self) -> tuple[Assessment, ...]:
        """Each reviewer's latest. Someone who edits another's annotation casts their own vote."""
        own = {entry.reviewer: entry for entry in self.kept}.values()
        return tuple({(v.reviewer, _stance(v)): v for v in (*self.carried, *own)}.values())

    @property
    def people(self) -> int:
        return len({vote.reviewer for vote in self.standing})

    @property
    def is_disputed(self) -> bool:
        """The diagram has room for one reason, so two reasons are a disagreement, as is none."""
        stances = set(map(_stance, self.standing))
        return len(stances) > 1 or not stances.isdisjoint({(None, ""), (Eligibility.EXCLUDED, "")})

    def votes_needed(self, reviewers: int) -> int:
        return 0 if self.is_disputed or self.settlement else max(reviewers - self.people, 0)

    def outcome(self, reviewers: int) -> Assessment | None:
        if self.settlement or self.is_disputed or self.votes_needed(reviewers):
            return self.settlement
        return self.standing[0]

    def with_entry(self, entry: Assessment | AssessmentWithdrawal) -> "Assessing":
        if isinstance(entry, AssessmentWithdrawal):
            return self._become(replace(self, withdrawals=(*self.withdrawals, entry)))
        settlement = entry if entry.annotation is None else self.settlement
        return self._become(replace(self, entries=(*self.entries, entry), settlement=settlement))

    def with_copies(self, copies: Iterable["Assessing"]) -> "Assessing":
        words = (word for copy in copies for word in (*copy.standing, copy.settlement))
        return self._become(replace(self, carried=tuple(filter(None, words))))

    def _become(self, after: "Assessing") -> "Assessing":
        """A settlement lapses with its disagreement, or when a later vote contradicts it."""
        before = {(vote.reviewer, _stance(vote)) for vote in self.standing}
        new = {_stance(v) for v in after.standing if (v.reviewer, _stance(v)) not in before}
        has_cause = after.standing and (after.is_disputed or not self.is_disputed)
        holds = after.settlement and has_cause and new <= {_stance(after.settlement)}
        return after if holds else replace(after, settlement=None)


def _stance(assessment: Assessment) -> tuple[Eligibility | None, str]:
    return assessment.eligibility, assessment.reason
