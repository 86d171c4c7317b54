import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from screeners.stopping import recall_bound, sample_size


@pytest.mark.parametrize(
    ("unread", "found", "size"),
    [(1000, 10, 951), (1000, 40, 631), (1000, 100, 393), (5000, 400, 636), (3, 100, 0), (9, 2, 9)],
)
def test_worked_sizes(unread, found, size):
    assert sample_size(unread, found) == size


@pytest.mark.parametrize(("in_sample", "bound"), [(0, 0.952), (1, 0.927), (2, 0.903)])
def test_worked_bounds(in_sample, bound):
    assert recall_bound(1000, 100, 393, in_sample) == pytest.approx(bound, abs=5e-4)


def test_reading_everything_shows_full_recall():
    assert recall_bound(50, 10, 50, 3) == 1
    assert recall_bound(50, 0, 50, 0) == 1


@settings(max_examples=50, derandomize=True, deadline=None)
@given(unread=st.integers(1, 3000), found=st.integers(1, 500))
def test_a_clean_sample_of_the_advised_size_and_no_smaller_shows_the_target(unread, found):
    size = sample_size(unread, found)
    assert recall_bound(unread, found, size, 0) >= 0.95
    assert size == 0 or recall_bound(unread, found, size - 1, 0) < 0.95
