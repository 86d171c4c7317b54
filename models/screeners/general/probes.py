"""Probes: simple linear scores, each one a reason to expect an include."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from screeners.features.criteria import keywords, split_criteria
from screeners.features.experience import Floats
from screeners.features.space import Features, Space
from screeners.features.terms import Keys, count_terms, look_up
from screeners.interface import Document, Encoder, Question, Vectors

Probes = dict[str, Floats]

FROM_POOL = ("centre_", "feedback_")
"""Prefixes of the probes that mean nothing until the pool has some size."""
UNWANTED = "unwanted_"
_MAX_CLAUSES = 40


@dataclass(frozen=True)
class Query:
    """A question as terms and, where there is an encoder, as vectors."""

    question_keys: Keys
    wanted_keys: Keys
    unwanted_keys: Keys
    vectors: dict[str, Vectors]

    @classmethod
    def of(cls, question: Question, encoder: Encoder | None) -> "Query":
        criteria = split_criteria(question)
        wanted, unwanted = _keys(criteria.wanted), _keys(criteria.unwanted)
        asked = split_criteria(Question(question.text)).wanted
        vectors = {}
        if encoder:
            texts = {
                "question": [" ".join(asked)],
                "wanted": [" ".join(criteria.wanted)],
                "clauses": list(criteria.wanted[:_MAX_CLAUSES]),
            }
            for name, group in texts.items():
                vectors[name] = encoder.encode([Document(text, "") for text in group]).mean(axis=0)
        return cls(_keys(asked), wanted, np.setdiff1d(unwanted, wanted), vectors)

    @property
    def keys(self) -> Keys:
        return np.concatenate([self.question_keys, self.wanted_keys, self.unwanted_keys])


def _keys(clauses: tuple[str, ...]) -> Keys:
    return count_terms([Document(" ".join(keywords(clause)), "") for clause in clauses]).keys


def first_probes(query: Query, space: Space, features: Features) -> Probes:
    """Match to the question, likeness to the whole search, and what reviews tend to include."""
    question, wanted, unwanted = (
        _match(space, keys)
        for keys in (query.question_keys, query.wanted_keys, query.unwanted_keys)
    )
    centre = features.weighted_sum(np.full(len(features), 1 / max(len(features), 1)))
    probes = {
        "question_stems": space.only("stem", question),
        "wanted_stems": space.only("stem", wanted),
        "wanted_pairs": space.only("pair", wanted),
        "wanted_title": space.only("title", wanted),
        "unwanted_terms": unwanted,
        "centre_stems": space.only("stem", centre),
        "centre_title": space.only("title", centre),
        "no_abstract": space.weights(no_abstract=1.0),
        "abstract_length": space.weights(abstract_length=1.0),
        "title_length": space.weights(title_length=1.0),
        "usual_words": space.weights(traits=1 / len(space.trait_means)),
    }
    if query.vectors:
        vectors = query.vectors | {
            "centre": space.vector_mean,
            "usual": space.experience.vector_model,
        }
        probes |= {f"{name}_vector": space.weights(vector=value) for name, value in vectors.items()}
    return probes


def feedback_probes(first: Floats, space: Space, features: Features) -> Probes:
    """Likeness to the records that the standardised score `first` favours."""
    probes = {"first": first}
    # Clipped, so that one outlier cannot stand for the whole top of the ranking.
    scores = np.minimum(features @ first, 3.0)
    blocks = ["stem", "traits", *(["vector"] if len(space.vector_mean) else [])]
    for reach, sharpness in (("broad", 1.0), ("narrow", 3.0)):
        shares = softmax(sharpness * scores) - 1 / len(scores) if len(scores) else scores
        lean = features.weighted_sum(shares)
        probes |= {f"feedback_{reach}_{block}": space.only(block, lean) for block in blocks}
    return probes


def _match(space: Space, keys: Keys) -> Floats:
    weights = space.weights()
    rarity = space.rarity(keys)
    weights[look_up(keys, space.keys)[1]] = rarity / max(float(np.linalg.norm(rarity)), 1e-9)
    return weights
