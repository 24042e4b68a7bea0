"""Resampled totals of a table with one column for each kind of unit, in bounded memory."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from stats.units import Floats

_CHUNK = 1 << 16  # weights held at once; small enough to stay in the processor's cache
_PICKS_PER_BINOMIAL = 10  # about what one count of a multinomial costs


def bootstrap_totals(
    table: Floats, counts: NDArray[np.int64], resamples: int, random: np.random.Generator
) -> Floats:
    """Each row's total over as many units as there are, drawn with replacement."""
    units = int(counts.sum())
    if len(counts) * _PICKS_PER_BINOMIAL <= units:
        shares = counts / units
        return _totals(table, resamples, lambda n: random.multinomial(units, shares, n).astype(np.float64))

    def times_picked(n: int) -> Floats:
        picks = random.integers(units, size=(n, units))
        if n > 1:
            picks += np.arange(n)[:, None] * units
        return np.bincount(picks.ravel(), minlength=n * units).reshape(n, units).astype(np.float64)

    return _totals(np.repeat(table, counts, axis=1), resamples, times_picked)


def smooth_totals(
    table: Floats, counts: NDArray[np.int64], resamples: int, random: np.random.Generator
) -> Floats:
    """Each row's total when every unit has an exponential weight, as in the Bayesian bootstrap."""
    return _totals(table, resamples, lambda n: random.standard_gamma(counts, (n, len(counts))))


def _totals(table: Floats, resamples: int, weights: Callable[[int], Floats]) -> Floats:
    step = max(_CHUNK // table.shape[1], 1)
    totals = np.empty((len(table), resamples))
    for start in range(0, resamples, step):
        # Not matmul, whose last bits vary with the number of threads.
        totals[:, start : start + step] = np.einsum("rk,nk->rn", table, weights(min(step, resamples - start)))
    return totals
