import pytest
from hypothesis import given
from hypothesis import strategies as st

from litscreen.rounds import order


def moved(scores, head):
    bar = min((score for task, score in scores.items() if task not in head), default=2.0)
    return order.moves({task: scores[task] for task in head}, bar, min(scores.values()))


@given(
    st.permutations(range(30)), st.lists(st.permutations(range(30)), min_size=1), st.integers(0, 30)
)
def test_after_the_moves_the_queue_starts_with_the_head(queue, rankings, size):
    scores = {task: 0.5 + place / 100 for place, task in enumerate(queue)}
    for head in (ranking[:size] for ranking in rankings):
        scores |= moved(scores, head)

        assert sorted(scores, key=scores.get)[:size] == head
        assert moved(scores, head) == {}


@pytest.mark.parametrize("head", [[5, 1, 2], [1, 5, 2], [1, 2, 5]])
def test_one_newcomer_costs_one_move(head):
    assert list(moved({1: 0.5, 2: 0.6, 3: 0.7, 4: 0.8, 5: 0.9}, head)) == [5]


def test_a_gap_that_is_used_up_is_made_anew():
    scores, moves = {task: 0.5 + task / 1000 for task in range(400)}, 0
    for task in range(399, 1, -1):
        changes = moved(scores, head := [0, task])
        scores |= changes
        moves += len(changes)
        assert sorted(scores, key=scores.get)[:2] == head
        assert len(set(scores.values())) == len(scores)
    assert moves < 1.1 * 398


def test_records_read_past_the_head_were_drawn_and_one_from_far_down_was_not():
    decided = {*range(60), 62, 500}
    assert order.within_reach(range(1000), decided, open_records=5) == list(range(66))


def test_the_head_grows_with_reviewers_up_to_a_limit():
    assert [order.head_size(reviewers) for reviewers in (0, 4, 900)] == [5, 9, 40]
