"""Times 5,000 resamples of a paired gap beside scipy.stats.bootstrap, in processor time.

Each case has a fresh process, so that its peak memory is its own, interpreter and input included.
"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np

import stats
from benchmarks.gap_designs import COMMON, GRADED
from stats.units import Floats


def scipy_gap(a: Floats, b: Floats) -> stats.Interval:
    """On the differences, which is quicker for scipy than `paired=True` and is the same bootstrap."""
    # Imported here to keep it out of the other cases' memory.
    from scipy.stats import bootstrap

    found = bootstrap((a - b,), np.mean, n_resamples=5000, batch=20, method="percentile", random_state=0)
    return stats.Interval(float(np.mean(a - b)), *map(float, found.confidence_interval))


def measure(items: int, continuous: bool, peer: bool) -> tuple[float, float, stats.Interval]:
    a, b = (GRADED if continuous else COMMON).scores(np.random.default_rng(0), items)
    method = scipy_gap if peer else lambda a, b: stats.paired_gap(a, b).gap
    method(a[:50], b[:50])  # so that no import is timed
    start = time.process_time()
    gap = method(a, b)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), gap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000)
    parser.add_argument("--no-scipy", action="store_true")
    options = parser.parse_args()
    cases = {"Pass or fail": (False, False), "Continuous": (True, False)}
    if not options.no_scipy:
        cases["Pass or fail, scipy"] = (False, True)
    print(f"| {options.items:,} items | Seconds | Peak MiB | Interval, points |\n|---|--:|--:|--:|")
    times = []
    for name, case in cases.items():
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            seconds, peak, gap = pool.submit(measure, options.items, *case).result()
        times.append(seconds)
        print(
            f"| {name} | {seconds:.3f} | {peak:.0f} | {gap.low * 100:.2f} to {gap.high * 100:.2f} |",
            flush=True,
        )
    if not options.no_scipy:
        print(f"Pass or fail takes {times[0] / times[2]:.3f} of scipy's time. The aim is 0.1, in 300 MiB.")


if __name__ == "__main__":
    main()
