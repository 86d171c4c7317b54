"""Trace a score back to the words of a record."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.features.criteria import keywords, split_criteria
from screeners.features.everyday import EVERYDAY_STEMS
from screeners.features.exclusions import exclusions_in, stated_exclusions
from screeners.features.experience import Floats, common_terms
from screeners.features.space import STORED_WEIGHT, TERM_SHARES, Space
from screeners.features.terms import (
    MAX_CHARACTERS,
    WORD,
    Keys,
    Kind,
    Occurrences,
    TermCounts,
    find_terms,
    kinds_of,
    look_up,
    stem_keys,
    stems_of,
    words_of,
)
from screeners.interface import Document, Explanation, Question, Scores, Span

_TERMS_OF_A_RECORD = 5
_TERMS_OF_A_POOL = 15
_MARKS_PER_TERM = 2
_TERMS_MISSING = 3
_WEAKEST = 0.25
"""A word is named only if it pulls at least this share as hard as the strongest on its side."""
_FIRST_IDEOGRAPH = "\u3040"
_LEAST_PULL = 0.03
_DILUTION = 0.2
_BRIDGES = re.compile(r"[ -]?|[ -](?:back|side|system)[ -]", re.IGNORECASE)
"""What may stand between two words of a phrase. These nouns count as stop words."""
_PARTICULAR = 4
"""An everyday word of the question is named if the pool has it this many times as often as usual:
"class" and "size" in a review of class size."""
_FEWEST_HOLDERS = 0.05
"""A word that nearly every record lacks is not worth missing."""


class Explainer:
    def __init__(
        self, question: Question, space: Space, weights: Floats, overruled: Collection[str] = ()
    ) -> None:
        self._space = space
        self._weights = weights
        self._exclusions = [e for e in stated_exclusions(question) if e.wording not in overruled]
        words = keywords(" ".join(split_criteria(question).wanted))
        asked = {
            s: w for s, w in zip(stems_of(words)[::-1], words[::-1], strict=True) if _is_word(w)
        }
        keys = stem_keys(list(asked))
        held, usual = _held(space, keys), space.experience.frequencies_of(keys)
        self._everyday = EVERYDAY_STEMS - set(compress(asked, held > _PARTICULAR * usual))
        worth = np.zeros(len(keys))
        found, columns = look_up(keys, space.keys)
        worth[found] = weights[columns] * space.rarity(keys[found]) * held[found] ** 0.5
        self._worth_missing = {
            stem: asked[stem]
            for gain, share, stem in sorted(zip(worth, held, asked, strict=True), reverse=True)
            if gain > 0 and share >= _FEWEST_HOLDERS and stem not in EVERYDAY_STEMS
        }

    def record(self, document: Document) -> Explanation:
        pulls, spellings = self._pulls([document])
        stems_for, stems_against = _strongest(pulls, _TERMS_OF_A_RECORD)
        sides = dict.fromkeys(stems_for, "For") | dict.fromkeys(stems_against, "Against")
        present = set(stems_of(words_of(document.title) + words_of(document.abstract)))
        missing = [word for stem, word in self._worth_missing.items() if stem not in present]
        return Explanation(
            _phrases(stems_for, spellings, document),
            _phrases(stems_against, spellings, document),
            _spans(document.abstract, sides),
            tuple(missing[:_TERMS_MISSING]),
            exclusions_in(document, self._exclusions),
        )

    def pool(self, best: Sequence[Document], worst: Sequence[Document]) -> Explanation:
        """What lifts the best records, and what sinks the worst."""
        sides = []
        for side, documents in enumerate((best, worst)):
            pulls, spellings = self._pulls(documents)
            sides.append(
                tuple(map(spellings.__getitem__, _strongest(pulls, _TERMS_OF_A_POOL)[side]))
            )
        return Explanation(sides[0], sides[1])

    def _pulls(self, documents: Sequence[Document]) -> tuple[dict[str, float], dict[str, str]]:
        """Each stem's part in the documents' scores, and its commonest spelling."""
        found = find_terms(documents)
        stems, size = stems_of(found.vocabulary), len(found.vocabulary)
        # A word that most of the search shares sets no record apart.
        by_word = self._word_pulls(found, len(documents)) * (
            1 - _held(self._space, stem_keys(stems))
        )
        holders = np.bincount(np.unique(found.rows * size + found.words) % max(size, 1))
        pulls: defaultdict[str, float] = defaultdict(float)
        seen: Counter[tuple[str, str]] = Counter()
        for word, stem, pull, count in zip(
            found.vocabulary, stems, by_word.tolist(), holders.tolist(), strict=True
        ):
            if stem not in self._everyday and _is_word(word):
                pulls[stem] += pull
                seen[stem, word] = count
        return pulls, dict(pair for pair, _ in reversed(seen.most_common()))

    def _word_pulls(self, found: Occurrences, documents: int) -> Scores:
        """In the order of the vocabulary."""
        _, cells, repeats = np.unique(found.cells, return_inverse=True, return_counts=True)
        shares = (self._term_pulls(found.counted(documents)) / repeats)[cells]
        pairs = kinds_of(found.keys) == Kind.PAIR
        shares[pairs] /= 2
        pulls = np.zeros(len(found.vocabulary))
        np.add.at(pulls, found.words[found.starts], shares)
        np.add.at(pulls, found.words[found.starts[pairs] + 1], shares[pairs])
        return pulls

    def _term_pulls(self, counts: TermCounts) -> Floats:
        """For each document that has a term, term by term."""
        space, experience = self._space, self._space.experience
        pulls = np.zeros(counts.strengths.nnz, np.float32)

        def among(keys: Keys) -> NDArray[np.bool_]:
            return np.repeat(look_up(counts.keys, keys)[0], counts.document_counts)

        direct = space.weigh(counts)
        own = direct.data * self._weights[direct.indices]
        # A title's terms have a fixed length, so a word on another subject dilutes the rest.
        title = kinds_of(space.keys[direct.indices]) == Kind.TITLE
        own[title] -= _DILUTION * direct.data[title] ** 2 / TERM_SHARES[Kind.TITLE]
        pulls[among(space.keys)] = own[np.argsort(direct.indices, kind="stable")]
        common, places = common_terms(counts, experience.keys)
        by_trait = self._weights[space.blocks["traits"]] * space.trait_scale
        by_term = experience.term_models[places] @ by_trait
        pulls[among(experience.keys)] += common.data * np.repeat(by_term, np.diff(common.indptr))
        return pulls


def _held(space: Space, keys: Keys) -> Floats:
    """The share of the pool that has each term."""
    shares = np.zeros(len(keys), np.float32)
    found, columns = look_up(keys, space.keys)
    shares[found] = space.document_counts[columns] / (space.size + STORED_WEIGHT)
    return shares


def _is_word(word: str) -> bool:
    return (
        (len(word) > 2 or word[0] >= _FIRST_IDEOGRAPH)
        and word not in ENGLISH_STOP_WORDS
        and not word[0].isdigit()
    )


def _strongest(pulls: dict[str, float], count: int) -> tuple[list[str], list[str]]:
    def side(sign: int) -> list[str]:
        ordered = sorted(pulls, key=lambda stem: -sign * pulls[stem])[:count]
        least = max(_LEAST_PULL, *(_WEAKEST * sign * pulls[stem] for stem in ordered), 0)
        return [stem for stem in ordered if sign * pulls[stem] > least]

    return side(1), side(-1)


def _phrases(stems: list[str], spellings: dict[str, str], document: Document) -> tuple[str, ...]:
    """The stems' words, with those that stand side by side in the record as one phrase."""
    phrases = {stem: spellings[stem] for stem in stems}
    text = f"{document.title}. {document.abstract}"
    runs = [words_of(text[s.start : s.end]) for s in _spans(text, dict.fromkeys(stems, ""))]
    unjoined = set(stems)
    for words in sorted(runs, key=len, reverse=True):
        joined = stems_of([word for word in words if word not in ENGLISH_STOP_WORDS])
        if len(unjoined.intersection(joined)) == len(joined) > 1:
            unjoined -= set(joined)
            phrases |= dict.fromkeys(joined, " ".join(words))
    return tuple(dict.fromkeys(phrases.values()))


def _spans(abstract: str, sides: dict[str, str]) -> tuple[Span, ...]:
    """The first few occurrences of each stem. Neighbours on one side become a phrase."""
    matches = list(WORD.finditer(abstract[:MAX_CHARACTERS]))
    marked: Counter[str] = Counter()
    spans: list[Span] = []
    for match, stem in zip(matches, stems_of([m[0].lower() for m in matches]), strict=True):
        if stem not in sides or marked[stem] == _MARKS_PER_TERM:
            continue
        marked[stem] += 1
        start = match.start()
        if (
            spans
            and spans[-1].label == sides[stem]
            and _BRIDGES.fullmatch(abstract, spans[-1].end, start)
        ):
            start = spans.pop().start
        spans.append(Span(start, match.end(), sides[stem]))
    return tuple(spans)
