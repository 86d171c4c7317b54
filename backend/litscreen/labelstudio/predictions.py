"""The suggestion that a reviewer sees, in each pre-annotation mode."""

from collections.abc import Sequence

from litscreen.labelstudio.annotations import choice_result, text_result
from litscreen.labelstudio.client import Json
from litscreen.labelstudio.interface import Control, Interface
from litscreen.records.record import Choice
from litscreen.review.settings import Mode
from screeners.interface import Document, Explanation, Span
from screeners.question import PICO_ELEMENTS

LIKELY = 0.5
POSSIBLE = 0.1
TERMS_SHOWN = 4
OTHER_SIDE_SHOWN = 2
UNREADABLE = "No score: the model cannot read this record, as it has too little English text."
PICO_LABELS = {element[0].upper(): element.capitalize() for element in PICO_ELEMENTS}


def default_mode(interface: Interface) -> Mode:
    """A pre-selected Exclude can lose a study with one key, so it is never a default."""
    return "suggest" if interface.suggestion else "prefill-includes"


def blind_prediction() -> Json:
    return {"result": [], "score": None}


def prediction(
    interface: Interface,
    mode: Mode,
    document: Document,
    probability: float,
    explanation: Explanation,
    pico_spans: Sequence[Span] = (),
) -> Json:
    """It names no version, so Label Studio fills in the one that `/setup` gave."""
    results: list[Json | None] = []
    if interface.suggestion:
        results.append(text_result(interface, reason(document, probability, explanation)))
    elements = pico_spans if interface.pico else ()
    if interface.evidence:
        # Where two highlights overlap, their colours mix to one that is in no legend.
        apart = (
            span
            for span in explanation.spans
            if not any(span.start < other.end and other.start < span.end for other in elements)
        )
        results += [_highlight(interface.evidence, document, span) for span in apart]
    if interface.pico:
        named = (Span(span.start, span.end, PICO_LABELS[span.label]) for span in elements)
        results += [_highlight(interface.pico, document, span) for span in named]
    likely = probability >= LIKELY
    score = probability if explanation.is_readable else None
    if score is not None and (mode == "prefill" or (mode == "prefill-includes" and likely)):
        choice = Choice.INCLUDE if likely else Choice.EXCLUDE
        results.append(choice_result(interface, choice, "decision"))
    return {"result": [result for result in results if result], "score": score}


def parts_shown(made: Json) -> tuple[str, ...]:
    """What a reviewer sees of a prediction."""
    if made["score"] is None:
        return ()
    kinds = {"textarea": "score", "labels": "highlights", "choices": "preselection"}
    return tuple(dict.fromkeys(kinds[result["type"]] for result in made["result"]))


def reason(document: Document, probability: float, explanation: Explanation) -> str:
    """The side that the score is on comes first."""
    if not explanation.is_readable:
        return UNREADABLE
    verdict = (
        "Likely"
        if probability >= LIKELY
        else "Possibly"
        if probability >= POSSIBLE
        else "Unlikely to be"
    )
    chance = "under 1%" if probability < 0.01 else f"{min(probability, 0.99):.0%}"
    sentences = [f"{verdict} relevant ({chance})."]
    excluded = ("Mentions what the criteria exclude", explanation.exclusions)
    terms_for, against = explanation.terms_for, explanation.terms_against
    if probability >= POSSIBLE:
        parts = [("For", terms_for), excluded, ("Against", against[:OTHER_SIDE_SHOWN])]
    else:
        parts = [excluded, ("Against", against), ("Does not mention", explanation.terms_missing)]
        if not any(terms for _, terms in parts):
            sentences.append("No one word speaks against it.")
        parts.append(("For", terms_for[:OTHER_SIDE_SHOWN]))
    sentences += [f"{side}: {', '.join(terms[:TERMS_SHOWN])}." for side, terms in parts if terms]
    if not document.has_abstract:
        sentences.append("No abstract: scored on the title alone.")
    return " ".join(sentences)


def _highlight(control: Control, document: Document, span: Span) -> Json:
    return {
        "id": f"{control.name}-{span.start}-{span.end}",
        "from_name": control.name,
        "to_name": control.to_name,
        "type": "labels",
        "value": {
            "start": span.start,
            "end": span.end,
            "text": document.abstract[span.start : span.end],
            "labels": [span.label],
        },
    }
