"""The claim that every rule tries to support: this recall, at this confidence."""

from fractions import Fraction

from screeners.errors import ScreeningError

_ROUNDING = 1e-9


def check_target(recall: float, confidence: float) -> None:
    if not 0 < recall <= 1:
        raise ScreeningError(f"The recall target is {recall}. Give a share such as 0.95.")
    if not 0.5 <= confidence < 1:
        raise ScreeningError(
            f"The confidence is {confidence}. Give a share from 0.5 to below 1, such as 0.95."
        )


def fewest_missed(found: int, recall: float) -> int:
    """The fewest unread includes that would put recall below the target."""
    # In floating point, found / recall can land on either side of a whole number.
    return int(found / Fraction(str(recall))) + 1 - found


def rejects(p: float, confidence: float) -> bool:
    """Whether p is below 1 - confidence. An exact tie is not, whichever way it was rounded."""
    return p < (1 - confidence) * (1 - _ROUNDING)
