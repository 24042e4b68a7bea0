"""Simulated pairs of runs whose true means are known in closed form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from stats.units import Floats

Pair = tuple[Floats, Floats]
Scores = Callable[[np.random.Generator, int], Pair]


@dataclass(frozen=True)
class Design:
    """Questions are asked `sizes` times in turn. A repeat keeps its question's scores with chance `alike`."""

    scores: Scores
    a: float
    b: float
    sizes: Sequence[int] = (1,)
    alike: float = 1.0

    def repeated(self, sizes: Sequence[int], alike: float) -> "Design":
        return Design(self.scores, self.a, self.b, sizes, alike)

    def draw(self, random: np.random.Generator, items: int) -> tuple[Floats, Floats, list[int]]:
        groups = np.repeat(np.arange(items), np.resize(self.sizes, items))[:items]
        shared, own = (np.array(self.scores(random, items)) for _ in range(2))
        a, b = np.where(random.random(items) < self.alike, shared[:, groups], own)
        return a, b, groups.tolist()


def pass_or_fail(only_a: float, only_b: float, both: float = 0.5) -> Design:
    def scores(random: np.random.Generator, items: int) -> Pair:
        kind = np.searchsorted(np.cumsum([only_a, both, only_b]), random.random(items))
        return (kind <= 1).astype(float), ((kind == 1) | (kind == 2)).astype(float)

    return Design(scores, only_a + both, only_b + both)


def _graded(random: np.random.Generator, items: int) -> Pair:
    ease = random.beta(4, 2, items)
    return (ease + random.beta(5, 2, items)) / 2, (ease + random.beta(2, 1, items)) / 2


def _skewed(random: np.random.Generator, items: int) -> Pair:
    return random.beta(8, 0.3, items), random.beta(4, 0.1, items)


def _collapsing(random: np.random.Generator, items: int) -> Pair:
    """A is a little better as a rule, but scores nothing on one item in a hundred."""
    b = random.uniform(0.7, 0.9, items)
    return (b + random.uniform(-0.02, 0.04, items)) * (random.random(items) >= 0.01), b


def _components(random: np.random.Generator, items: int) -> Pair:
    chance, weights = random.random((items, 3)), np.array([0.5, 0.3, 0.2])
    return (chance < [0.70, 0.80, 0.91]) @ weights, (chance < [0.72, 0.78, 0.99]) @ weights


COMMON, RARE = pass_or_fail(0.15, 0.10), pass_or_fail(0.02, 0.005)
GRADED = Design(_graded, (2 / 3 + 5 / 7) / 2, 2 / 3)
DESIGNS = {
    "Pass or fail, 25% differ": COMMON,
    "Pass or fail, 45% differ": pass_or_fail(0.35, 0.10, 0.3),
    "Pass or fail, 10% differ, no gap": pass_or_fail(0.05, 0.05),
    "Pass or fail, 2.5% differ": RARE,
    "Pass or fail, 0.7% differ, all one way": pass_or_fail(0.007, 0, 0.99),
    "100 questions × 3, 25% differ": COMMON.repeated([3], 0.8),
    "30 questions × 10, 25% differ": COMMON.repeated([10], 0.8),
    "10 questions × 30, 25% differ": COMMON.repeated([30], 0.8),
    "60 questions × 5, 2.5% differ": RARE.repeated([5], 0.9),
    "Groups of 1 to 20, 25% differ": COMMON.repeated([1, 1, 2, 2, 4, 20], 0.8),
    "One group of 100 among single items": COMMON.repeated([100] + [1] * 200, 0.9),
    "Weighted components": Design(_components, 0.772, 0.792),
    "Continuous": GRADED,
    "Continuous, skewed": Design(_skewed, 8 / 8.3, 4 / 4.1),
    "Continuous, 60 questions × 5": GRADED.repeated([5], 0.8),
    "Continuous, groups of 1 to 20": GRADED.repeated([1, 1, 2, 2, 4, 20], 0.8),
    "Continuous and close, but A scores 0 on 1%": Design(_collapsing, 0.81 * 0.99, 0.8),
}
