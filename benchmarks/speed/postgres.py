"""Scratch PostgreSQL databases, in a cluster of their own unless DATABASE_URL names a server."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psycopg


def programs() -> Path | None:
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = found[-1] if found else shutil.which("initdb")
    return Path(initdb).parent if initdb else None


@contextmanager
def cluster() -> Iterator[str]:
    """A server's URL. One that is started here has the default settings, so commits wait for the disk."""
    if url := os.environ.get("DATABASE_URL"):
        yield url
        return
    folder = programs()
    assert folder is not None
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.

    def run(program: str, *arguments: str) -> None:
        subprocess.run(
            [folder / program, *arguments], user=user, cwd="/", check=True, stdout=subprocess.DEVNULL
        )

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory(prefix="handaudit-speed-") as place:
        if user:
            shutil.chown(place, user)
        data = ("-D", f"{place}/data")
        run("initdb", *data, "-U", "handaudit", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", *data, "-l", f"{place}/log", "-w", "start", "-o", f"-h 127.0.0.1 -p {port} -k {place}")
        try:
            yield f"postgres://handaudit@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", *data, "-m", "immediate", "stop")


@contextmanager
def database(server: str) -> Iterator[str]:
    name = f"handaudit_speed_{secrets.token_hex(4)}"
    _execute(server, f"CREATE DATABASE {name}")
    try:
        yield urlsplit(server)._replace(path=f"/{name}").geturl()
    finally:
        _execute(server, f"DROP DATABASE {name} WITH (FORCE)")


def _execute(server: str, statement: str) -> None:
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(statement)
