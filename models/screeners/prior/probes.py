"""Probes: simple linear scores, each one a reason to expect an include."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from scipy.special import softmax

from screeners.features.criteria import keywords, split_criteria
from screeners.features.experience import Floats
from screeners.features.pico import pico_of
from screeners.features.space import Features, Space
from screeners.features.terms import Keys, Kind, TermCounts, count_terms, kinds_of, look_up
from screeners.interface import Document, Encoder, Question, Vectors

Probes = dict[str, Floats]

FROM_POOL = ("centre_", "company_", "feedback_")
"""Prefixes of the probes that mean nothing until the pool has some size."""
UNWANTED = "unwanted_"
_MAX_CLAUSES = 40
_FEEDBACK_SHARPNESS = 2.0


@dataclass(frozen=True)
class Query:
    """A question as terms and, where there is an encoder, as vectors."""

    question_keys: Keys
    wanted: TermCounts
    unwanted_keys: Keys
    vectors: dict[str, Vectors]

    @classmethod
    def of(cls, question: Question, encoder: Encoder | None) -> "Query":
        criteria = split_criteria(question)
        asked = split_criteria(Question(question.text)).wanted
        wanted = _terms(criteria.wanted)
        unwanted_keys = np.setdiff1d(_terms(criteria.unwanted).keys, wanted.keys)
        if encoder is None:
            return cls(_terms(asked).keys, wanted, unwanted_keys, {})

        def mean_vector(texts: Sequence[str]) -> Vectors:
            return encoder.encode([Document(text, "") for text in texts[:_MAX_CLAUSES]]).mean(0)

        clauses = mean_vector(criteria.wanted)
        vectors = {
            "question": mean_vector([" ".join(asked)]),
            "wanted": mean_vector([" ".join(criteria.wanted)]),
            "clauses": clauses,
            "pico": mean_vector([text for text in astuple(pico_of(question)) if text] or asked),
            # Exclusions share the review's topic, so only their difference from it counts.
            "unwanted": mean_vector(criteria.unwanted) - clauses
            if criteria.unwanted
            else 0 * clauses,
        }
        return cls(_terms(asked).keys, wanted, unwanted_keys, vectors)

    @property
    def keys(self) -> Keys:
        return np.concatenate([self.question_keys, self.wanted.keys, self.unwanted_keys])


def _terms(clauses: tuple[str, ...]) -> TermCounts:
    return count_terms([Document(" ".join(keywords(" ".join(clauses))), "")])


def first_probes(query: Query, space: Space, features: Features) -> Probes:
    """Match to the question, likeness to the whole search, and what reviews tend to include."""
    question, wanted = _match(space, query.question_keys), _match(space, query.wanted.keys)
    centre = features.weighted_sum(np.full(len(features), 1 / max(len(features), 1)))
    company = _company(query.wanted.keys, space, features)
    probes = {
        "question_stems": space.only("stem", question),
        "wanted_stems": space.only("stem", wanted),
        "wanted_pairs": space.only("pair", wanted),
        "wanted_title": space.only("title", wanted),
        "wanted_traits": space.weights(traits=space.experience.traits(query.wanted)[0]),
        "company_stems": space.only("stem", company),
        "company_traits": space.only("traits", company),
        "centre_stems": space.only("stem", centre),
        "centre_title": space.only("title", centre),
        "no_abstract": space.weights(no_abstract=1.0),
        "abstract_length": space.weights(abstract_length=1.0),
        "title_length": space.weights(title_length=1.0),
        "usual_traits": space.weights(traits=1 / len(space.trait_means)),
        "unwanted_terms": _match(space, query.unwanted_keys),
    }
    if query.vectors:
        vectors = query.vectors | {
            "centre": space.vector_mean,
            "usual": space.experience.vector_model,
        }
        probes |= {f"{name}_vector": space.weights(vector=value) for name, value in vectors.items()}
    return probes


def feedback_probes(first: Floats, earlier: Probes, space: Space, features: Features) -> Probes:
    """Likeness to the records that the standardised score `first` favours.

    Exclusions count again, or likeness would lift the records that they pushed down.
    """
    # Clipped, so that one outlier cannot stand for the whole top of the ranking.
    scores = np.minimum(features @ first, 3.0)
    shares = softmax(_FEEDBACK_SHARPNESS * scores) - 1 / len(scores) if len(scores) else scores
    lean = features.weighted_sum(shares)
    blocks = ["stem", "title", "traits", *(["vector"] if len(space.vector_mean) else [])]
    return {
        "first": first,
        **{f"feedback_{block}": space.only(block, lean) for block in blocks},
        "unwanted_terms": earlier["unwanted_terms"],
    }


def _company(keys: Keys, space: Space, features: Features) -> Floats:
    """What goes with the question's words in this pool.

    A word counts as far as it swayed finished reviews: "qualitative" does, "evidence" does not.
    """
    stems = keys[kinds_of(keys) == Kind.STEM]
    known, places = look_up(stems, space.experience.keys)
    sway = np.linalg.norm(space.experience.term_models[places], axis=1)
    holders = features.terms[:, look_up(stems[known], space.keys)[1]].sign()
    share = holders.sum(axis=0) / max(len(features), 1)
    sway /= np.sqrt(share * (1 - share).clip(0)) + 0.1
    return features.weighted_sum((holders @ sway - share @ sway) / max(len(features), 1))


def _match(space: Space, keys: Keys) -> Floats:
    weights = space.weights()
    rarity = space.rarity(keys)
    weights[look_up(keys, space.keys)[1]] = rarity / max(float(np.linalg.norm(rarity)), 1e-9)
    return weights
