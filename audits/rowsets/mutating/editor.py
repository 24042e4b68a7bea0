"""Add, change and remove rows so that no foreign key is left without its parent.

SQLite holds the other constraints. Its own foreign key actions stay off, because they refuse every write to a
table whose declared parent key is not unique, and benchmarks have many.
"""

import sqlite3
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import Any

from audits.rowsets.mutating.cells import another, blank
from audits.rowsets.mutating.schema import Link, Table, quoted
from audits.rowsets.query import Limits, fetch
from audits.rowsets.values import Cell, RawText

Row = dict[str, Cell]

_STEPS_PER_TICK = 1_000
# Effort is counted in the engine's steps, not in seconds, so that a copy never depends on the machine.
_TICKS = 10_000
_DEEPEST = 20  # new parents of new parents
_MOST_REMOVED = 2_000  # with one row
_KEY_REACH = 9_999_999
_FAULTS_OF_A_ROW = frozenset(
    {sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG}
)


class _GiveUp(Exception):
    """This edit cannot be made with valid keys."""


class Editor:
    def __init__(self, connection: sqlite3.Connection, limits: Limits, seed: str) -> None:
        self.random = Random(seed)
        self.done: Counter[tuple[str, str]] = Counter()  # rows, by verb and table
        self.fault = ""  # the last error that was no constraint
        self._connection, self._limits = connection, limits
        self._pending: list[tuple[str, str]] = []
        self._ticks, self._allowed = 0, _TICKS
        self._deadline = time.monotonic() + limits.seconds
        connection.set_progress_handler(self._tick, _STEPS_PER_TICK)

    def each(self, tables: Sequence[Table]) -> Iterator[Table]:
        """Gives each table its share of the effort."""
        for table in tables:
            self._allowed = self._ticks + _TICKS // len(tables)
            yield table

    def sample(self, table: Table, most: int) -> list[Row]:
        """Up to `most` neighbouring rows, in random order."""
        (count,) = self._run(f"SELECT count(*) FROM {quoted(table.name)}").fetchone()
        rows = self.find(table, {}, most, self.random.randint(0, max(0, count - most)))
        self.random.shuffle(rows)
        return rows

    def find(self, table: Table, values: Mapping[str, Cell], most: int, skip: int = 0) -> list[Row]:
        where = _equal(values, " AND ") or "1"
        return self._rows(table, f"{quoted(table.name)} c WHERE {where} LIMIT {most} OFFSET {skip}", values)

    def attempt(self, edit: Callable[..., object], *arguments: Any) -> bool:
        """Make the whole edit, or none of it."""
        if self._ticks > self._allowed:
            return False
        self._pending = []
        self._run("SAVEPOINT edit")
        try:
            edit(*arguments)
        except (_GiveUp, sqlite3.Error) as error:
            if isinstance(error, sqlite3.Error):
                code = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if code not in _FAULTS_OF_A_ROW:
                    raise
                if code == sqlite3.SQLITE_ERROR:
                    self.fault = str(error)
            self._run("ROLLBACK TO edit")
            self._pending = []
        self._run("RELEASE edit")
        self.done.update(self._pending)
        return bool(self._pending)

    def add(self, table: Table, given: Row, like: Row | None = None, depth: int = 0) -> None:
        """A row with the given values, and otherwise like another, with new keys."""
        if depth > _DEEPEST:
            raise _GiveUp
        like = like or next(iter(self.find(table, {}, 1)), None)
        row = {column: like[column] if like else blank(table.types[column]) for column in table.writable}
        row |= {column: None for link in table.parents if not link.parent for column in link.columns}
        row |= given
        for unique in table.uniques:
            free = [column for column in unique if column in row and column not in given]
            key = {column: row[column] for column in unique if column in row}
            if free and (None in key.values() or self.find(table, key, 1)):
                column = min(free, key=table.referring.__contains__)
                row[column] = another(row[column], table.types[column], self.random, _KEY_REACH)
        names, marks = ", ".join(map(quoted, row)), ", ".join(map(_mark, row.values()))
        cursor = self._run(f"INSERT OR ABORT INTO {quoted(table.name)} ({names}) VALUES ({marks})", row)
        identity = {column: row.get(column, cursor.lastrowid) for column in table.identity}
        self._pending.append(("added", table.name))
        self._give_parents(table, identity, table.parents, depth)

    def change(self, table: Table, row: Row, values: Row) -> None:
        """Columns that other rows refer to, and the primary key, stay as they are."""
        fixed = table.referenced | table.generated | set(table.primary)
        values = {name: value for name, value in values.items() if name not in fixed and value != row[name]}
        if not values:
            return
        identity = _identity(table, row)
        statement = f"UPDATE OR ABORT {quoted(table.name)} SET {_equal(values, ', ')}"
        if self._run(f"{statement} WHERE {_equal(identity, ' AND ')}", values, identity).rowcount:
            self._pending.append(("changed", table.name))
            links = [link for link in table.parents if not values.keys().isdisjoint(link.columns)]
            self._give_parents(table, identity, links, 0)

    def remove(self, table: Table, row: Row) -> None:
        """With every row that refers to it, and so on."""
        doomed = deque([(table, _identity(table, row))])
        while doomed:
            if len(doomed) + len(self._pending) > _MOST_REMOVED or self._ticks > self._allowed + _TICKS:
                raise _GiveUp
            table, identity = doomed.popleft()
            for link in table.children:
                pair = f"{quoted(table.name)} p JOIN {quoted(link.child.name)} c ON {link.condition}"
                source = f"{pair} WHERE {_equal(identity, ' AND ', 'p.')} LIMIT {_MOST_REMOVED + 1}"
                names = link.child.identity
                found = self._run(f"SELECT {_listed(names)} FROM {source}", identity)
                doomed += [(link.child, dict(zip(names, child, strict=True))) for child in found]
            where = _equal(identity, " AND ")
            if self._run(f"DELETE FROM {quoted(table.name)} WHERE {where}", identity).rowcount:
                self._pending.append(("removed", table.name))

    def _give_parents(self, table: Table, identity: Row, links: Sequence[Link], depth: int) -> None:
        for link in links:
            # Read back, because the column's affinity may have converted what was written.
            source = f"{quoted(table.name)} c WHERE {_equal(identity, ' AND ')}"
            stored = self._run(f"SELECT {_listed(link.columns)} FROM {source}", identity).fetchone()
            if stored is not None and None in stored:
                continue
            if stored is None or link.parent is None:
                raise _GiveUp
            key = dict(zip(link.keys, stored, strict=True))
            if not self.find(link.parent, key, 1):
                self.add(link.parent, key, depth=depth + 1)

    def _rows(self, table: Table, source: str, values: Mapping[str, Cell]) -> list[Row]:
        names = list(dict.fromkeys([*table.identity, *table.types]))
        cursor = self._run(f"SELECT {_listed(names)} FROM {source}", values)
        found = fetch(cursor, replace(self._limits, rows=_MOST_REMOVED))
        cursor.close()
        return [dict(zip(names, row, strict=True)) for row in found.rows]

    def _run(self, sql: str, *values: Mapping[str, Cell]) -> sqlite3.Cursor:
        cells = [cell.data if isinstance(cell, RawText) else cell for one in values for cell in one.values()]
        return self._connection.execute(sql, cells)

    def _tick(self) -> bool:
        self._ticks += 1
        return time.monotonic() > self._deadline


def _identity(table: Table, row: Row) -> Row:
    return {column: row[column] for column in table.identity}


def _listed(columns: Sequence[str]) -> str:
    return ", ".join(f"c.{quoted(column)}" for column in columns)


def _mark(value: Cell) -> str:
    return "(CAST(? AS TEXT) || '')" if isinstance(value, RawText) else "?"


def _equal(values: Mapping[str, Cell], joiner: str, prefix: str = "") -> str:
    return joiner.join(f"{prefix}{quoted(column)} = {_mark(value)}" for column, value in values.items())
