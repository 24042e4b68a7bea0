"""Allowing for the contrary unit that a small sample can miss, and that no resample of it then contains.

A bound is taken from the Bayesian bootstrap with one such unit added. On passes and failures that is the
Clopper–Pearson bound for a rate, and the exact sign test for whether a gap is zero.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats.units import ROUNDING, Floats

# The allowance is made in full up to the first number of informative units, and is gone at the second.
FEW, MANY = 25, 100
_BISECTIONS = 32


class Unseen(NamedTuple):
    """The added unit: its items, and its mean for the lower bound and for the upper."""

    size: float
    low: float
    high: float


def allowance(residuals: Floats, counts: NDArray[np.int64]) -> float:
    """How much of the allowance to make, from 0 to 1, by how many units the variance rests on."""
    squares = np.where(np.abs(residuals) < ROUNDING, 0, residuals) ** 2
    fourth = float((counts * squares**2).sum())
    informative = float((counts * squares).sum()) ** 2 / fourth if fourth else 0.0
    return min(max((MANY - informative) / (MANY - FEW), 0.0), 1.0)


def unseen_gap(gaps: Floats, sizes: Floats, counts: NDArray[np.int64]) -> Unseen:
    """A unit that differs, either way, by at least as much as any that was seen."""
    reach = _beyond(float(np.abs(gaps / sizes).max()), 1, int(counts[gaps != 0].sum()))
    return Unseen(max(_typical(sizes, counts), float(np.abs(gaps).max()) / reach), -reach, reach)


def unseen_score(totals: Floats, sizes: Floats, counts: NDArray[np.int64]) -> Unseen:
    means = totals / sizes
    _, value = np.unique(means.round(9), return_inverse=True)
    unusual = int(counts.sum() - np.bincount(value, counts).max())
    low, high = _beyond(float(means.min()), 0, unusual), _beyond(float(means.max()), 1, unusual)
    return Unseen(_typical(sizes, counts), low, high)


def bound(totals: Floats, sizes: Floats, estimate: float, mean: float, size: float, tail: float) -> float:
    """The value that resamples pass with chance `tail`, once a unit of this `mean` and `size` joins each."""
    side = 1 if mean > estimate else -1
    near, far = estimate, mean
    for _ in range(_BISECTIONS):
        if abs(far - near) < ROUNDING:
            break
        middle = (near + far) / 2
        # The weight that would pull each resample past the middle. Its chance is known, and need not be drawn.
        needed = (middle * sizes - totals) * (side / (size * abs(mean - middle)))
        if np.exp(-needed.clip(0, 50)).mean() > tail:
            near = middle
        else:
            far = middle
    return far


def _beyond(seen: float, limit: float, examples: int) -> float:
    """The next example outdoes all those before it one time in `examples` + 1, at worst up to the limit."""
    return seen + (limit - seen) / (examples + 1)


def _typical(sizes: Floats, counts: NDArray[np.int64]) -> float:
    """The mean size of the unit that a random item is in."""
    return float((counts * sizes**2).sum() / (counts * sizes).sum())
