from dataclasses import astuple
from math import sqrt

import numpy as np
import pytest
from hypothesis import given
from scipy.stats import hypergeom

from stats import Interval, Stratum, corrected_gap, corrected_rate
from tests.stats.examples import FAILURES, READ_PASSES, UNREAD_PASSES, any_strata, percent, quick


@pytest.mark.parametrize(
    ("passes", "expected"), [(READ_PASSES, (20.97, 14.02, 25.09)), (UNREAD_PASSES, (25.05, 22.65, 27.84))]
)
def test_against_a_census_it_is_the_worked_example_shifted(passes, expected):
    assert percent(corrected_gap([passes, *FAILURES], [Stratum(14, 14, 7)])) == expected


def test_runs_of_one_size_are_one_audit_with_the_second_runs_answers_swapped():
    joined = corrected_rate([READ_PASSES, *FAILURES, Stratum(300, 8, 2, 1), Stratum(200, 5, 4)])
    gap = corrected_gap(iter([READ_PASSES, *FAILURES]), iter([Stratum(300, 8, 5, 1), Stratum(200, 5, 1)]))
    assert astuple(gap) == pytest.approx([2 * value - 1 for value in astuple(joined)])


def test_large_samples_of_unequal_runs_give_the_normal_interval():
    gap = corrected_gap([Stratum(1_000_003, 4000, 2800)], [Stratum(20_000, 5000, 2000)])
    margin = 1.96 * sqrt(0.21 / 4000 * 0.996 + 0.24 / 5000 * 0.75)
    assert astuple(gap) == pytest.approx((0.3, 0.3 - margin, 0.3 + margin), abs=3e-4)


def test_what_is_certain_has_no_width_and_what_is_unread_has_all():
    assert corrected_gap([UNREAD_PASSES], [Stratum(4, 4, 1)]) == Interval(0.75, 0.75, 0.75)
    assert corrected_gap([Stratum(9)], [Stratum(7)]) == Interval(0, -1, 1)
    assert astuple(corrected_gap([Stratum(10, 10, 4, 2)], [Stratum(5, 5, 1)])) == pytest.approx(
        (0.3, 0.2, 0.4)
    )


@pytest.mark.parametrize(("right_a", "right_b"), [(250, 45), (400, 70), (490, 89), (495, 10)])
def test_exact_coverage_for_runs_of_different_sizes(right_a, right_b):
    chances = np.outer(hypergeom.pmf(range(31), 500, right_a, 30), hypergeom.pmf(range(21), 90, right_b, 20))
    covered = 0
    for x, y in np.argwhere(chances > 1e-6):
        gap = corrected_gap([Stratum(500, 30, x)], [Stratum(90, 20, y)])
        covered += chances[x, y] * (gap.low <= right_a / 500 - right_b / 90 <= gap.high)
    assert covered >= 0.93


@quick
@given(any_strata(), any_strata())
def test_it_is_the_difference_of_the_rates_and_a_swap_mirrors_it(a, b):
    gap = corrected_gap(a, b)
    assert gap.estimate == corrected_rate(a).estimate - corrected_rate(b).estimate
    assert -1 <= gap.low <= gap.estimate <= gap.high <= 1
    assert corrected_gap(b, a) == Interval(-gap.estimate, -gap.high, -gap.low)


def test_a_run_with_no_items_is_refused():
    with pytest.raises(ValueError, match="no items"):
        corrected_gap(FAILURES, [])
