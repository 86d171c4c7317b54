"""Title and abstract screening for systematic reviews, in Label Studio."""

__version__ = "0.1.0"
