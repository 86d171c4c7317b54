"""A round: take changes into the log, rank, and push the top of the queue."""
