from hypothesis import given
from hypothesis import strategies as st

from litscreen.rounds import order


@given(st.permutations(range(30)), st.permutations(range(30)), st.integers(0, 30))
def test_after_the_moves_the_queue_starts_with_the_head(queue, ranking, size):
    scores = {task: 0.5 + place / 100 for place, task in enumerate(queue)}
    head = ranking[:size]

    scores |= order.moves(scores, head, lowest=0.5)

    assert sorted(scores, key=scores.get)[:size] == head
    assert order.moves(scores, head, lowest=min(scores.values())) == {}


def test_one_newcomer_costs_one_move():
    scores = {1: 0.5, 2: 0.6, 3: 0.7, 4: 0.8, 5: 0.9}
    assert list(order.moves(scores, [5, 1, 2], lowest=0.5)) == [5]


def test_records_read_past_the_head_were_drawn_and_one_from_far_down_was_not():
    decided = {*range(60), 62, 500}
    assert order.within_reach(range(1000), decided, open_records=5) == list(range(66))


def test_the_head_grows_with_reviewers_and_pace_up_to_a_limit():
    assert [order.head_size(*load) for load in [(0, 0), (4, 0), (4, 3), (4, 900)]] == [5, 9, 15, 40]
