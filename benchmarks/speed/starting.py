"""From the command to the first page, and the memory held afterwards."""

import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.speed.figures import Figure, Setting
from benchmarks.speed.files import text_run
from benchmarks.speed.sites import SERVE, Site, mebibytes, site
from benchmarks.speed.web import Browser, Lead

EMPTY_SITE = (sys.executable, "-m", "benchmarks.speed.empty_site")
STARTS = 5
SETTLING_SECONDS = 3
ABOUT = 1.1


def measure(setting: Setting) -> Iterator[Figure]:
    with site(setting.server) as here:
        first = _start(here, SERVE)
        here.job("plain_import", text_run(setting.folder, setting.small))
        here.job("plan", setting.sample, 1, 1)
        starts = [(_start(here, SERVE), _start(here, EMPTY_SITE)) for _ in range(STARTS)]
        with here.serving() as app, here.serving(EMPTY_SITE) as empty:
            Browser(empty.port).fetch("/")
            Lead(app.port, "lead0").poll()
            time.sleep(SETTLING_SECONDS)
            held, least = _resident(app.pid), _resident(empty.pid)
    ours, baseline = map(median, zip(*starts, strict=True))
    against = "An empty Django site"
    yield Figure("Start to first page", against, ours, baseline, "s", "About 2 s", ours <= 2 * ABOUT)
    yield Figure("The first start, which creates the tables", against, first, baseline, "s")
    yield Figure("Idle memory", against, held, least, "MiB", "About 100 MiB", held <= 100 * ABOUT)


def _start(here: Site, command: tuple[str, ...]) -> float:
    start = time.perf_counter()
    with here.serving(command) as server:
        Browser(server.port).fetch("/")
        return time.perf_counter() - start


def _resident(pid: int) -> float:
    """With the processes that it started."""
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
    return mebibytes(pid, "VmRSS") + sum(_resident(int(child)) for child in children)
