"""When screening may stop: a statistical test, a random check and an empirical estimate."""

from screeners.stopping.hypergeometric import first_stop, p_value, records_to_go
from screeners.stopping.sample import recall_bound, sample_size

__all__ = ["first_stop", "p_value", "recall_bound", "records_to_go", "sample_size"]
