"""An installation, seen from outside: its commands, its servers and its tables."""

import os
import re
import signal
import sqlite3
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any

import psycopg

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 180


class Site:
    def __init__(self, home: Path, url: str = "") -> None:
        self.home, self.url, self.log = home, url, home / "processes.log"
        self._connection: psycopg.Connection[Any] | None = None
        home.mkdir(exist_ok=True)
        ours = ("DATABASE_URL", "DJANGO_", "HANDAUDIT_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"HANDAUDIT_HOME": str(home), "DJANGO_SETTINGS_MODULE": "auditsite.settings"}
        self.env |= {"DATABASE_URL": url} if url else {}

    def python(self, *arguments: object) -> subprocess.Popen[str]:
        with self.log.open("a") as log:
            command = [sys.executable, *map(str, arguments)]
            return subprocess.Popen(
                command, cwd=ROOT, env=self.env, stdin=PIPE, stdout=PIPE, stderr=log, text=True
            )

    def start(self, *arguments: object) -> subprocess.Popen[str]:
        return self.python("manage.py", *arguments)

    def finish(self, process: subprocess.Popen[str]) -> str:
        output, _ = process.communicate()
        if process.returncode:
            raise RuntimeError(f"{process.args!r} failed:\n{self.log.read_text()[-3000:]}")
        return str(output)

    def port_of(self, server: subprocess.Popen[str]) -> int:
        """Waits until it listens."""
        for line in server.stdout or ():
            if found := re.search(r"127\.0\.0\.1:(\d+)/", line):
                return int(found[1])
            if line == "failed serve\n":
                break
        raise RuntimeError(f"The server did not start:\n{self.log.read_text()[-3000:]}")

    def rows(self, query: str) -> list[Any]:
        if self.url:
            self._connection = self._connection or psycopg.connect(self.url, autocommit=True)
            return self._connection.execute(query).fetchall()
        with closing(sqlite3.connect(self.home / "handaudit.sqlite3", timeout=60)) as database, database:
            return database.execute(query).fetchall()

    def disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def kill(process: subprocess.Popen[str]) -> None:
    if process.poll() is None:
        kill_by_id(process.pid)
    process.communicate()


def kill_by_id(pid: int) -> None:
    """SIGKILL it and its workers, which have sessions of their own."""
    os.kill(pid, signal.SIGSTOP)  # so that it starts no other meanwhile
    everyone = (int(path.name) for path in Path("/proc").glob("[0-9]*"))
    doomed = [*(other for other in everyone if _status(other)[1] == pid), pid]
    for one in doomed:
        with suppress(ProcessLookupError):
            os.kill(one, signal.SIGKILL)
    wait_until(lambda: all(_status(one)[0] == "Z" for one in doomed), "a process to die")


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"Gave up waiting for {what}.")
        time.sleep(0.02)


def _status(pid: int) -> tuple[str, int]:
    """Its state and its parent. One that has gone counts as a zombie."""
    try:
        state, parent, *_ = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (OSError, ValueError):
        return "Z", 0
    return state.decode(), int(parent)
