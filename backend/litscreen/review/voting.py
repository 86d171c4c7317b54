"""Which entries a saved version of an annotation gives, beside what the log has of it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from msgspec import structs

from litscreen.records.record import Choice
from litscreen.review.history import History
from litscreen.review.log import Answer, Note, Route, Serving, Settlement, TaskEntry, Vote
from litscreen.review.trail import INCLUDES

NO_SUGGESTION = "no suggestion"
"""The mode of a vote whose project shows suggestions, though this record came without one."""
SAME_MOMENT = timedelta(milliseconds=20)
"""An annotation's two times are taken one after the other when it is made."""


@dataclass(frozen=True)
class Version:
    """An annotation as it was saved once."""

    annotation: int
    owner: str
    editor: str
    created_at: datetime
    updated_at: datetime
    wording: tuple[str, ...] = ()
    choice: Choice | None = None
    reasons: tuple[str, ...] = ()
    note: str = ""
    cancelled: bool = False
    imported: Choice | None = None
    """The decision that litscreen had put into it from a file."""
    final: bool = False
    """It has the tick that settled a conflict in store format 0001."""
    preselected: bool = False
    from_prediction: int | None = None

    @property
    def is_edited(self) -> bool:
        return self.updated_at - self.created_at > SAME_MOMENT

    @property
    def author(self) -> str:
        """An annotation that came in with its task is its owner's, whoever imported it."""
        return self.editor if self.is_edited else self.owner


@dataclass(frozen=True)
class Circumstances:
    """What is known of a version's moment, apart from the log."""

    was_watched: bool
    """litscreen was ordering the queue, under this log."""
    late: bool = False
    probability: float | None = None
    rank_row: int | None = None
    imported: bool = False
    """The record came with a decision, so it has an annotation that nobody made."""


def entries_for(
    history: History, task: int, version: Version, known: Circumstances
) -> list[TaskEntry]:
    trail = history.trail(task)
    last = trail.latest.get(version.annotation)
    if first := next((v for v in trail.votes if v.annotation == version.annotation), None):
        # litscreen hands a skip to another owner, to have the record served again.
        version = replace(version, owner=first.owner or first.reviewer)
    if version.annotation in trail.withdrawn:
        return []
    if last is None and version.imported and version.imported is version.choice:
        is_new = version.note and all(note.text != version.note for note in trail.notes)
        note = Note(at=version.updated_at, task=task, reviewer=version.editor, text=version.note)
        return [note] if is_new else []
    if last and version.updated_at < last.at:
        # A webhook that comes late may still tell what was overwritten.
        lost = any(v.is_lost and v.annotation == version.annotation for v in trail.standing)
        return (
            [_vote(history, task, version, None, known)] if lost and not version.is_edited else []
        )
    vote = _vote(history, task, version, last, known)
    if last and not _differs(vote, last):
        return []
    if version.final and vote.choice not in (None, Choice.SKIP) and trail.is_disputed:
        answer = {name: getattr(vote, name) for name in Answer.__struct_fields__}
        return [Settlement(**answer, between=trail.positions)]
    if last is None and vote.owner and version.wording and not (version.imported or known.imported):
        return [_overwritten(vote, version), vote]
    return [vote]


def _vote(
    history: History, task: int, version: Version, last: Answer | None, known: Circumstances
) -> Vote:
    reviewer, before = version.author, last if isinstance(last, Vote) else None
    is_skip = _is_skip(version, before)
    choice = Choice.SKIP if is_skip else version.choice
    left_by_others = ""
    if last:
        left_by_others = before.others_note if before else ""
        left_by_others = last.note if last.note and last.reviewer != reviewer else left_by_others
    is_own = reviewer == version.owner
    vote = Vote(
        at=version.updated_at,
        task=task,
        annotation=version.annotation,
        reviewer=reviewer,
        choice=choice,
        wording=() if is_skip else version.wording,
        reasons=version.reasons if choice in (Choice.EXCLUDE, None) else (),
        note="" if version.note == left_by_others else version.note,
        others_note=left_by_others if version.note == left_by_others else "",
        began=version.created_at if is_own and not version.imported else version.updated_at,
        owner="" if is_own else version.owner,
        cancelled=version.cancelled,
        route=_route(history, task, reviewer, known) if is_own else Route.OUTSIDE,
        accepted_preselection=version.preselected,
        probability=known.probability,
        late=known.late,
    )
    return _as_served(history, vote, version, known)


