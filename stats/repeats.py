"""How far repeats of one set-up differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isfinite
from numbers import Real
from statistics import mean, stdev


@dataclass(frozen=True)
class Spread:
    """`low` and `high` are the smallest and largest totals, not an interval."""

    mean: float
    low: float
    high: float
    sd: float  # the sample standard deviation


def spread(totals: Sequence[float]) -> Spread:
    values: list[float] = []
    for total in totals:
        if not (isinstance(total, Real) and isfinite(total)):
            raise ValueError(f"A run's total must be a finite number, not {total!r}.")
        values.append(float(total))
    if len(values) < 2:
        raise ValueError(f"A spread needs at least two runs, not {len(values)}.")
    return Spread(mean(values), min(values), max(values), stdev(values))
