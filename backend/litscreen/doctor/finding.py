"""What the doctor reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    code: str
    """Stable, for scripts that read `doctor --json`."""
    what: str
    cure: str = ""
    """Empty where `what` already says what to do."""
    is_problem: bool = True
    """False for something that is worth knowing but may be intended."""


@dataclass(frozen=True)
class Section:
    title: str
    findings: tuple[Finding, ...]
    project: int | None = None
