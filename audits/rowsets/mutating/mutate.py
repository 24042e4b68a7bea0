"""Apply one change to a copy, under the limits on execution."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from audits.rowsets.mutating import edits
from audits.rowsets.mutating.change import Change, Kind
from audits.rowsets.mutating.editor import Editor
from audits.rowsets.mutating.schema import Table, quoted, read_tables
from audits.rowsets.mutating.witness import witness
from audits.rowsets.query import Limits, confine, failure
from audits.rowsets.values import RowSet

_EDITS: dict[Kind, Callable[[Editor, Sequence[Table], Change], None]] = {
    "grow": edits.grow,
    "rewrite": edits.rewrite,
    "thin": edits.thin,
    "shuffle": edits.shuffle,
    "witness": witness,
    "rename": edits.rename,
    "remove": edits.remove,
    "stretch": edits.stretch,
    "empty": edits.empty,
}


def mutate(copy: Path, change: Change, limits: Limits) -> RowSet:
    """Writes to `copy`, which is of no use after an error. Only for the worker process.

    The result counts the rows that were added, changed and removed in each table.
    """
    try:
        with closing(sqlite3.connect(copy, isolation_level=None)) as connection:
            confine(connection, limits)
            for setting in ("journal_mode = MEMORY", "synchronous = OFF", "foreign_keys = OFF"):
                connection.execute(f"PRAGMA {setting}")
            _limit_growth(connection, limits)
            connection.execute("BEGIN")
            result = _apply(connection, change, limits)
            connection.execute("COMMIT")
            return result
    except (sqlite3.Error, ValueError, OverflowError, MemoryError) as error:
        return failure(error, limits)


def _limit_growth(connection: sqlite3.Connection, limits: Limits) -> None:
    """A stored generated column could otherwise fill the disk."""
    pages, size = (connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size"))
    connection.execute(f"PRAGMA max_page_count = {2 * pages + limits.result_bytes // size:d}")


def _apply(connection: sqlite3.Connection, change: Change, limits: Limits) -> RowSet:
    # A trigger could undo an edit or break a key, and no query can tell that it is gone.
    for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
        connection.execute(f"DROP TRIGGER {quoted(str(name))}")
    tables = read_tables(connection)
    if not tables:
        return RowSet(error="it has no ordinary table to change")
    read = {table for table, _ in change.reads}
    before = _orphans_of_generated_keys(connection, tables)
    editor = Editor(connection, limits, f"{change.seed} {change.kind} {change.variant}")
    _EDITS[change.kind](editor, [table for table in tables if not read or table.name.lower() in read], change)
    if editor.fault and not editor.done:
        return RowSet(error=editor.fault)
    after = _orphans_of_generated_keys(connection, tables)
    if any(new > old for old, new in zip(before, after, strict=True)):
        return RowSet(error="the change would break a foreign key on a generated column")
    return RowSet(("verb", "table", "rows"), [(*what, count) for what, count in sorted(editor.done.items())])


def _orphans_of_generated_keys(connection: sqlite3.Connection, tables: Sequence[Table]) -> list[int]:
    """The editor cannot foresee what a generated column becomes, so these keys are counted instead."""
    counts = []
    for link in (link for table in tables for link in table.parents):
        child, parent = link.child, link.parent
        if child.generated.isdisjoint(link.columns) and (
            not parent or parent.generated.isdisjoint(link.keys)
        ):
            continue
        tests = [f"c.{quoted(column)} IS NOT NULL" for column in link.columns]
        if parent:
            tests.append(f"NOT EXISTS (SELECT 1 FROM {quoted(parent.name)} p WHERE {link.condition})")
        sql = f"SELECT count(*) FROM {quoted(child.name)} c WHERE {' AND '.join(tests)}"
        counts.append(connection.execute(sql).fetchone()[0])
    return counts
