"""Training screeners on finished reviews."""
