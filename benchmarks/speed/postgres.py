"""Scratch PostgreSQL databases, in a cluster of their own unless DATABASE_URL names a server."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg

from benchmarks.cluster import scratch_cluster


@contextmanager
def cluster() -> Iterator[str]:
    """A server's URL. One that is started here has the default settings, so commits wait for the disk."""
    if url := os.environ.get("DATABASE_URL"):
        yield url
        return
    with scratch_cluster() as started:
        yield started.url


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
