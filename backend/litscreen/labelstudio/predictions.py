"""The suggestion that a reviewer sees, in each pre-annotation mode."""

from collections.abc import Sequence

from litscreen.labelstudio.annotations import choice_result, text_result
from litscreen.labelstudio.checklists import Checklist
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
_TEAM = "team-"
PICO_LABELS = {element[0].upper(): element.capitalize() for element in PICO_ELEMENTS}


def default_mode(interface: Interface) -> Mode:
    """A pre-selected Exclude can lose a study with one key, so it is never a default."""
    return "suggest" if interface.suggestion else "prefill-includes"


def blind_prediction(
    interface: Interface, document: Document, team_spans: Sequence[Span] = ()
) -> Json:
    """The team's own terms are no opinion of the model's."""
    return {"result": _highlights(interface.evidence, document, team_spans, _TEAM), "score": None}


def prediction(
    interface: Interface,
    mode: Mode,
    document: Document,
    probability: float,
    explanation: Explanation,
    pico_spans: Sequence[Span] = (),
    team_spans: Sequence[Span] = (),
    checklist: Checklist | None = None,
) -> Json:
    """It names no version, so Label Studio fills in the one that `/setup` gave."""
    results: list[Json | None] = []
    if interface.suggestion:
        texts = [
            reason(document, probability, explanation),
            *([checklist.text()] if checklist else []),
        ]
        results.append(text_result(interface, *texts))
    team = team_spans if interface.evidence else ()
    named = [Span(span.start, span.end, PICO_LABELS[span.label]) for span in pico_spans]
    elements = _apart(named, team) if interface.pico else []
    results += _highlights(interface.evidence, document, team, _TEAM)
    # Quotes replace the learner's words, but only where the checklist says whose they are.
    evidence = (
        checklist.spans(document.abstract)
        if checklist and interface.suggestion
        else explanation.spans
    )
    results += _highlights(interface.evidence, document, _apart(evidence, [*team, *elements]))
    results += _highlights(interface.pico, document, elements)
    likely = probability >= LIKELY
    score = probability if explanation.is_readable else None
    if score is not None and (mode == "prefill" or (mode == "prefill-includes" and likely)):
        choice = Choice.INCLUDE if likely else Choice.EXCLUDE
        results.append(choice_result(interface, choice, "decision"))
    return {"result": [result for result in results if result], "score": score}


def parts_shown(made: Json) -> tuple[str, ...]:
    """What a reviewer sees of the model's opinion."""
    kinds = {"textarea": "score", "labels": "highlights", "choices": "preselection"}
    results = [result for result in made["result"] if not result["id"].startswith(_TEAM)]
    parts = [kinds[result["type"]] for result in results if made["score"] is not None]
    parts += [
        "checklist"
        for result in results
        if len(result["value"].get("text", ())) > 1 and result["type"] == "textarea"
    ]
    return tuple(dict.fromkeys(parts))


def reason(document: Document, probability: float, explanation: Explanation) -> str:
    """The side that the score is on comes first."""
    if not explanation.is_readable:
        return UNREADABLE
    if probability >= 0.01:
        probability = round(probability, 2)  # So that the word fits the figure.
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
        if not terms_for:
            sentences.append("No one word speaks for it.")
    else:
        parts = [excluded, ("Against", against), ("Does not mention", explanation.terms_missing)]
        if not any(terms for _, terms in parts):
            sentences.append("No one word speaks against it.")
        parts.append(("For", terms_for[:OTHER_SIDE_SHOWN]))
    sentences += [f"{side}: {', '.join(terms[:TERMS_SHOWN])}." for side, terms in parts if terms]
    if not document.has_abstract:
        sentences.append("No abstract: scored on the title alone.")
    return " ".join(sentences)


def _apart(spans: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    """Where two highlights overlap, their colours mix to one that is in no legend."""
    return [s for s in spans if not any(map(s.overlaps, others))]


def _highlights(
    control: Control | None, document: Document, spans: Sequence[Span], prefix: str = ""
) -> list[Json]:
    if control is None:
        return []
    return [
        {
            "id": f"{prefix}{control.name}-{span.start}-{span.end}",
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
        for span in spans
    ]