def _is_skip(version: Version, before: Vote | None) -> bool:
    """A skip keeps whatever was selected, and going back to choose leaves it marked as a skip."""
    if not (version.wording and version.cancelled):
        return not version.wording
    if before:
        return not before.cancelled
    # Unseen, it may also have been a vote that was then skipped. Neither reading may lose a study.
    return not (version.is_edited and version.choice in INCLUDES)


def _route(history: History, task: int, reviewer: str, known: Circumstances) -> Route:
    if first := history.trail(task).first_reading:
        is_second = any(vote.reviewer != reviewer for vote in history.trail(task).standing[:1])
        return history.selected.get(task, first.route) if is_second else first.route
    if not known.was_watched:
        return Route.UNKNOWN
    route, serving = history.asked_first.get(task), history.trail(task).serving
    # A record that came with a suggestion was on someone's screen before the check began.
    if route and not (route is Route.AT_RISK and serving and serving.shown):
        return route
    if task in history.offered:
        return Route.RANKING
    return Route.UNKNOWN if known.late else Route.OUTSIDE


def _as_served(history: History, vote: Vote, version: Version, known: Circumstances) -> Vote:
    """With what its reviewer was shown, as far as the log knows."""
    trail = history.trail(vote.task)

    def like(other: Vote | Serving) -> Vote:
        return structs.replace(vote, mode=other.mode, shown=other.shown, model=other.model)

    own = [v for v in trail.votes if v.reviewer == vote.reviewer and not v.owner]
    if own and not vote.owner and (own[-1].annotation == vote.annotation or not trail.serving):
        return like(own[-1])
    if vote.owner:
        return vote
    if trail.serving:
        return like(trail.serving)
    if version.from_prediction not in (None, known.rank_row):
        # Label Studio asks once for each model, so two reviewers can share one prediction.
        earlier = trail.votes[::-1]
        shared = [v for v in earlier if v.shown] or [v for v in earlier if v.mode] or [vote]
        return like(shared[0])
    if not known.was_watched:
        return vote
    if vote.route.is_blind or history.mode_at(vote.began) == "blind":
        model = history.offered.get(vote.task, "") if vote.route is Route.RANKING else ""
        return structs.replace(vote, mode="blind", model=model)
    return vote if any(v.shown for v in trail.votes) else structs.replace(vote, mode=NO_SUGGESTION)


def _differs(vote: Vote, last: Answer) -> bool:
    """Label Studio also saves an annotation when someone stars it, which is no vote."""
    wording = last.wording if isinstance(last, Vote) else ()
    if vote.is_skip and last.is_skip and not vote.note:
        return False
    if vote.at == last.at:
        # Votes of store format 0001 have no wording, and may have been misread.
        return not (wording or last.is_skip) and vote.choice not in (None, Choice.SKIP, last.choice)
    note = last.note or (last.others_note if isinstance(last, Vote) else "")
    same_choice = vote.wording == wording if wording else vote.choice is last.choice
    return not same_choice or (vote.reasons, vote.note or vote.others_note) != (last.reasons, note)


def _overwritten(edit: Vote, version: Version) -> Vote:
    """The owner's own vote, of which only its time is left."""
    return Vote(
        at=version.created_at,
        began=version.created_at,
        task=edit.task,
        annotation=edit.annotation,
        reviewer=version.owner,
        choice=None,
        late=True,
    )
