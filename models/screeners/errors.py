"""The one base exception, and the one fault that any step can meet."""

import re

OUT_OF_MEMORY = (
    "The computer ran out of memory. Close other programs or use one with more, and try again: "
    "ranking 100,000 records takes about 2 GB."
)
_FAILED_ALLOCATION = re.compile(r"bad_alloc|out of memory|(failed to|can'?t|cannot) allocate", re.I)


class ScreeningError(Exception):
    """A fault that a user can act on. The message names the cause and the cure."""


def is_out_of_memory(error: BaseException) -> bool:
    """ONNX Runtime, PyTorch and the system say so only in the words of a general error."""
    said = not isinstance(error, ScreeningError) and _FAILED_ALLOCATION.search(str(error))
    return isinstance(error, MemoryError) or bool(said)
