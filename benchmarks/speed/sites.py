"""Scratch installations, and the processes that run in them."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed import postgres

HANDAUDIT = (sys.executable, "manage.py")
SERVE = (*HANDAUDIT, "serve", "--port", "0")
BARE_VIEW = (sys.executable, "-m", "benchmarks.bare_view")


@dataclass(frozen=True)
class Server:
    port: int
    pid: int


@dataclass(frozen=True)
class Site:
    environment: dict[str, str]

    def job(self, *arguments: object) -> dict[str, float]:
        """Run one of `jobs` in a new process."""
        command = [sys.executable, "-m", "benchmarks.speed.jobs", *map(str, arguments)]
        figures: dict[str, float] = json.loads(subprocess.check_output(command, env=self.environment))
        return figures

    @contextmanager
    def serving(self, command: tuple[str, ...] = SERVE) -> Iterator[Server]:
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=self.environment) as process:
            try:
                assert process.stdout is not None
                yield Server(int(re.findall(r":(\d+)/", process.stdout.readline())[0]), process.pid)
            finally:
                process.terminate()


@contextmanager
def site(server: str | None) -> Iterator[Site]:
    """On a new database of this PostgreSQL server, or else on SQLite."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("HANDAUDIT_", "DATABASE_URL"))
    }
    with (
        tempfile.TemporaryDirectory(prefix="handaudit-speed-") as home,
        postgres.database(server) if server else nullcontext() as url,
    ):
        yield Site(inherited | {"HANDAUDIT_HOME": home} | ({"DATABASE_URL": url} if url else {}))


def mebibytes(pid: int, field: str) -> float:
    """A line of Linux's account of a process's memory."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024
