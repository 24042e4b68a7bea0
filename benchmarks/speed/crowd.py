"""A team at work: auditors at a key press a second, open dashboards, and imports one after another."""

import random
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPException
from pathlib import Path
from statistics import median, quantiles

from benchmarks.speed.figures import WARM_UP, Figure, Setting
from benchmarks.speed.files import query_run, text_run
from benchmarks.speed.sites import HANDAUDIT, Site, site
from benchmarks.speed.web import Auditor, Lead

DASHBOARDS = 5
POLL_SECONDS = 3  # as the page does
IDLE_SAVES = 100
HEAD_START = 2  # seconds, for the first import to be writing


def measure(setting: Setting) -> Iterator[Figure]:
    idle_rounds = -(-(WARM_UP + IDLE_SAVES) // setting.auditors)
    sample = setting.auditors * (idle_rounds + setting.seconds + 2)
    file, fixtures = query_run(setting.folder, sample)
    imported = text_run(setting.folder, setting.medium)
    with site(setting.server) as here:
        here.job("plain_import", file, "--fixtures", fixtures)
        here.job("plan", sample, setting.auditors, DASHBOARDS)
        with here.serving() as app, ThreadPoolExecutor(setting.auditors + DASHBOARDS + 1) as pool:
            auditors = [Auditor(app.port, f"auditor{number}") for number in range(setting.auditors)]
            leads = [Lead(app.port, f"lead{number}") for number in range(DASHBOARDS)]
            idle = median([auditor.save() for _ in range(idle_rounds) for auditor in auditors][WARM_UP:])
            start, chance = time.perf_counter() + HEAD_START, random.Random(0)
            end = start + setting.seconds
            importing = pool.submit(_importing, here, imported, end)
            saving = [pool.submit(_every, 1, one.save, start, end, chance.random()) for one in auditors]
            polling = [
                pool.submit(_every, POLL_SECONDS, one.poll, start, end, chance.random()) for one in leads
            ]
            saves, polls = ([took for one in group for took in one.result()] for group in (saving, polling))
            errors = [*saves, *polls].count(None) + importing.result()
    times = [took for took in saves if took is not None]
    p95 = quantiles(times, n=20)[-1]
    yield Figure(
        f"Save and next, p95, with {setting.auditors} auditors, {DASHBOARDS} dashboards and an import",
        "The idle median",
        p95,
        idle,
        "ms",
        "10×, no error",
        p95 <= 10 * idle and not errors,
        f"{errors} errors, median {median(times):.0f} ms, slowest {max(times):.0f} ms",
    )


def _every(
    seconds: int, request: Callable[[], float], start: float, end: float, phase: float
) -> list[float | None]:
    """Milliseconds from when each request was due, so that a stall counts against all that it delays."""
    times: list[float | None] = []
    due = start + phase * seconds
    while due < end:
        time.sleep(max(due - time.perf_counter(), 0))
        try:
            request()
            times.append((time.perf_counter() - due) * 1000)
        except (RuntimeError, IndexError, OSError, HTTPException):
            times.append(None)
        due += seconds
    return times


def _importing(here: Site, file: Path, end: float) -> int:
    """Returns how many failed."""
    statuses: list[int] = []
    while time.perf_counter() < end:
        command = [*HANDAUDIT, "import", str(file), "--run", f"other/{len(statuses)}"]
        statuses.append(subprocess.call(command, env=here.environment, stdout=subprocess.DEVNULL))
    return sum(map(bool, statuses))
