"""Times the plan page's preview over HTTP beside a bare Django view that writes one row.

Each keystroke is a value that the server has not seen, so no answer is simply remembered. Both servers run at once
on loopback, and their requests alternate. With DATABASE_URL set, it must name an empty scratch database.
"""

import argparse
import json
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from benchmarks.speed.sites import BARE_VIEW, HANDAUDIT, Site
from benchmarks.speed.web import PASSWORD, Browser, hidden_fields

RUNS = ((500, 3), (100_000, 3), (100_000, 3000))  # items and causes
TYPING: dict[str, Callable[[int], dict[str, str]]] = {
    "a size": lambda key: {"size": str(41 + 13 * key)},
    "each side": lambda key: {"failures": str(21 + 4 * key), "passes": "50"},
    "a width": lambda key: {"width": f"{4 + key / 2:g}"},
    "an error rate": lambda key: {"error_rate": f"{1.25 + key / 2:g}"},
}


def handaudit(*arguments: str) -> None:
    subprocess.run([*HANDAUDIT, *arguments], input=PASSWORD, text=True, check=True, stdout=subprocess.DEVNULL)


def import_run(folder: Path, items: int, causes: int) -> None:
    """68% pass. Every cause occurs, and the rest of the failures favour the first few, as real causes do."""
    failures = items * 32 // 100
    weights = [1 / rank for rank in range(1, causes + 1)]
    drawn = [*range(causes), *random.Random(0).choices(range(causes), weights, k=failures - causes)]
    with (folder / "run.jsonl").open("w") as file:
        for number in range(items):
            verdict = {"verdict": "fail", "cause": f"cause {drawn[number]}"} if number < failures else {}
            print(
                json.dumps({"id": number, "candidate": "An answer.", "verdict": "pass"} | verdict), file=file
            )
    handaudit("import", file.name, "--run", f"bench/{items}-{causes}")


def measure(app: Browser, bare: Browser, path: str, keys: int) -> None:
    start = time.perf_counter()
    page = app.fetch(path)
    print(f"  {'opening the page':22} {(time.perf_counter() - start) * 1000:6.1f} ms")
    form = hidden_fields(page) | {"size": "100", "strata": "auto", "allocation": "optimal"}
    for name, typed in TYPING.items():
        ours, baseline = [], []
        for key in range(keys):
            elapsed, preview = app.timed(path, form | typed(key))
            if "Reading time" not in preview or "this plan" not in preview:
                raise RuntimeError(f"The preview refused {typed(key)}.")
            ours.append(elapsed)
            baseline.append(bare.timed("/", form)[0])
        print(
            f"  typing {name:15} {median(ours):6.1f} ms   slowest {max(ours):6.1f} ms   "
            f"bare view {median(baseline):4.1f} ms   ratio of medians {median(ours) / median(baseline):4.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=30, help="keystrokes to time in each field")
    keys = parser.parse_args().keys
    if not 1 <= keys <= 90:
        parser.error("--keys must be from 1 to 90")
    print("PostgreSQL" if os.environ.get("DATABASE_URL") else "SQLite")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HANDAUDIT_HOME"] = scratch
        for items, causes in RUNS:
            import_run(Path(scratch), items, causes)
        handaudit("user", "add", "admin", "--suite", "bench", "--role", "admin", "--password-stdin")
        here = Site(dict(os.environ))
        with here.serving() as ours, here.serving(BARE_VIEW) as baseline:
            app, bare = Browser(ours.port), Browser(baseline.port)
            ids = sorted(set(map(int, re.findall(r"/runs/(\d+)/plan/", app.sign_in("admin")))))
            for (items, causes), run_id in zip(RUNS, ids, strict=True):
                print(f"{items:,} items, {causes:,} causes")
                measure(app, bare, f"/runs/{run_id}/plan/", keys)


if __name__ == "__main__":
    main()
