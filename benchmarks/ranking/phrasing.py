"""What the wording of a question does to the ranking before any decision.

python -m benchmarks.ranking.phrasing

Reviews differ too much to compare one's question with another's, so each question is also
compared with changed forms of itself, on the same records.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

from benchmarks.ranking.harness import core_reviews, held_out_ranker
from screeners.features.criteria import keywords, split_criteria
from screeners.features.pico import pico_of
from screeners.interface import Question
from screeners.metrics import auc
from screeners.question_check import profile_question
from screeners.reviews import Review


def subject_only(question: Question) -> Question | None:
    """The shortest question that a user might type: at most three words for its subject."""
    words = pico_of(Question(question.text)).intervention.split()[-3:]
    return Question(" ".join(words)) if words else None


def keywords_only(question: Question) -> Question | None:
    return replace(question, text=" ".join(keywords(question.text)))


def without_criteria(question: Question) -> Question | None:
    return Question(question.text) if question.criteria else None


def without_exclusions(question: Question) -> Question | None:
    criteria = split_criteria(question)
    kept = criteria.wanted[len(split_criteria(Question(question.text)).wanted) :]
    return Question(question.text, "\n".join(kept)) if criteria.unwanted else None


CHANGES: dict[str, Callable[[Question], Question | None]] = {
    "Cut to three words for its subject, no criteria": subject_only,
    "Reduced to its keywords": keywords_only,
    "Criteria left out": without_criteria,
    "Exclusions left out": without_exclusions,
}


def auc_with(review: Review, question: Question) -> float:
    return auc(review.labels, held_out_ranker(replace(review, question=question)).rank({}).scores)


def main() -> None:
    reviews = core_reviews()
    before = {review: auc_with(review, review.question) for review in reviews}
    print("| Change | Reviews | Mean change in AUC | Standard error | Worse on |")
    for title, change in CHANGES.items():
        changed = {review: change(review.question) for review in reviews}
        gaps = np.array([auc_with(r, asked) - before[r] for r, asked in changed.items() if asked])
        error = gaps.std(ddof=1) / len(gaps) ** 0.5
        print(f"| {title} | {len(gaps)} | {gaps.mean():+.3f} | {error:.3f} | {(gaps < 0).sum()} |")
    profiles = [profile_question(review.question) for review in reviews]
    for title, values in {
        "words": [profile.words for profile in profiles],
        "reading grade": [profile.grade for profile in profiles],
        "PICO elements named": [len(profile.elements) for profile in profiles],
        "exclusions stated": [profile.exclusions for profile in profiles],
    }.items():
        correlation = spearmanr(values, list(before.values()))
        print(f"AUC against {title}: rho {correlation.statistic:+.2f}, p {correlation.pvalue:.2f}")


if __name__ == "__main__":
    main()
