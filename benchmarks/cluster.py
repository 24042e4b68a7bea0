"""A scratch PostgreSQL cluster with its default durability, which can be crashed."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def programs() -> Path | None:
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = shutil.which("initdb") or (debian[-1] if debian else None)
    return Path(found).resolve().parent if found else None


class Cluster:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.getuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"postgres://handaudit@127.0.0.1:{self._port}/postgres"
        self._run("initdb", "-U", "handaudit", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")

    def start(self) -> None:
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=on"
        self._run("pg_ctl", "-l", "log", "-w", "-t", "300", "-o", options, "start")

    def crash(self) -> None:
        """No checkpoint is written, so the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "-m", "immediate", "-w", "stop")

    def _run(self, program: str, *arguments: str) -> None:
        if (folder := programs()) is None:
            raise RuntimeError("PostgreSQL's initdb was not found.")
        command = [str(folder / program), "-D", "data", *arguments]
        subprocess.run(command, cwd=self._folder, user=self._user, check=True, stdout=subprocess.DEVNULL)


@contextmanager
def scratch_cluster() -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory(prefix="handaudit-pg-") as folder:
        cluster = Cluster(Path(folder))
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash()
