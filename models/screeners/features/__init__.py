"""Turning texts into numbers: words, string matches and the parts of a question."""
