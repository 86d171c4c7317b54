"""Words that abstracts on any subject use, such as "years" and "significantly".

The list holds the stems found in 0.4% or more of the abstracts in three quarters of the finished
reviews, less those that name a subject or a design, and with British spellings, dates,
numbers and the words of copyright notices.
"""

from pathlib import Path

from screeners.features.terms import stems_of

EVERYDAY_STEMS = frozenset(stems_of(Path(__file__).with_suffix(".txt").read_text().split()))
