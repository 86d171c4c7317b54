import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from screeners.features.terms import WORD, Kind, count_terms, kinds_of, words_of
from screeners.features.text_match import MATCH, SHAPE, match_table
from screeners.interface import Document


@given(st.text(st.characters(max_codepoint=127)))
def test_the_quick_way_to_split_words_agrees_with_the_general_one(text):
    assert words_of(text) == WORD.findall(text.lower())


def test_other_scripts_keep_their_words():
    assert words_of("Лечение астмы—β2 哮喘") == ["лечение", "астмы", "β2", "哮", "喘"]


def test_terms_of_a_document():
    counts = count_terms([Document("Trials", "the trial drug drug")])
    kinds = kinds_of(counts.keys).tolist()
    # No pair joins the title to the abstract, and "the" and "the trial" are glue.
    assert {kind: kinds.count(kind) for kind in Kind} == {
        Kind.WORD: 3,
        Kind.PAIR: 2,
        Kind.TITLE: 1,
        Kind.STEM: 2,
        Kind.GLUE: 2,
    }
    assert counts.strengths.max() == pytest.approx(1 + np.log(2))


@given(st.lists(st.builds(Document, st.text(max_size=30), st.text(max_size=60)), max_size=5))
def test_a_document_has_the_same_terms_in_any_company(documents):
    together = count_terms(documents)
    for row, document in zip(together.strengths.toarray(), documents, strict=True):
        alone = count_terms([document])
        assert together.keys[row > 0].tolist() == alone.keys.tolist()
        assert row[row > 0].tolist() == alone.strengths.data.tolist()


def test_match_features():
    (row,) = match_table(["aspirin in stroke"], [Document("Aspirin in gout", "")])
    title, abstract = (dict(zip(SHAPE + MATCH, part, strict=True)) for part in np.split(row, 2))
    assert 0.8 < title.pop("jaro") < 0.95
    assert title == pytest.approx(
        {
            "characters": 15,
            "words": 3,
            "longest_word": 7,
            "mean_word_length": 13 / 3,
            "content_share": 2 / 3,
            "keyword_share": 1 / 2,
            "levenshtein": 1 - 5 / 17,
            "jaccard": 2 / 4,
            "sorensen": 4 / 6,
        }
    )
    assert not any(abstract.values())
