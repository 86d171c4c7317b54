import os

import pytest


def require(found, program):
    """Skip without a program. CI installs them all, so there a missing one is a failure."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program}")


def slow(*values):
    """One case of a test, which only `make test-slow` runs."""
    return pytest.param(*values, marks=pytest.mark.slow)
