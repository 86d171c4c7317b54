import pytest
from hypothesis import given
from hypothesis import strategies as st

from litscreen.labelstudio.interface import read_interface
from litscreen.labelstudio.predictions import parts_shown, prediction
from litscreen.labelstudio.question import render_config
from litscreen.labelstudio.team_terms import team_spans
from litscreen.review.settings import ProjectSettings
from screeners.interface import Document, Explanation, Question, Span


def marked(text, terms_for=(), terms_against=()):
    settings = ProjectSettings(terms_for=terms_for, terms_against=terms_against)
    return [(text[span.start : span.end], span.label) for span in team_spans(text, settings)]


@pytest.mark.parametrize(
    ("term", "text", "found"),
    [
        ("random*", "Randomised, at random, nonrandom", ["Randomised", "random"]),
        ("rat", "Rats at a rate; a rat.", ["rat"]),
        ("double blind", "double-blind or Double  blind", ["double-blind", "Double  blind"]),
        ('"case report*"', "Two case reports", ["case reports"]),
        ("p*ediatric", "paediatric, pediatric", ["paediatric", "pediatric"]),
        ("c++ (a.b)", "in C++ (a.b), not c (axb)", ["C++ (a.b)"]),
        ("подагр*", "𝛼 при Подагре", ["Подагре"]),
        ("痛风", "秋水仙碱治疗痛风的研究", ["痛风"]),
        ("*", "anything", []),
    ],
)
def test_a_term_marks_whole_words_with_a_star_for_any_ending(term, text, found):
    assert marked(text, [term]) == [(words, "For") for words in found]


def test_the_longer_of_two_terms_is_marked():
    assert marked("non-randomised or randomised", ["random*"], ["non random*"]) == [
        ("non-randomised", "Against"),
        ("randomised", "For"),
    ]


@given(st.lists(st.text("ab*- (\\", max_size=5), max_size=4), st.text("ab -(\\", max_size=30))
def test_any_terms_give_marks_that_are_in_order_and_apart(terms, text):
    spans = team_spans(text, ProjectSettings(terms_for=terms))
    edges = [edge for span in spans for edge in (span.start, span.end)]
    assert edges == sorted(edges)
    assert all(span.start < span.end <= len(text) for span in spans)


def test_the_teams_terms_outrank_the_models_and_are_not_logged_as_its_highlights():
    interface = read_interface(render_config(Question("Gout?")), {})
    model = Explanation(("rats",), (), (Span(3, 7, "For"),))
    made = prediction(
        interface, "suggest", Document("", "In rats"), 0.6, model, (), [Span(3, 7, "Against")]
    )
    assert [r["value"]["labels"] for r in made["result"] if r["type"] == "labels"] == [["Against"]]
    assert parts_shown(made) == ("score",)
