"""The general-purpose models: a score from the question alone, before any decision."""
