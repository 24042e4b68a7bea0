"""Two runs' scores as the units that are resampled, in a form that forgets the items' order and names."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Scores = Sequence[float] | NDArray[Any]
Groups = Sequence[int] | NDArray[Any]

# Weighted sums that should be equal, or should be exactly 1, differ by less than this.
ROUNDING = 1e-12


class Units(NamedTuple):
    """One entry for each kind of unit: how many there are, the items in one, and each run's total on it."""

    counts: NDArray[np.int64]
    sizes: Floats
    a: Floats
    b: Floats

    @property
    def gaps(self) -> Floats:
        gaps = self.a - self.b
        return np.where(np.abs(gaps) < ROUNDING * self.sizes, 0.0, gaps)

    def key(self) -> bytes:
        return b"".join(column.tobytes() for column in self)


def checked_scores(values: Scores, run: str) -> Floats:
    try:
        scores = np.asarray(values)
    except ValueError:
        scores = np.asarray(None)
    if scores.ndim != 1 or scores.dtype.kind not in "biuf":
        raise ValueError(f"Run {run} needs one number for each item.")
    scores = scores.astype(np.float64)
    if (wrong := scores[~((scores >= -ROUNDING) & (scores <= 1 + ROUNDING))]).size:
        raise ValueError(f"Scores must be between 0 and 1, but run {run} has {wrong[0]}.")
    # Adding zero turns −0.0 into 0.0.
    clipped: Floats = np.clip(scores, 0, 1) + 0.0
    return clipped


def units_of(a: Floats, b: Floats, groups: Groups | None) -> Units:
    if groups is None:
        return _collapsed(np.ones(len(a)), a, b)
    labels = _checked_groups(groups, len(a))
    _, starts, sizes = np.unique(np.sort(labels), return_index=True, return_counts=True)
    # Summed in sorted order, so that even the last bit is independent of the items' order.
    totals = [np.add.reduceat(scores[np.lexsort((scores, labels))], starts) for scores in (a, b)]
    return _collapsed(sizes.astype(np.float64), *totals)


def swapped(units: Units) -> Units:
    order = np.lexsort((units.a, units.b, units.sizes))
    return Units(units.counts[order], units.sizes[order], units.b[order], units.a[order])


def _checked_groups(groups: Groups, items: int) -> NDArray[Any]:
    try:
        labels = np.asarray(groups)
    except ValueError:
        labels = np.asarray(None)
    if labels.ndim != 1 or labels.dtype.kind not in "iu":
        raise ValueError("Each item's group must be a whole number of at most 64 bits.")
    if len(labels) != items:
        raise ValueError(f"Each item needs a group: there are {items} items and {len(labels)} groups given.")
    return labels


def _collapsed(sizes: Floats, a: Floats, b: Floats) -> Units:
    table = np.stack((sizes, a, b))[:, np.lexsort((b, a, sizes))]
    starts = np.flatnonzero(np.append(True, (table[:, 1:] != table[:, :-1]).any(axis=0)))
    return Units(np.diff(starts, append=len(sizes)), *table[:, starts])
