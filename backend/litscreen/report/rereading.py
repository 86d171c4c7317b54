"""The sentences on the pilot, the spot check and the second reading."""

from collections.abc import Iterator

from litscreen.review.log import Route
from litscreen.review.samples import Sample
from litscreen.review.second_reading import SecondReading
from litscreen.review.summary import Summary
from litscreen.review.wording import day, kappa_text, percent
from litscreen.text import count


def sentences(summary: Summary) -> Iterator[str]:
    for sample in summary.samples:
        yield _pilot(sample) if sample.route is Route.PILOT else _spot_check(sample)
    if (second := summary.second_reading) and summary.state.settings.reviewers == 1:
        yield from _second_reading(second, summary.state.settings.second_reading)


def how_chosen(second: SecondReading) -> str:
    rule, tolerated = second.rule, second.rule.tolerated(second.found)
    return (
        f"at least as many as {percent(rule.floor)} of the records read, and then until "
        f"{rule.window_for(second.first_read):,} in a row held "
        f"{f'at most {tolerated:,} missed' if tolerated else 'no missed'} "
        f"{'includes' if tolerated > 1 else 'include'} or none was left"
    )


def _pilot(sample: Sample) -> str:
    drawn = f"{count(sample.size, 'record')} drawn at random on {day(sample.drawn_at)}"
    if sample.open or not sample.compared:
        state = "is not finished" if sample.open else "was ended before any had two votes"
        return f"A pilot on {drawn} {state}."
    return (
        f"In a pilot, {sample.readers} reviewers independently screened {drawn} (seed "
        f"{sample.seed}), and {_agreement(sample)}."
    )


def _spot_check(sample: Sample) -> str:
    drawn = (
        f"{sample.size:,} of {count(sample.among, 'screened record')}, drawn at random "
        f"(seed {sample.seed})"
    )
    if not sample.compared:
        return f"A second reviewer has yet to check {drawn}."
    return (
        f"A second reviewer, blind to the first's decision, "
        f"{'is checking' if sample.open else 'checked'} {drawn}: they {_agreement(sample)}, and "
        f"{_turned(sample.misses, 'exclude', 'include')}."
    )


def _turned(number: int, was: str, became: str) -> str:
    return f"{count(number, was)} became {f'an {became}' if number == 1 else f'{became}s'}"


def _agreement(sample: Sample) -> str:
    records = f"the {sample.compared:,} compared" if sample.compared < sample.size else "them"
    kappa = f"{sample.kappa_name} {kappa_text(sample.kappa)}"
    return f"agreed on {percent(sample.observed or 0)} of {records} ({kappa})"


def _second_reading(second: SecondReading, is_on: bool) -> Iterator[str]:
    if not second.read_twice:
        if is_on and (second.to_go or not second.first_read):
            yield "[A targeted second reading is planned, and no record has had it yet.]"
        return
    yield (
        "In a targeted second reading, another reviewer, blind to the first's decision, read "
        f"{count(second.read_twice, 'record')} again in a shuffled order: "
        f"{count(second.includes_read, 'include')} and the "
        f"{count(second.excludes_read, 'exclude')} that the model most doubted."
    )
    if is_on:
        yield f"The protocol was to read every include, and of the excludes {how_chosen(second)}."
    else:
        yield "The second reading was then taken out of the protocol."
    yield (
        f"As a result {_turned(second.misses, 'exclude', 'include')}, and "
        f"{_turned(second.dropped, 'include', 'exclude')}."
    )
    if left := second.to_go + second.unsettled:
        yield f"[The second reading is not finished: {count(left, 'record')} to decide.]"
    yield (
        "This method is empirical and does not guarantee what two reviewers of every record would "
        "find; as its records are no random sample, we give no kappa for them."
    )
