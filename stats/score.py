"""The stratified score bound: Wilson's test, inverted for a weighted sum of proportions."""

from collections.abc import Sequence
from math import exp, fsum, sqrt
from typing import NamedTuple

LOG_MULTIPLIER_RANGE = (-20.0, 40.0)
BISECTIONS = 44  # leaves log λ within 4e-12
FEW_ANSWERS = 10
MANY_STRATA = 5


class Sample(NamedTuple):
    """`hits` among `read` of `size` items. Hits are fractional when a plan is being forecast."""

    size: int
    read: int
    hits: float
    worth: float = 1  # what one item counts for, when strata of different runs are added up


def fewest_hits(samples: Sequence[Sample], total: int, z: float) -> float:
    """The lower confidence bound on the hits in all the strata, counted in items.

    A stratum read in full adds exactly its hits, and one not read at all adds none.
    """
    known = fsum(sample.worth * sample.hits for sample in samples if sample.read == sample.size)
    partial = [sample for sample in samples if 0 < sample.read < sample.size]
    if not partial:
        return known
    seen = fsum(sample.worth * sample.hits for sample in partial)
    return known + max(seen, total * _score_bound(partial, total, z))


def _answers_lost(samples: Sequence[Sample]) -> float:
    """What each thinly read stratum gives up, from 0 to 1, since n answers understate a spread by (n − 1) / n.

    The continuity correction absorbs that for one stratum, but with twenty, coverage would fall to 85%. Answers that
    all agree show no spread to understate, so only strata with mixed answers are counted.
    """
    mixed = fsum(min(hits, read - hits, 1) for _, read, hits, _ in samples if 1 < read < FEW_ANSWERS)
    return min(max(mixed - 1, 0) / (MANY_STRATA - 1), 1)


def _score_bound(samples: Sequence[Sample], total: int, z: float) -> float:
    """The smallest Σ w·p that a score test accepts, for strata that were read in part."""
    # Each term is (w, p̂, w / m), where m = n(N − 1) / (N − n) allows for drawing without replacement.
    lost = _answers_lost(samples)
    terms = []
    for size, read, hits, worth in samples:
        n = read - lost if 1 < read < FEW_ANSWERS else read
        items = worth * size
        terms.append((items / total, hits / read, items * (size - read) / (total * n * (size - 1))))
    observed = fsum(weight * rate for weight, rate, _ in terms)
    continuity = max(worth * (size - read) / (total * read) for size, read, _, worth in samples) / 4

    def score_test(log_multiplier: float) -> tuple[float, bool]:
        """The likeliest rates under a multiplier λ: their weighted sum, and whether it is rejected."""
        multiplier = exp(log_multiplier)
        bound = variance = 0.0
        for weight, rate, leverage in terms:
            a = multiplier * leverage
            # This form of the quadratic's smaller root has no cancellation.
            p = 2 * rate / (1 + a + sqrt((1 - a) * (1 - a) + 4 * a * (1 - rate)))
            if p > 1:
                p = 1.0
            bound += weight * p
            variance += weight * leverage * p * (1 - p)
        return bound, observed - bound - continuity > z * sqrt(variance)

    accepted, rejected = LOG_MULTIPLIER_RANGE
    if not score_test(rejected)[1]:
        return 0.0
    # Bisect on the decision, since the statistic is flat over a wide range when every p̂ is 1.
    for _ in range(BISECTIONS):
        middle = (accepted + rejected) / 2
        if score_test(middle)[1]:
            rejected = middle
        else:
            accepted = middle
    return score_test(rejected)[0]
