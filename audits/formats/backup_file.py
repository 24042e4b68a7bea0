"""A backup's file: gzipped JSON Lines. A header, each table and then its rows, and last a hash of all that."""

import gzip
import hashlib
import json
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from itertools import chain, groupby
from typing import IO, Any

from pydantic import TypeAdapter

from audits.errors import BadFile

FORMAT = 1
_MAGIC = b'{"handaudit_backup":'
_LAST = b'{"sha256":'
_DAMAGED = "this backup is damaged: it was cut short or altered. Nothing was changed; use another copy."
_encode = json.JSONEncoder(separators=(",", ":")).encode

Rows = Iterable[list[Any]]


@dataclass(frozen=True)
class Header:
    release: str
    made_at: str
    migrations: list[str]
    holds: dict[str, int]


@dataclass(frozen=True)
class Table:
    table: str
    columns: list[str]
    last_key: int  # the highest ever given out, deleted rows included


def write_backup(file: IO[bytes], header: Header, tables: Iterable[tuple[Table, Rows]]) -> None:
    values = chain.from_iterable(chain([asdict(table)], rows) for table, rows in tables)
    digest = hashlib.sha256()
    # Higher levels take several times as long.
    with gzip.GzipFile("", "wb", 1, file, mtime=0) as packed:
        for value in chain([{"handaudit_backup": FORMAT} | asdict(header)], values):
            line = _line(value)
            digest.update(line)
            packed.write(line)
        packed.write(_line({"sha256": digest.hexdigest()}))


def looks_like_a_backup(file: IO[bytes]) -> bool:
    file.seek(0)
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as packed:
            return packed.read(len(_MAGIC)) == _MAGIC
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False


def check_backup(file: IO[bytes], name: str) -> Header:
    """Reads it to the end."""
    if not looks_like_a_backup(file):
        raise BadFile(
            name, None, "this is not a file as `handaudit backup` wrote it, or its start is damaged."
        )
    lines = _lines(file, name)
    first = _parsed(next(lines), dict, name)
    if first["handaudit_backup"] != FORMAT:
        raise BadFile(name, None, "this backup is in the format of a newer release. Upgrade handaudit first.")
    deque(lines, maxlen=0)
    header: Header = _checked(first, Header, name)
    return header


def read_tables(file: IO[bytes], name: str) -> Iterator[tuple[Table, Rows]]:
    """Each table's rows must be read before the next is asked for. It ends by checking the hash again."""
    lines = _lines(file, name)
    next(lines)
    heading = b""

    def heading_of(line: bytes) -> bytes:
        nonlocal heading
        if line.startswith(b"{"):
            heading = line
        return heading

    for first, group in groupby(lines, heading_of):
        rows = (_parsed(line, list, name) for line in group if not line.startswith(b"{"))
        yield _checked(_parsed(first, dict, name), Table, name), rows


def _line(value: object) -> bytes:
    return _encode(value).encode() + b"\n"


def _lines(file: IO[bytes], name: str) -> Iterator[bytes]:
    file.seek(0)
    digest = hashlib.sha256()
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as packed:
            for line in packed:
                if line.startswith(_LAST):
                    if line == _line({"sha256": digest.hexdigest()}) and not packed.read(1):
                        return
                    break
                digest.update(line)
                yield line
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadFile(name, None, _DAMAGED) from error
    raise BadFile(name, None, _DAMAGED)


def _parsed(line: bytes, kind: type, name: str) -> Any:
    try:
        value = json.loads(line)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise BadFile(name, None, _DAMAGED)
    return value


def _checked(value: object, kind: type, name: str) -> Any:
    try:
        return TypeAdapter(kind).validate_python(value)
    except ValueError as error:
        raise BadFile(name, None, _DAMAGED) from error
