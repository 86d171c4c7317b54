"""Knowledge adapters, and the screener that fuses them on a review's own decisions.

`settings`, `promotion` and `blending` need no torch. The rest needs the `train` extra.
"""
