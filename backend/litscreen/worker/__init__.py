"""Run background jobs. The store says what is due; a queue only says who does it."""
