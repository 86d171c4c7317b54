"""Each person's progress, and the times when litscreen and Label Studio lost touch."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from litscreen.review.decisions import Decision
from litscreen.review.history import History
from litscreen.review.log import Connection, Outage
from litscreen.review.summary import Summary
from litscreen.review.waiting import Waiting
from litscreen.review.wording import moment
from litscreen.text import count, listed

RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Member:
    """Nothing here tells which way anyone voted, so it may be shown in a blind review."""

    name: str
    manages: bool
    votes: int
    recent_votes: int
    settlements: int
    last_active: datetime | None
    second_votes_due: int
    """Records that a colleague has read, and that this person could finish."""
    waiting: tuple[Waiting, ...]


@dataclass(frozen=True)
class Interruption:
    until: datetime | None
    """None while it lasts."""
    text: str


def members(summary: Summary, now: datetime) -> list[Member]:
    history, entries = summary.state.history, summary.state.entries
    votes = {(v.task, v.reviewer): v for e in entries for v in e.votes}.values()
    cast = Counter(vote.reviewer for vote in votes)
    recent = Counter(vote.reviewer for vote in votes if now - vote.at < RECENT)
    settled = Counter(e.trail.settlement.reviewer for e in entries if e.trail.settlement)
    answers = (answer for trail in history.trails.values() for answer in trail.answers)
    last = {answer.reviewer: answer.at for answer in sorted(answers, key=lambda a: a.at)}
    lone = [e.votes for e in entries if e.decision is Decision.AWAITING_SECOND]
    names = {*last, *history.managers, *(item.reviewer for item in summary.waiting)}
    return [
        Member(
            name=name,
            manages=name in history.managers,
            votes=cast[name],
            recent_votes=recent[name],
            settlements=settled[name],
            last_active=last.get(name),
            second_votes_due=sum(all(vote.reviewer != name for vote in each) for each in lone),
            waiting=tuple(item for item in summary.waiting if item.reviewer == name),
        )
        for name in sorted(names)
    ]


def interruptions(history: History) -> list[Interruption]:
    """Newest first."""
    found = [*_of_label_studio(history), *_of_litscreen(history)]
    return sorted(found, key=lambda each: -each.until.timestamp() if each.until else -float("inf"))


def _of_label_studio(history: History) -> list[Interruption]:
    found, since = [], None
    for event in history.events:
        if isinstance(event, Outage) and not event.is_over:
            since = moment(event.at)
        elif isinstance(event, Outage) and since:
            text = f"Label Studio did not answer from {since} to {moment(event.at)}."
            found.append(Interruption(event.at, f"{text} Every decision has been read since."))
            since = None
    if since:
        text = f"Label Studio has not answered since {since}. No decision is lost by that."
        found.append(Interruption(None, text))
    return found


def _of_litscreen(history: History) -> list[Interruption]:
    """Each run of votes that it was not told of at the time."""
    connected = next((e.at for e in history.events if isinstance(e, Connection)), None)
    votes = (v for trail in history.trails.values() for v in trail.votes if not v.is_lost)
    watched = sorted((v for v in votes if connected and v.at > connected), key=lambda v: v.at)
    found = []
    for run in (list(run) for late, run in groupby(watched, lambda vote: vote.late) if late):
        first, last = moment(run[0].at), moment(run[-1].at)
        when = f"on {first}" if first == last else f"from {first} to {last}"
        text = (
            f"litscreen was not reached {when}. It has caught up with "
            f"{count(len(run), 'decision')} that "
            f"{listed(sorted({vote.reviewer for vote in run}))} made meanwhile."
        )
        found.append(Interruption(run[-1].at, text))
    return found
