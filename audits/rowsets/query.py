"""Run one query, as written, where it can only read."""

import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from audits.errors import Refused
from audits.rowsets.values import Cell, RawText, RowSet

_A_DAY = 86_400
_STEPS_BETWEEN_CLOCK_CHECKS = 2_000
_READING_ACTIONS = frozenset({sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE})
_UNSAFE_FUNCTIONS = frozenset({"load_extension", "fts3_tokenizer"})
# These only describe the database. Full-text search asks for data_version by itself.
_READING_PRAGMAS = frozenset(
    {
        "data_version",
        "foreign_key_list",
        "index_info",
        "index_list",
        "index_xinfo",
        "table_info",
        "table_list",
        "table_xinfo",
    }
)
_FAULTS_OF_THE_FILE = frozenset({sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB})

Authoriser = Callable[[int, str | None, str | None, str | None, str | None], int]


class Unreadable(Exception):
    """The database is at fault, so no query should be blamed."""


@dataclass(frozen=True, slots=True)
class Limits:
    """What one query may use. Past `rows` or `result_bytes` it is cut off; past the others it fails."""

    seconds: float = 5.0
    rows: int = 10_000
    result_bytes: int = 10_000_000
    cell_bytes: int = 10_000_000
    memory_bytes: int = 512_000_000

    def __post_init__(self) -> None:
        if not 0 < self.seconds <= _A_DAY:
            raise Refused(f"The time limit must be above 0 and at most {_A_DAY:,} seconds.")
        if self.rows < 1:
            raise Refused("The row limit must be at least 1.")
        if min(self.result_bytes, self.cell_bytes, self.memory_bytes) < 1:
            raise Refused("The limits on size and memory must be above 0.")


def connect(path: Path) -> sqlite3.Connection:
    # mode=ro alone leaves -wal and -shm files beside a WAL database, and fails in a read-only folder.
    return sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True, isolation_level=None)


def timed_out(limits: Limits) -> RowSet:
    return RowSet(error=f"stopped at the time limit of {limits.seconds:g} s", timed_out=True)


def trimmed(sql: str) -> str:
    # Python takes a second closing semicolon for a second statement.
    return sql.rstrip("; \t\r\n")


def run_query(path: Path, sql: str, limits: Limits, authorise: Authoriser | None = None) -> RowSet:
    """Only for the worker process: SQLite's memory limit binds the whole process and cannot be raised."""
    sql = trimmed(sql)
    if not sql:
        return RowSet(error="the query is empty")
    try:
        # A connection for each query, so that nothing carries over to the next.
        with closing(connect(path)) as connection:
            confine(connection, limits)
            connection.set_authorizer(authorise or only_reading)
            return fetch(connection.execute(sql), limits)
    except (sqlite3.Error, ValueError, MemoryError) as error:
        if getattr(error, "sqlite_errorcode", None) in _FAULTS_OF_THE_FILE:
            raise Unreadable(str(error)) from None
        return failure(error, limits)


def confine(connection: sqlite3.Connection, limits: Limits) -> None:
    """Hold everything on this connection to the limits on time and memory, from now."""
    connection.execute(f"PRAGMA hard_heap_limit = {limits.memory_bytes:d}")
    # Otherwise a runaway sort fills the disk instead of meeting the memory limit.
    connection.execute("PRAGMA temp_store = MEMORY")
    _open_virtual_tables(connection)
    if sys.version_info >= (3, 12):
        # Benchmarks write strings in double quotes, which some builds of SQLite refuse by default.
        connection.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, True)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limits.cell_bytes)
    connection.text_factory = _decode
    deadline = time.monotonic() + limits.seconds
    connection.set_progress_handler(lambda: time.monotonic() > deadline, _STEPS_BETWEEN_CLOCK_CHECKS)


def _open_virtual_tables(connection: sqlite3.Connection) -> None:
    """On first use they prepare writes that they never run, which the authoriser would refuse."""
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage = 0")
    for (name,) in tables.fetchall():
        with suppress(sqlite3.OperationalError):  # A missing module fails only the queries that need it.
            connection.execute("SELECT 1 FROM pragma_table_info(?)", (name,))


def only_reading(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    allowed = (
        action in _READING_ACTIONS
        or (action == sqlite3.SQLITE_FUNCTION and second not in _UNSAFE_FUNCTIONS)
        or (action == sqlite3.SQLITE_PRAGMA and (first or "").lower() in _READING_PRAGMAS)
        # Older versions ask this on behalf of json_each. SQLite itself refuses a real update of the table.
        or (action == sqlite3.SQLITE_UPDATE and first == "sqlite_master")
    )
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


def _decode(data: bytes) -> str | RawText:
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return RawText(data)
    # A run file may not hold NUL as text, and exported rows must import again.
    return RawText(data) if "\0" in text else text


def fetch(cursor: sqlite3.Cursor, limits: Limits) -> RowSet:
    if cursor.description is None:
        return RowSet(error="not a query: there is no statement that returns rows")
    columns = tuple(column[0] for column in cursor.description)
    rows: list[tuple[Cell, ...]] = []
    size = 0
    for row in cursor:
        size += sum(map(_size, row))
        if len(rows) == limits.rows or size > limits.result_bytes:
            return RowSet(columns, rows, truncated=True)
        rows.append(row)
    return RowSet(columns, rows)


def _size(cell: Cell) -> int:
    if isinstance(cell, str):
        return len(cell.encode()) or 1
    if isinstance(cell, bytes):
        return len(cell) or 1
    return len(cell.data) if isinstance(cell, RawText) else 8


def failure(error: Exception, limits: Limits) -> RowSet:
    if isinstance(error, MemoryError):
        return RowSet(error=f"stopped at the memory limit of {limits.memory_bytes:,} bytes")
    match getattr(error, "sqlite_errorcode", None):
        case sqlite3.SQLITE_INTERRUPT:
            return timed_out(limits)
        case sqlite3.SQLITE_AUTH:
            return RowSet(error="not authorized: the database is read-only, and a query may only read it")
        case sqlite3.SQLITE_TOOBIG:
            return RowSet(error=f"{error}: the limit for one value is {limits.cell_bytes:,} bytes")
    return RowSet(error=str(error))
