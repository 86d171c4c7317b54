"""What a journal asks about an automation tool: which, trained on what, validated how."""

from collections.abc import Iterator

from litscreen.review.log import Model, ReaderPlan
from litscreen.review.state import ReviewState
from litscreen.review.summary import Summary
from litscreen.review.wording import day, kappa_text
from litscreen.text import capital, count, listed
from screeners.agreement import Agreement

_OF_THE_DEFAULT = (
    "Its developers replayed 29 finished reviews, each ranked by a model trained without it. On "
    "average, 11% of the pairs of an include and an exclude came in the wrong order, against 50% "
    "by chance. On 44 reviews the statistical test kept recall above 95% every time, and the "
    "empirical rule 42 times."
)
_OF_THE_WORDS = (
    "Its developers replayed 29 finished reviews, each ranked by a model trained without it. On "
    "average, 12.5% of the pairs of an include and an exclude came in the wrong order, against 50% "
    "by chance. The stopping rules were validated with the default model, not with this one."
)
_OF_THE_SECOND_READING = (
    "In replays of eight reviews with their screeners' own votes, the targeted second reading "
    "found a mean of 99% of what two reviewers of every record found, and 97% at the least."
)
LIMITS = (
    "The model only orders the records, and decides none. It reads titles, abstracts and indexing, "
    "is made for English, and can repeat the habits of the reviews that it learnt from. Its design "
    "was chosen on the reviews that it was measured on, so it may do less well on others."
)


def tool_name(state: ReviewState) -> str:
    return f"litscreen {state.history.versions.get('litscreen', '')}".strip()


def model_sentence(state: ReviewState) -> str:
    """Empty if the log does not name the model."""
    if (model := state.history.model) is None:
        return ""
    return (
        f"The ranking came from {_name(model)}, a logistic regression on {_features(model)}, "
        f"which had been trained on {_training(model)}."
    )


def opinion_sentences(summary: Summary) -> Iterator[str]:
    state, record = summary.state, summary.reader
    if record and (plans := plans_that_ran(summary)):
        *earlier, plan = plans
        role = (
            "informed the ranking, with a weight learnt from the reviewers' decisions; it cast no "
            "vote and excluded nothing."
        )
        if earlier:
            uses = [f"{each.model} from {day(each.at)}" for each in plans]
            yield (
                f"A language model checked records against the criteria, with {len(plans)} "
                f"settings in turn ({listed(uses)}). Its answers {role}"
            )
            yield f"With the last setting it had checked {count(record.read, 'record')}."
        else:
            yield (
                f"A language model, {plan.model}, checked {count(record.read, 'record')} against "
                f"{count(len(plan.criteria), 'criterion', 'criteria')}. Its answers {role}"
            )
        if record.agreement.records:
            yield agreement_sentence(record.agreement)
    if column := state.settings.score_column:
        yield f"The ranking also learnt from another tool's scores (the column “{column}”)."


def plans_that_ran(summary: Summary) -> list[ReaderPlan]:
    """Empty if a language model was set up once, and has read nothing."""
    plans = summary.state.history.reader_plans
    return plans if len(plans) > 1 or (summary.reader and summary.reader.read) else []


def agreement_sentence(agreement: Agreement) -> str:
    includes = agreement.both_include + agreement.only_first
    return (
        f"It would have included {agreement.both_include:,} of the {count(includes, 'include')} "
        f"and {agreement.only_second:,} of the {count(agreement.records - includes, 'exclude')} "
        f"that it read (Cohen's kappa {kappa_text(agreement.kappa)})."
    )


def facts(state: ReviewState) -> Iterator[tuple[str, str]]:
    """Each with its heading."""
    model, versions = state.history.model, state.history.versions
    host = f", in Label Studio {versions['Label Studio']}" if "Label Studio" in versions else ""
    yield "Software", f"{tool_name(state)}{host}"
    if model is None:
        yield "Model", "Not recorded. It is logged when the records are next ranked."
    else:
        yield "Model", f"{capital(_name(model))}, on {_features(model)}"
        source = ", mostly in medicine, listed in its model card" if model.is_shipped else ""
        yield "Trained on", f"{_training(model)}{source}; and then on this review's decisions"
        yield "Validation", " ".join(_validation(state, model))
    yield "Limits", LIMITS
    version = versions.get("litscreen", "not recorded")
    yield (
        "Citation",
        "The litscreen project. litscreen: title and abstract screening for systematic reviews "
        f"[software]. Version {version}.",
    )


def _name(model: Model) -> str:
    return f"{'the' if model.is_shipped else 'our own'} screener “{model.name}”"


def _features(model: Model) -> str:
    return f"words and the {model.encoder} text encoder" if model.encoder else "words"


def _training(model: Model) -> str:
    return count(model.reviews, "finished public review" if model.is_shipped else "finished review")


def _validation(state: ReviewState, model: Model) -> Iterator[str]:
    if not model.is_shipped:
        yield "litscreen has no record of how this model was validated."
        return
    yield _OF_THE_DEFAULT if model.encoder else _OF_THE_WORDS
    if state.settings.second_reading and model.encoder:
        yield _OF_THE_SECOND_READING
