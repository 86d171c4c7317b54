"""What a reviewer is told about a score."""

import pytest

from litscreen.demo.sample import QUESTION, sample_review
from litscreen.labelstudio.interface import read_interface
from litscreen.labelstudio.predictions import parts_shown, prediction, reason
from litscreen.labelstudio.question import render_config
from screeners import load_screener
from screeners.features.exclusions import exclusions_in, stated_exclusions
from screeners.interface import Document, Explanation, Question

GOUT = Question(
    "Does colchicine relieve gout?",
    "Trials in adults with any control (studies of herbs were excluded).\n"
    "Exclude animal studies, case reports, reviews, testing and patients with renal failure.",
)
TRIAL = Document(
    "Colchicine for gout", "We gave colchicine for 30 days to patients with gout, over two years."
)
OTHER = Document(
    "Spinal stenosis in welders", "We followed the welders for months, and found spinal stenosis."
)
RUSSIAN = Document("Колхицин при подагре", "Рандомизированное исследование колхицина. " * 3)


def scorer_of(documents, labels, question=GOUT):
    screener = load_screener("words")
    ranker = screener.prepare(question, documents, None)
    ranker.rank(labels)
    return screener.load_scorer(ranker.scorer().to_bytes())


@pytest.fixture(scope="module")
def scorer():
    return scorer_of([TRIAL, OTHER, OTHER] * 20, dict(enumerate([True, False, False] * 10)))


def test_everyday_words_are_no_reason_however_well_they_predict(scorer):
    assert set(scorer.explain(TRIAL).terms_for) == {"colchicine", "gout"}
    assert set(scorer.explain(OTHER).terms_against) == {"spinal stenosis", "welders"}


def test_everyday_words_are_named_where_they_are_the_subject():
    wanted = Document("Class size", "The class size was halved.")
    asked = Question("What is the effect of class size?")
    explanation = scorer_of([wanted, OTHER] * 20, {0: True, 1: False}, asked).explain(wanted)
    assert explanation.terms_for == ("class size",)


def test_a_record_is_told_which_of_the_questions_words_it_lacks(scorer):
    assert set(scorer.explain(OTHER).terms_missing) == {"colchicine", "gout"}
    assert scorer.explain(TRIAL).terms_missing == ()


def test_unlikely_records_of_the_sample_have_something_against_them():
    documents = [record.document for record in sample_review(200).records]
    scorer = scorer_of(documents, {}, Question(QUESTION))
    reasons = [
        reason(document, chance, scorer.explain(document))
        for document, chance in zip(documents, scorer.probabilities(documents, None), strict=True)
    ]
    openings = [text.split(". ")[1].split(":")[0] for text in reasons if "Unlikely" in text]
    assert sum(map(openings.count, ("Against", "Does not mention"))) > 0.9 * len(openings) > 50


@pytest.mark.parametrize(
    ("document", "named"),
    [
        (Document("Gout: a case report", ""), ("case reports",)),
        (Document("Gout", "", publication_type="Journal Article; Review"), ("reviews",)),
        (Document("Gout", "Rats had gout. The rats got better."), ("animal",)),
        (Document("Gout", "All had renal failure."), ("renal failure",)),
        (Document("Herbs for gout", ""), ("herbs",)),
        (Document("Gout", "Those with renal failure were excluded."), ()),
        (Document("Gout without renal failure", ""), ()),
        (Document("Gout: a case-control study", "We reviewed charts, after a review."), ()),
        (Document("Testing colchicine in adults", "It had worked in rats."), ()),
    ],
)
def test_a_stated_exclusion_is_named_when_the_record_matches_it(document, named):
    assert exclusions_in(document, stated_exclusions(GOUT)) == named


@pytest.mark.parametrize(
    ("criteria", "wordings"),
    [
        ("Studies were excluded if they did not report counts, gout severity or harms.", []),
        ("Exclude studies without a placebo, sham or usual care control.", []),
        ("Exclude languages other than English, German or French.", []),
        (
            "Exclude non-randomised studies, in vitro studies and head and neck cancer.",
            ["in vitro", "neck cancer"],
        ),
        ("Include children. Exclude adults.", ["adults"]),
        (
            "Exclude children under 18, and animals and case reports.",
            ["children", "animals", "case reports"],
        ),
    ],
)
def test_only_what_is_surely_ruled_out_is_named(criteria, wordings):
    found = stated_exclusions(Question("Does colchicine relieve gout?", criteria))
    assert [exclusion.wording for exclusion in found] == wordings


def test_an_exclusion_that_the_team_keeps_including_is_no_longer_named():
    herbs = Document("Herbs and colchicine for gout", "")
    for included, named in ((1, ("herbs",)), (2, ())):
        scorer = scorer_of([herbs, herbs, OTHER], dict.fromkeys(range(included), True))
        assert scorer.explain(herbs).exclusions == named


@pytest.mark.parametrize(
    "document",
    [
        Document(
            "Gout trial", "INTERVENTION: Colchicine 0.5 mg daily. CONDITION: Acute gout flare"
        ),
        Document("Colchicine: de novo gout in Sjögren's syndrome after the use of diuretics", ""),
        Document(RUSSIAN.title, TRIAL.abstract),
    ],
)
def test_english_that_is_terse_or_has_a_foreign_title_is_read(scorer, document):
    assert scorer.explain(document).is_readable


def test_the_side_that_the_score_is_on_comes_first():
    explanation = Explanation(("a", "b", "c"), ("x", "y", "z"), (), ("gout",), ("reviews",))
    assert reason(TRIAL, 0.7, explanation) == (
        "Likely relevant (70%). For: a, b, c. Mentions what the criteria exclude: reviews. "
        "Against: x, y."
    )
    assert reason(TRIAL, 0.02, explanation) == (
        "Unlikely to be relevant (2%). Mentions what the criteria exclude: reviews. "
        "Against: x, y, z. Does not mention: gout. For: a, b."
    )
    assert reason(TRIAL, 0.02, Explanation(("a",), ())).endswith("speaks against it. For: a.")


@pytest.mark.parametrize(
    "document",
    [
        RUSSIAN,
        Document("الكولشيسين لعلاج النقرس", ""),
        Document(
            "Colchicin bei Gicht", "Wir untersuchten die Wirkung von Colchicin bei Gicht. " * 2
        ),
        Document("Behandlung der Gicht mit Colchicin: eine randomisierte Studie", ""),
        Document("", "[No abstract available]"),
    ],
)
def test_a_record_that_the_model_cannot_read_gets_no_score_and_no_preselection(scorer, document):
    interface = read_interface(render_config(GOUT), {})
    made = prediction(interface, "prefill", document, 0.06, scorer.explain(document))
    [said] = made["result"]
    assert said["value"]["text"][0].startswith("No score: the model cannot read")
    assert (made["score"], parts_shown(made)) == (None, ())


def test_a_review_in_another_language_gets_scores_once_it_has_taught_the_model():
    documents = [RUSSIAN, Document("Астма у детей", "Обзор лечения астмы у детей. " * 3)] * 15
    labels = {row: row % 2 == 0 for row in range(20)}
    assert not scorer_of(documents, {0: True, 1: False}).explain(RUSSIAN).is_readable
    assert "колхицина" in " ".join(scorer_of(documents, labels).explain(RUSSIAN).terms_for)
