"""A round: read the decisions, refit, re-rank, and push the top of the queue."""
