"""The literals come from `printf %s SEED:ID | sha256sum` and `sort`."""

import weakref

import pytest

from stats import draw, overlap_order, ticket
from stats.tickets import draw_by_stratum

IDS = [f"q{number}" for number in range(1, 9)]
DRAWN = ["q4", "q2", "q6", "q5", "q3", "q8", "q1", "q7"]


def test_a_ticket_is_the_hash_of_the_seed_and_id_in_utf8():
    assert ticket("tulip", "q1") == "e400e65a00c30f25406bf33d58a36f9a2bcb12e7ba0e51e29227e46c917eb80b"
    assert ticket("grüße", "問 1") == "67210442e47eb200998505d728363131397227d1fef746f4d246408ebc4148c2"


@pytest.mark.parametrize("count", range(10))
def test_a_larger_draw_extends_a_smaller_whatever_the_input_order(count):
    assert draw("tulip", IDS, count) == DRAWN[:count]
    assert draw("tulip", reversed(IDS), count) == DRAWN[:count]


def test_a_draw_holds_only_the_ids_it_may_return():
    class Id(str):
        """Unlike a str, this can be weakly referenced."""

    held = weakref.WeakSet()

    def ids():
        for number in range(2000):
            assert len(held) < 20
            held.add(item := Id(number))
            yield item

    assert len(draw("tulip", ids(), 10)) == 10


def test_each_overlap_attempt_has_an_order_of_its_own():
    assert overlap_order("tulip", IDS) == ["q3", "q7", "q4", "q8", "q5", "q1", "q6", "q2"]
    assert overlap_order("tulip", IDS, attempt=2) == ["q2", "q4", "q1", "q8", "q3", "q5", "q6", "q7"]


def test_bad_arguments_are_refused():
    with pytest.raises(ValueError, match="at least 0"):
        draw("tulip", IDS, -1)
    with pytest.raises(ValueError, match="at least 1"):
        overlap_order("tulip", IDS, attempt=0)
    with pytest.raises(ValueError, match="valid Unicode"):
        ticket("\ud800", "q1")


@pytest.mark.parametrize("counts", [(0, 1, 2), (7, 40, 0), (300, 500, 5)])
def test_drawing_every_stratum_in_one_pass_is_drawing_each(counts):
    items = [(number, f"問{number}", number % 3) for number in range(1000)]
    for place, keys in enumerate(draw_by_stratum("grüße", iter(items), counts)):
        ids = [id for _, id, stratum in items if stratum == place]
        assert [f"問{key}" for key in keys] == draw("grüße", ids, counts[place])
