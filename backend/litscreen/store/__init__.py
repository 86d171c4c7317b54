"""What litscreen remembers: vectors, scores, and the log of rounds, imports and jobs."""

from litscreen.store.database import Store, open_store

__all__ = ["Store", "open_store"]
