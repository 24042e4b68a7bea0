from dataclasses import astuple

import numpy as np
import pytest

from stats import Spread, spread


def test_the_standard_deviation_is_the_samples():
    assert astuple(spread(np.array([0.72, 0.70, 0.74]))) == pytest.approx((0.72, 0.70, 0.74, 0.02))


def test_equal_totals_have_no_spread():
    assert spread([0.1] * 3) == Spread(0.1, 0.1, 0.1, 0)


@pytest.mark.parametrize("totals", [[], [0.5], [0.5, float("nan")], [0.5, None]])
def test_bad_totals(totals):
    with pytest.raises(ValueError, match=r"at least two|finite number"):
        spread(totals)
