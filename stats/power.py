"""How many items it would take to tell two runs apart."""

from math import ceil, log2, sqrt
from numbers import Real
from statistics import NormalDist

from stats.checks import whole_number
from stats.interval import critical_value
from stats.paired import PairedGap
from stats.units import ROUNDING

POWER = 0.8


def items_to_separate(found: PairedGap, items: int, gap: float | None = None) -> int | None:
    """About how many items in all would exclude zero four times in five, if the true gap were `gap`.

    `found` came from `items` items, and new ones are taken to vary and repeat as those did. The default gap is
    the observed one. None if the gap is 0.
    """
    items = whole_number(items, "The number of items", least=found.units)
    if gap is None:
        gap = found.gap.estimate
    elif not (isinstance(gap, Real) and abs(gap) <= 1):
        raise ValueError(f"The gap must be a number between −1 and 1, not {gap!r}.")
    if (size := abs(gap)) < ROUNDING:
        return None
    per_unit = items / found.units
    # Runs that have hardly differed so far would have to differ more often to be this far apart.
    variance = max(found.variance, size * (found.step - size * per_unit))
    noise = max(critical_value(found.confidence) + NormalDist().inv_cdf(POWER), 0) * sqrt(variance)
    # Solves size·n = noise·√n + step, where the step pays for the unseen contrary unit.
    needed = ((noise + sqrt(noise**2 + 4 * size * found.step)) / (2 * size)) ** 2
    # Even a clean sweep must pass the sign test, on units that differ.
    needed = max(needed, ceil(log2(2 / (1 - found.confidence))) * max(per_unit, found.step / size))
    if size <= abs(found.gap.estimate) and found.gap.low <= 0 <= found.gap.high:
        needed = max(needed, items + 1)
    return _two_figures(ceil(round(needed, 6)))


def _two_figures(number: int) -> int:
    """Rounded up, so that no floor is undercut."""
    unit: int = 10 ** max(len(str(number)) - 2, 0)
    return -(-number // unit) * unit
