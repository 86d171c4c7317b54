import pytest

from litscreen.labelstudio.annotations import imported_annotation, read_version
from litscreen.labelstudio.interface import read_interface
from litscreen.labelstudio.predictions import prediction
from litscreen.labelstudio.question import render_config
from litscreen.records.record import Choice, ImportedDecision
from litscreen.review.history import History
from litscreen.review.voting import Circumstances, entries_for
from screeners.interface import Document, Explanation, Question, Span
from tests.support.label_studio import decision_result

INTERFACE = read_interface(render_config(Question("Does exercise help?")), {})
DOCUMENT = Document("A trial", "𝛼 We tested exercise.")
EXPLANATION = Explanation(("exercise",), ("rats",), (Span(12, 20, "For"),))
TIME = "2027-01-02T08:54:26.409039Z"


def entries_in(result, **fields):
    annotation = {
        "id": 1,
        "completed_by": 7,
        "result": result,
        "created_at": TIME,
        "updated_at": TIME,
        **fields,
    }
    version = read_version(annotation, INTERFACE, "user {}".format)
    return entries_for(History(), 1, version, Circumstances(was_watched=True))


def vote_in(result, **fields):
    return next(iter(entries_in(result, **fields)), None)


def by_tag(mode, probability, document=DOCUMENT):
    results = prediction(INTERFACE, mode, document, probability, EXPLANATION)["result"]
    return {result["from_name"]: result["value"] for result in results}


def test_a_vote_has_the_reviewers_reasons_and_note_but_not_the_copied_suggestion():
    copied = prediction(INTERFACE, "suggest", DOCUMENT, 0.9, EXPLANATION)["result"]
    vote = vote_in(copied + decision_result("Exclude", reasons=["Off topic"], note="Rats"))
    assert (vote.choice, vote.reasons, vote.note) == (Choice.EXCLUDE, ("Off topic",), "Rats")


def test_a_skip_is_no_decision_whatever_was_selected():
    assert vote_in(decision_result("Exclude"), was_cancelled=True).choice is Choice.SKIP


def test_an_annotation_without_a_decision_is_no_vote():
    assert vote_in([]).is_skip
    assert vote_in(decision_result("Something else")).choice is None


def test_an_imported_decision_is_nobodys_vote_until_someone_changes_it():
    result = imported_annotation(ImportedDecision("exclude", "Rayyan"), INTERFACE)["result"]
    assert vote_in(result) is None
    result[0]["value"]["choices"] = ["Include"]
    assert vote_in(result).choice is Choice.INCLUDE


def test_an_unchanged_preselection_is_noted():
    [result] = decision_result("Include")
    assert vote_in([{**result, "origin": "prediction"}]).accepted_preselection
    assert not vote_in([{**result, "origin": "prediction-changed"}]).accepted_preselection


def test_a_suggestion_gives_score_reason_and_evidence():
    shown = by_tag("suggest", 0.87)
    assert shown["suggestion"]["text"] == ["Likely relevant (87%). For: exercise. Against: rats."]
    assert shown["evidence"]["text"] == "exercise"


def test_a_missing_abstract_is_said_to_be_missing():
    assert "No abstract" in by_tag("suggest", 0.2, Document("A trial", ""))["suggestion"]["text"][0]


@pytest.mark.parametrize(
    ("mode", "likely", "unlikely"),
    [
        ("suggest", None, None),
        ("prefill-includes", "Include", None),
        ("prefill", "Include", "Exclude"),
    ],
)
def test_what_each_mode_preselects(mode, likely, unlikely):
    selected = [by_tag(mode, p).get("decision", {}).get("choices", [None])[0] for p in (0.9, 0.01)]
    assert selected == [likely, unlikely]


def test_a_vote_that_was_overwritten_unseen_is_logged_as_unknown():
    later = "2027-01-02T09:00:00Z"
    votes = entries_in(decision_result("Exclude"), updated_by=8, updated_at=later)
    assert [(vote.reviewer, vote.choice) for vote in votes] == [
        ("user 7", None),
        ("user 8", "exclude"),
    ]


@pytest.mark.parametrize(("chosen", "logged"), [("Include", "include"), ("Exclude", "skip")])
def test_a_skip_that_was_changed_unseen_loses_no_study(chosen, logged):
    changed = {"was_cancelled": True, "updated_at": "2027-01-02T09:00:00Z"}
    assert vote_in(decision_result(chosen), **changed).choice == logged


def test_an_annotation_imported_for_someone_is_theirs():
    assert vote_in(decision_result("Exclude"), updated_by=8).reviewer == "user 7"
