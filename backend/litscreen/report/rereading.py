"""The sentences on the pilot, the spot check and the second reading."""

from collections.abc import Iterator

from litscreen.review.log import Route
from litscreen.review.samples import Sample
from litscreen.review.second_reading import SecondReading
from litscreen.review.summary import Summary
from litscreen.review.wording import day, kappa_text, percent
from litscreen.text import count


def pilot_sentences(summary: Summary) -> Iterator[str]:
    return (_pilot(sample) for sample in summary.samples if sample.route is Route.PILOT)


def sentences(summary: Summary) -> Iterator[str]:
    yield from (_spot_check(each) for each in summary.samples if each.route is Route.SPOT_CHECK)
    if second := summary.second_reading:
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
        f"In a pilot, {sample.readers} reviewers independently screened {_part(sample)}{drawn} "
        f"(seed {sample.seed}), and {_agreement(sample)}."
    )


def _spot_check(sample: Sample) -> str:
    drawn = (
        f"{sample.size:,} of {count(sample.among, 'screened record')}, drawn at random "
        f"(seed {sample.seed})"
    )
    if not sample.compared:
        state = "has not begun" if sample.open else "was ended before any had two votes"
        return f"A spot check of {drawn}, {state}."
    return (
        f"A second reviewer, blind to the first's decision, {'has ' if sample.open else ''}checked "
        f"{_part(sample, 'a sample of ')}{drawn}: they {_agreement(sample)}, and "
        f"{_turned(sample.misses, 'exclude', 'include')}."
    )


def _part(sample: Sample, whole: str = "") -> str:
    return f"{sample.compared:,} of {whole}" if sample.compared < sample.size else ""


def _turned(number: int, was: str, became: str) -> str:
    return f"{count(number, was)} became {f'an {became}' if number == 1 else f'{became}s'}"


def _agreement(sample: Sample) -> str:
    kappa = f"{sample.kappa_name} {kappa_text(sample.kappa)}"
    return f"agreed on {percent(sample.observed or 0)} of them ({kappa})"


def _second_reading(second: SecondReading, is_on: bool) -> Iterator[str]:
    if not second.read_twice:
        if is_on and (second.to_go or not second.first_read):
            yield "[A targeted second reading is planned, and no record has had it yet.]"
        return
    excludes = count(second.excludes_read, "exclude")
    # Those that wait were shuffled in among those that have been read.
    doubted = f"the {excludes}" if is_on and not second.open else f"{excludes} among those"
    yield (
        "In a targeted second reading, another reviewer, blind to the first's decision, read "
        f"{count(second.read_twice, 'record')} again in a shuffled order: "
        f"{count(second.includes_read, 'include')} and {doubted} that the model most doubted."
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
