"""All that the log holds about one task, and which of its votes stand."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from litscreen.records.record import Choice
from litscreen.review.assessing import Assessing
from litscreen.review.log import (
    Answer,
    Assessment,
    AssessmentWithdrawal,
    Draft,
    DraftClosed,
    Note,
    Positions,
    Reopening,
    Route,
    Serving,
    Settlement,
    TaskEntry,
    Vote,
    Withdrawal,
)

INCLUDES = frozenset({Choice.INCLUDE, Choice.MAYBE})


class Trail(Struct, frozen=True):
    answers: tuple[Answer, ...] = ()
    """Every vote, skip and settlement, in the order logged."""
    withdrawals: tuple[Withdrawal, ...] = ()
    standing: tuple[Vote, ...] = ()
    """Each reviewer's latest vote, oldest first. A skip is no vote."""
    settlement: Settlement | None = None
    """The one in force."""
    clashing: tuple[Settlement, ...] = ()
    """Two that contradict each other, so that neither is."""
    serving: Serving | None = None
    """The latest, until a vote takes it up."""
    notes: tuple[Note, ...] = ()
    drafts: tuple[Draft, ...] = ()
    postponed_at: datetime | None = None
    reopened: bool = False
    rescreened: bool = False
    """It was excluded under earlier criteria, and was put to the team again."""
    is_copy: bool = False
    """It has been merged into another task, for which its votes count."""
    carried: tuple[Vote, ...] = ()
    """The votes on the copies that have been merged into this one."""
    has_included_copy: bool = False
    shelved: Settlement | None = None
    """The settlement that a merge brought down. Undoing the merge restores it."""
    readers: int = 1
    """How many a pilot, a spot check or a second reading asks for."""
    full_text: Assessing = Assessing()

    @property
    def votes(self) -> list[Vote]:
        """With skips, and those that no longer stand."""
        return [answer for answer in self.answers if isinstance(answer, Vote)]

    @property
    def withdrawn(self) -> dict[int, Withdrawal]:
        return {withdrawal.annotation: withdrawal for withdrawal in self.withdrawals}

    @property
    def latest(self) -> dict[int, Answer]:
        """The last version of each annotation that still exists."""
        gone, ordered = self.withdrawn, sorted(self.answers, key=lambda answer: answer.at)
        return {answer.annotation: answer for answer in ordered if answer.annotation not in gone}

    @property
    def positions(self) -> Positions:
        return tuple(sorted((vote.reviewer, vote.choice) for vote in self.standing))

    @property
    def people(self) -> int:
        """Someone who voted both ways on two copies has two votes, and is one reader."""
        return len({vote.reviewer for vote in self.standing})

    @property
    def holds_a_miss(self) -> bool:
        """A second reader would include what the first had excluded."""
        choices = [vote.choice for vote in self.standing]
        is_checked = self.readers == len(choices) == 2 and self.route is not Route.PILOT
        return is_checked and choices[0] is Choice.EXCLUDE and choices[1] in INCLUDES

    @property
    def is_disputed(self) -> bool:
        """Include and Maybe agree. A lost vote agrees with none."""
        choices = {vote.choice for vote in self.standing}
        if self.is_copy:
            return False
        if self.is_last_copy or (self.is_questioned and choices <= {Choice.EXCLUDE}):
            return True
        return None in choices or (len(choices) > 1 and choices != INCLUDES)

    @property
    def is_questioned(self) -> bool:
        """An exclude does not stand without a settlement."""
        return self.rescreened or self.has_included_copy

    @property
    def is_last_copy(self) -> bool:
        return self.reopened and {vote.choice for vote in self.standing} == {Choice.DUPLICATE}

    @property
    def deciding(self) -> tuple[Answer, ...]:
        return (self.settlement,) if self.settlement else self.standing

    @property
    def reasons(self) -> tuple[str, ...]:
        """Those of the settlement if it gives any, and else of the votes that it upholds."""
        settlement = self.settlement
        given: list[Answer] = list(self.deciding)
        if settlement and settlement.between and not settlement.reasons:
            given = [vote for vote in self.standing if vote.choice is settlement.choice]
        return tuple(dict.fromkeys(reason for answer in given for reason in answer.reasons))

    @property
    def kept_notes(self) -> list[tuple[str, str]]:
        """Each with its writer. A skip's note stands until its annotation is saved again."""
        skips = (a for a in {a.annotation: a for a in self.answers}.values() if a.is_skip)
        given = [*self.standing, *filter(None, [self.settlement]), *skips]
        notes = [*((answer.reviewer, answer.note) for answer in given), *self.loose_notes.items()]
        return [(who, text) for who, text in dict.fromkeys(notes) if text]

    @property
    def loose_notes(self) -> dict[str, str]:
        """Those that came with no vote, until their writer saves one."""
        saved = {answer.reviewer: answer.at for answer in self.answers}
        return {n.reviewer: n.text for n in self.notes if n.at >= saved.get(n.reviewer, n.at)}

    @property
    def skipped_by(self) -> list[str]:
        """Those who skipped it and have not voted since."""
        voted = {vote.reviewer for vote in self.standing}
        skips = (answer for answer in self.answers if answer.is_skip)
        return sorted({skip.reviewer for skip in skips} - voted)

    @property
    def bare_skips(self) -> dict[int, Vote]:
        """The annotations that are marked as skips and hold nobody's vote."""
        voted_in = {vote.annotation for vote in self.standing}
        return {
            annotation: last
            for annotation, last in self.latest.items()
            if isinstance(last, Vote) and last.is_skip and last.cancelled
            if annotation not in voted_in
        }

    @property
    def first_reading(self) -> Vote | None:
        """The vote or skip that places the record in the order of screening."""
        gone = self.withdrawn
        kept = (
            vote
            for vote in self.votes
            if (vote.route is not Route.UNKNOWN if vote.is_skip else vote.annotation not in gone)
        )
        return min([*kept] or self.carried, key=lambda vote: vote.began, default=None)

    @property
    def route(self) -> Route | None:
        first = self.first_reading
        return first.route if first else None

    @property
    def reached_at(self) -> datetime | None:
        """A record that was put off keeps the place at which the queue first served it."""
        first = self.first_reading
        return min(first.began, self.postponed_at or first.began) if first else None

    @property
    def when_compared(self) -> tuple[Vote, ...]:
        """Each reader's vote, first reader first, as it stood when the last of them voted."""
        cast = filter(None, map(self.first_vote_of, {vote.reviewer for vote in self.standing}))
        firsts = sorted(cast, key=lambda vote: vote.at)
        by_then = (v for v in self.votes if firsts and v.at <= firsts[-1].at and not v.is_skip)
        latest = {vote.reviewer: vote for vote in sorted(by_then, key=lambda vote: vote.at)}
        return tuple(latest[first.reviewer] for first in firsts)

    @property
    def reread_for(self) -> Route | None:
        """What brought it to its second reader."""
        return next((vote.route for vote in self.when_compared[1:]), None)

    def first_vote_of(self, reviewer: str) -> Vote | None:
        cast = (v for v in self.votes if v.reviewer == reviewer and not v.is_skip)
        return min(cast, key=lambda vote: (vote.is_lost, vote.at), default=None)

    def with_entry(self, entry: TaskEntry) -> "Trail":
        match entry:
            case Answer() if entry in self.answers:
                return self  # Two rounds overlapped.
            case Vote():
                return replace(self, answers=(*self.answers, entry), serving=None)._recounted(self)
            case Settlement():
                return replace(self, answers=(*self.answers, entry))._settled_by(entry)
            case Withdrawal():
                return replace(self, withdrawals=(*self.withdrawals, entry))._recounted(self)
            case Reopening():
                return replace(self, reopened=True, settlement=None)
            case Serving():
                return replace(self, serving=entry)
            case Note():
                return replace(self, notes=(*self.notes, entry))
            case Draft() | DraftClosed():
                return self._with_draft(entry)
            case Assessment() | AssessmentWithdrawal():
                return replace(self, full_text=self.full_text.with_entry(entry))
        return self

    def with_meanings(self, meanings: Mapping[str, Choice | None]) -> "Trail":
        """A vote is what its reviewer clicked, so it follows a corrected meaning."""

        def reread(answer: Answer) -> Answer:
            if isinstance(answer, Vote) and answer.wording and meanings.keys() >= {*answer.wording}:
                return replace(answer, choice=meaning_of(answer.wording, meanings))
            return answer

        answers = tuple(map(reread, self.answers))
        return self if answers == self.answers else replace(self, answers=answers)._recounted(self)

    def with_name(self, alias: str, name: str) -> "Trail":
        def renamed(answer: Answer) -> Answer:
            fields = [f for f in ("reviewer", "owner") if getattr(answer, f, None) == alias]
            return replace(answer, **dict.fromkeys(fields, name))

        return replace(self, answers=tuple(map(renamed, self.answers)))._recounted(self)

    def with_copies(self, copies: Iterable["Trail"], one_was_included: bool) -> "Trail":
        votes = (vote for copy in copies for vote in copy.standing)
        carried = tuple(vote for vote in votes if vote.choice is not Choice.DUPLICATE)
        if (carried, one_was_included) == (self.carried, self.has_included_copy):
            return self
        trail = replace(self, carried=carried, has_included_copy=one_was_included)._recounted(self)
        if one_was_included and not self.has_included_copy:
            trail = replace(trail, settlement=None)
        if trail.settlement or not (shelved := self.shelved or self.settlement):
            return trail
        fits = shelved.between in (None, trail.positions) and not one_was_included
        if fits and shelved.annotation not in trail.withdrawn:
            return replace(trail, settlement=shelved, shelved=None)
        return replace(trail, shelved=shelved)

    def _settled_by(self, new: Settlement) -> "Trail":
        old = self.settlement
        is_correction = old is not None and old.annotation == new.annotation
        is_current = new.between == self.positions and self.is_disputed
        if not (is_correction or is_current or new.between is None):
            return self
        if old and old.between and not is_correction and old.reviewer != new.reviewer:
            # Two people had the conflict open at once, and neither has seen the other's answer.
            return (
                self
                if old.choice is new.choice
                else replace(self, settlement=None, clashing=(old, new))
            )
        return replace(self, settlement=new, clashing=())

    def _with_draft(self, entry: Draft | DraftClosed) -> "Trail":
        others = tuple(draft for draft in self.drafts if draft.draft != entry.draft)
        if isinstance(entry, DraftClosed):
            return replace(self, drafts=others)
        postponed_at = self.postponed_at or (entry.began if entry.postponed else None)
        return replace(self, drafts=(*others, entry), postponed_at=postponed_at)

    def _recounted(self, before: "Trail") -> "Trail":
        gone = self.withdrawn
        versions = {(v.annotation, v.reviewer): v for v in self.votes if v.annotation not in gone}
        cast = [v for v in versions.values() if v.is_lost or v.choice not in (None, Choice.SKIP)]
        by_reviewer = {vote.reviewer: vote for vote in sorted(cast, key=lambda vote: vote.at)}
        # Someone who included one copy and excluded another makes a conflict, and loses neither.
        stances = {_stance(vote): vote for vote in (*self.carried, *by_reviewer.values())}
        standing = tuple(sorted(stances.values(), key=lambda vote: vote.at))
        trail = replace(self, standing=standing)
        return trail if trail._keeps_settlement(before) else replace(trail, settlement=None)

    def _keeps_settlement(self, before: "Trail") -> bool:
        """It lapses with the disagreement, or when a later vote contradicts it."""
        settlement = self.settlement
        if settlement is None or settlement.annotation in self.withdrawn:
            return False
        if settlement.between is not None and not self.is_disputed:
            return False
        new = set(self.positions) - set(before.positions)
        return all(choice is settlement.choice for _, choice in new)


def _stance(vote: Vote) -> tuple[str, Choice | None]:
    return vote.reviewer, Choice.INCLUDE if vote.choice is Choice.MAYBE else vote.choice


def meaning_of(wording: tuple[str, ...], meanings: Mapping[str, Choice | None]) -> Choice | None:
    """Both Include and Exclude, where an interface allows that, must not lose the study."""
    chosen = {meanings.get(value) for value in wording}
    if None in chosen:
        return None
    return Choice.MAYBE if len(chosen) > 1 else next(iter(chosen), None)


NO_TRAIL = Trail()
