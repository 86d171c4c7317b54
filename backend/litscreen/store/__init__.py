"""What litscreen remembers: the review log, records, vectors, scores and jobs."""

from litscreen.store.database import Store, open_store

__all__ = ["Store", "open_store"]
