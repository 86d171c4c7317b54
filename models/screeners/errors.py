"""The one base exception."""


class ScreeningError(Exception):
    """A fault that a user can act on. The message names the cause and the cure."""
