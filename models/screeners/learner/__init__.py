"""The active learner: it starts from the general-purpose score and learns from decisions."""
