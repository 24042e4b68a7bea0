"""The tables that can be changed, and the keys between them."""

import sqlite3
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

_ROWID_NAMES = ("rowid", "_rowid_", "oid")
# Full-text search and R-trees keep their content in ordinary tables, which only they may write.
_SHADOWS = (
    "config",
    "content",
    "data",
    "docsize",
    "idx",
    "node",
    "parent",
    "rowid",
    "segdir",
    "segments",
    "stat",
)


@dataclass(eq=False, slots=True)
class Table:
    name: str
    types: dict[str, str]  # each column's declared type
    generated: frozenset[str]
    primary: tuple[str, ...]
    identity: tuple[str, ...]  # the columns that pick out one row
    uniques: list[tuple[str, ...]]
    parents: list["Link"] = field(default_factory=list)
    children: list["Link"] = field(default_factory=list)

    @property
    def writable(self) -> list[str]:
        return [column for column in self.types if column not in self.generated]

    @property
    def referenced(self) -> set[str]:
        return {column for link in self.children for column in link.keys}

    @property
    def referring(self) -> set[str]:
        return {column for link in self.parents for column in link.columns}

    def column(self, name: str) -> str | None:
        """Its own spelling of a name in any case."""
        if name in self.types:
            return name
        return next((column for column in self.types if column.lower() == name.lower()), None)


@dataclass(frozen=True, eq=False, slots=True)
class Link:
    """A foreign key. `parent` is None if it names a table or columns that are not there."""

    child: Table
    columns: tuple[str, ...]
    parent: Table | None
    keys: tuple[str, ...]

    @property
    def condition(self) -> str:
        """Matches `p` with `c` as SQLite does: by the parent's collation and, with the plus, its affinity."""
        assert self.parent
        return " AND ".join(
            f"p.{quoted(key)} = {'+' * (self.parent.types[key] != self.child.types[column])}c.{quoted(column)}"
            for key, column in zip(self.keys, self.columns, strict=True)
        )


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def read_tables(connection: sqlite3.Connection) -> list[Table]:
    listed = connection.execute("SELECT name, rootpage FROM sqlite_master WHERE type = 'table' ORDER BY name")
    pages = {_text(name): page for name, page in listed.fetchall()}
    shadows = {f"{name}_{suffix}" for name, page in pages.items() if not page for suffix in _SHADOWS}
    tables = [
        _table(connection, name)
        for name, page in pages.items()
        if page and name not in shadows and not name.lower().startswith("sqlite_")
    ]
    by_name = {_folded(table.name): table for table in tables}
    for table in tables:
        for _, group in groupby(_pragma(connection, "foreign_key_list", table.name), key=lambda row: row[0]):
            rows = list(group)
            link = _link(table, by_name.get(_folded(_text(rows[0][2]))), rows)
            table.parents.append(link)
            if link.parent:
                link.parent.children.append(link)
    return tables


def _table(connection: sqlite3.Connection, name: str) -> Table:
    columns = _pragma(connection, "table_xinfo", name)
    types = {_text(row[1]): _text(row[2]).lower() for row in columns}
    primary = tuple(row[1] for row in sorted(columns, key=lambda row: row[5]) if row[5])
    uniques, has_rowid = [primary] if primary else [], True
    for _, index, unique, origin, _ in _pragma(connection, "index_list", name):
        parts = _pragma(connection, "index_xinfo", _text(index))
        if origin == "pk":
            has_rowid = any(part[1] == -1 for part in parts)
        elif unique and (named := tuple(part[2] for part in parts if part[5] and part[2] is not None)):
            uniques.append(named)
    taken = {column.lower() for column in types}
    rowid = tuple(alias for alias in _ROWID_NAMES if has_rowid and alias not in taken)[:1]
    generated = frozenset(row[1] for row in columns if row[6])
    if not (rowid or primary):
        raise ValueError(f"the rows of {name} cannot be told apart")
    return Table(name, types, generated, primary, rowid or primary, uniques)


def _link(child: Table, parent: Table | None, rows: list[Any]) -> Link:
    columns = tuple(child.column(row[3]) or row[3] for row in rows)
    if parent is not None:
        named = parent.primary if rows[0][4] is None else [parent.column(_text(row[4])) for row in rows]
        keys = tuple(key for key in named if key is not None)
        if len(keys) == len(columns):
            return Link(child, columns, parent, keys)
    return Link(child, columns, None, ())


def _pragma(connection: sqlite3.Connection, pragma: str, name: str) -> list[Any]:
    return connection.execute(f"PRAGMA {pragma}({quoted(name)})").fetchall()


def _folded(name: str) -> bytes:
    return name.encode().lower()  # SQLite folds only ASCII.


def _text(name: object) -> str:
    if not isinstance(name, str):
        raise ValueError("a name in the schema is not UTF-8")
    return name
