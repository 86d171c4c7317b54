"""Trace a score back to the words of a record."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from screeners.features.experience import Floats, common_terms
from screeners.features.space import Space
from screeners.features.terms import (
    MAX_CHARACTERS,
    WORD,
    Kind,
    count_terms,
    find_terms,
    kinds_of,
    look_up,
    stems_of,
)
from screeners.interface import Document, Explanation, Span

_TERMS_OF_A_RECORD = 5
_TERMS_OF_A_POOL = 15
_MARKS_PER_TERM = 2
_WEAKEST = 0.2
"""A word is named only if it pulls at least this share as hard as the strongest."""
_LEAST_PULL = 0.03
_EVERYDAY = 0.2
"""A word found in more than this share of all abstracts, such as "results", explains nothing."""


class Explainer:
    def __init__(self, space: Space, weights: Floats) -> None:
        self._space = space
        self._weights = weights

    def record(self, document: Document) -> Explanation:
        pulls, spellings = self._pulls([document])
        stems_for, stems_against = _strongest(pulls, _TERMS_OF_A_RECORD)
        sides = dict.fromkeys(stems_for, "For") | dict.fromkeys(stems_against, "Against")
        return Explanation(
            tuple(spellings[stem] for stem in stems_for),
            tuple(spellings[stem] for stem in stems_against),
            _spans(document.abstract, sides),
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

    def _pulls(self, documents: Iterable[Document]) -> tuple[dict[str, float], dict[str, str]]:
        """Each stem's part in the documents' scores, and its commonest spelling."""
        pulls: defaultdict[str, float] = defaultdict(float)
        seen: Counter[tuple[str, str]] = Counter()
        for document in documents:
            for word, stem, pull in self._word_pulls(document):
                if _is_telling(word):
                    pulls[stem] += pull
                    seen[stem, word] += 1
        return pulls, dict(pair for pair, _ in reversed(seen.most_common()))

    def _word_pulls(self, document: Document) -> Iterable[tuple[str, str, float]]:
        found = find_terms([document])
        _, terms, repeats = np.unique(found.keys, return_inverse=True, return_counts=True)
        shares = (self._term_pulls(document) / repeats)[terms]
        pairs = kinds_of(found.keys) == Kind.PAIR
        shares[pairs] /= 2
        pulls = np.zeros(len(found.vocabulary))
        np.add.at(pulls, found.words[found.starts], shares)
        np.add.at(pulls, found.words[found.starts[pairs] + 1], shares[pairs])
        words = kinds_of(found.keys) == Kind.WORD
        everyday = self._space.experience.frequencies_of(found.keys[words]) > _EVERYDAY
        pulls[found.words[found.starts[words][everyday]]] = 0
        return zip(found.vocabulary, stems_of(found.vocabulary), pulls.tolist(), strict=True)

    def _term_pulls(self, document: Document) -> Floats:
        """In the order of the keys."""
        space, experience = self._space, self._space.experience
        counts = count_terms([document])
        pulls = np.zeros(len(counts.keys), np.float32)
        direct = space.weigh(counts)
        pulls[look_up(counts.keys, space.keys)[0]] = direct.data * self._weights[direct.indices]
        common, places = common_terms(counts, experience.keys)
        by_trait = self._weights[space.blocks["traits"]] * space.trait_scale
        pulls[look_up(counts.keys, experience.keys)[0]] += common.data * (
            experience.term_models[places] @ by_trait
        )
        return pulls


def _is_telling(word: str) -> bool:
    return (
        (len(word) > 2 or not word.isascii())
        and word not in ENGLISH_STOP_WORDS
        and not word[0].isdigit()
    )


def _strongest(pulls: dict[str, float], count: int) -> tuple[list[str], list[str]]:
    least = max(_LEAST_PULL, _WEAKEST * max(map(abs, pulls.values()), default=0.0))
    ordered = sorted(pulls, key=pulls.__getitem__)
    return (
        [stem for stem in ordered[::-1][:count] if pulls[stem] > least],
        [stem for stem in ordered[:count] if pulls[stem] < -least],
    )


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
            and abstract[spans[-1].end : start] in ("", " ", "-")
        ):
            start = spans.pop().start
        spans.append(Span(start, match.end(), sides[stem]))
    return tuple(spans)
