"""How often the paired intervals hold the truth, and whether the items said to separate two runs do. Seeded."""

import argparse
from statistics import fmean, median

import numpy as np

import stats
from benchmarks.gap_designs import COMMON, DESIGNS, GRADED, RARE, Design, pass_or_fail

ITEMS = 300
POWER_DESIGNS = {
    "Pass or fail, 25% differ": COMMON,
    "Pass or fail, 2.5% differ": RARE,
    "Pass or fail, 0.7% differ, all one way": pass_or_fail(0.007, 0),
    "Questions × 3, 25% differ": COMMON.repeated([3], 0.8),
    "Continuous": GRADED,
}


def simulate(design: Design, items: int, replays: int, resamples: int = 5000) -> list[stats.PairedGap]:
    random = np.random.default_rng(items)
    return [
        stats.paired_gap(*design.draw(random, items), seed=str(n), resamples=resamples)
        for n in range(replays)
    ]


def holding(intervals: list[stats.Interval], truth: float) -> float:
    return fmean(interval.low <= truth <= interval.high for interval in intervals)


def power(design: Design, replays: int, resamples: int = 5000) -> tuple[int, float]:
    """The median advice from pilots of 300 items, and how often that many items then exclude zero."""
    pilots = simulate(design, ITEMS, 51, resamples)
    advised = int(median(stats.items_to_separate(one, ITEMS, design.a - design.b) or 0 for one in pilots))
    return advised, 1 - holding([one.gap for one in simulate(design, advised, replays, resamples)], 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replays", type=int, default=1000)
    replays = parser.parse_args().replays
    print("| Design | Gap covered | Width, points | `widened` | A covered | B covered |\n|---|" + "--:|" * 5)
    for name, design in DESIGNS.items():
        found = simulate(design, ITEMS, replays)
        cells = (
            f"{holding([one.gap for one in found], design.a - design.b):.1%}",
            f"{fmean(one.gap.high - one.gap.low for one in found) * 100:.1f}",
            f"{fmean(one.widened for one in found):.0%}",
            f"{holding([one.a for one in found], design.a):.1%}",
            f"{holding([one.b for one in found], design.b):.1%}",
        )
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    print("\n| Design | True gap, points | Items advised | Told apart |\n|---|--:|--:|--:|")
    for name, design in POWER_DESIGNS.items():
        advised, share = power(design, replays)
        print(f"| {name} | {(design.a - design.b) * 100:.1f} | {advised:,} | {share:.0%} |", flush=True)


if __name__ == "__main__":
    main()
