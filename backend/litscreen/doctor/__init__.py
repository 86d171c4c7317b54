"""Find what is misconfigured, and say how to cure it. Nothing in Label Studio is changed."""

from litscreen.doctor.examination import examine
from litscreen.doctor.finding import Finding, Section

__all__ = ["Finding", "Section", "examine"]
