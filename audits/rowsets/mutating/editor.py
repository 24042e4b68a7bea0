"""A copy that is open for edits, each made whole or not at all, within a fixed effort."""

import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from random import Random
from typing import Any

from audits.rowsets.mutating.schema import Table, quoted
from audits.rowsets.query import Limits, fetch
from audits.rowsets.values import Cell, RawText

Row = dict[str, Cell]

_STEPS_PER_TICK = 1_000
# Effort is counted in the engine's steps, not in seconds, so that a copy never depends on the machine.
_EFFORT = 10_000_000
_STEPS_PER_STATEMENT = 200  # what Python adds
_FURTHEST = 5_000  # rows into a table, for a sample
_FAULTS_OF_A_ROW = frozenset(
    {sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG}
)


class GiveUp(Exception):
    """This edit cannot be made with valid keys."""


class Editor:
    def __init__(self, connection: sqlite3.Connection, limits: Limits, seed: str) -> None:
        self.random = Random(seed)
        self.done: Counter[tuple[str, str]] = Counter()  # rows, by verb and table
        self.fault = ""  # the last error that was no constraint
        self._connection, self._limits = connection, limits
        self.pending: list[tuple[str, str]] = []
        self._editing = False
        self._share = self._left = _EFFORT
        self._deadline = time.monotonic() + limits.seconds
        connection.set_progress_handler(self._tick, _STEPS_PER_TICK)

    @property
    def overspent(self) -> bool:
        """Whether the edit in hand has taken so long that it should be given up."""
        return self._left < -self._share

    def each(self, tables: Sequence[Table]) -> Iterator[Table]:
        """Gives each table its share of the effort."""
        for table in tables:
            self._share = self._left = _EFFORT // len(tables)
            yield table

    def sample(self, table: Table, most: int) -> list[Row]:
        """Up to `most` neighbouring rows, in random order."""
        start = f"SELECT 1 FROM {quoted(table.name)} NOT INDEXED LIMIT {_FURTHEST}"
        (count,) = self.run(f"SELECT count(*) FROM ({start})").fetchone()
        rows = self.find(table, {}, most, self.random.randint(0, max(0, count - most)))
        self.random.shuffle(rows)
        return rows

    def find(self, table: Table, values: Mapping[str, Cell], most: int, skip: int = 0) -> list[Row]:
        names = list(dict.fromkeys([*table.identity, *table.types]))
        source = f"{quoted(table.name)} c WHERE {equal(values, ' AND ') or 1} LIMIT {most} OFFSET {skip}"
        try:
            with closing(self.run(f"SELECT {listed(names)} FROM {source}", values)) as cursor:
                found = fetch(cursor, replace(self._limits, rows=most))
        except sqlite3.Error as error:
            if self._editing:
                raise
            self._note(error)  # One table with an unknown function or collation leaves the others.
            return []
        return [dict(zip(names, row, strict=True)) for row in found.rows]

    def attempt(self, edit: Callable[..., object], *arguments: Any) -> bool:
        """Make the whole edit, or none of it."""
        if self._left < 0:
            return False
        self.pending, self._editing = [], True
        self.run("SAVEPOINT edit")
        try:
            edit(self, *arguments)
        except (GiveUp, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error):
                self._note(error)
            self.run("ROLLBACK TO edit")
            self.pending = []
        self._editing = False
        self.run("RELEASE edit")
        self.done.update(self.pending)
        return bool(self.pending)

    def _note(self, error: sqlite3.Error) -> None:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code not in _FAULTS_OF_A_ROW:
            raise error
        if code == sqlite3.SQLITE_ERROR:
            self.fault = str(error)

    def run(self, sql: str, *values: Mapping[str, Cell]) -> sqlite3.Cursor:
        cells = [cell.data if isinstance(cell, RawText) else cell for one in values for cell in one.values()]
        self._left -= _STEPS_PER_STATEMENT * self._editing
        return self._connection.execute(sql, cells)

    def _tick(self) -> bool:
        self._left -= _STEPS_PER_TICK * self._editing
        return time.monotonic() > self._deadline


def listed(columns: Sequence[str]) -> str:
    return ", ".join(f"c.{quoted(column)}" for column in columns)


def mark(value: Cell) -> str:
    return "(CAST(? AS TEXT) || '')" if isinstance(value, RawText) else "?"


def equal(values: Mapping[str, Cell], joiner: str, prefix: str = "") -> str:
    return joiner.join(f"{prefix}{quoted(column)} = {mark(value)}" for column, value in values.items())
