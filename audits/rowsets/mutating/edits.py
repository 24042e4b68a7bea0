"""The kinds of mutation that need no reading of a query's conditions."""

from collections.abc import Sequence

from audits.rowsets.mutating.cells import another, extreme
from audits.rowsets.mutating.change import Change
from audits.rowsets.mutating.editor import Editor, Row
from audits.rowsets.mutating.rows import delete, insert, update
from audits.rowsets.mutating.schema import Table

_SAMPLE = 200  # rows of a table
_MOST_ADDED = 25
_MOST_STRETCHED = 3


def grow(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Repeat some rows under new keys."""
    for table in editor.each(tables):
        rows = editor.sample(table, _SAMPLE)
        for row in rows[: min(_MOST_ADDED, len(rows) // 2 + 1)] or [{}]:
            if not editor.attempt(insert, table, {}, row) and row:
                # A unique index on an expression does not say which column must differ.
                editor.attempt(insert, table, {}, row | _altered(editor, table, row, _plain(table, change)))


def rewrite(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Alter about half of the values that are no keys."""
    for table in editor.each(tables):
        columns = _plain(table, change)
        for row in editor.sample(table, _SAMPLE):
            chosen = [column for column in columns if editor.random.random() < 0.5]
            _alter(editor, table, row, chosen)


def thin(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Remove about a quarter of the rows."""
    for table in editor.each(tables):
        rows = editor.sample(table, _SAMPLE)
        for row in rows[: (len(rows) + 2) // 4]:
            editor.attempt(delete, table, row)


def shuffle(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Give rows each other's values, foreign keys among them."""
    for table in editor.each(tables):
        rows = editor.sample(table, _SAMPLE)
        unique = {column for columns in table.uniques for column in columns}
        columns = [column for column in _read(table, change) if column not in unique]
        for row in rows:
            values = {column: editor.random.choice(rows)[column] for column in columns}
            editor.attempt(update, table, row, values)


def rename(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Alter the answer's values where they stand."""
    for table in editor.each(tables):
        for column in _plain(table, change):
            for row in _holding(editor, table, column, change):
                _alter(editor, table, row, [column])


def remove(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Remove the rows that hold the answer's values."""
    for table in editor.each(tables):
        for column in _read(table, change):
            for row in _holding(editor, table, column, change):
                editor.attempt(delete, table, row)


def stretch(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Put a few rows at the bottom of each column's order, or in variant 1 at its top."""
    for table in editor.each(tables):
        for column in _plain(table, change):
            for row in editor.sample(table, _SAMPLE)[:_MOST_STRETCHED]:
                value = extreme(row[column], editor.random, high=change.variant == 1)
                editor.attempt(update, table, row, {column: value})


def empty(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Remove the rows of one table, which the variant picks."""
    for table in tables[change.variant : change.variant + 1]:
        for row in editor.sample(table, 10 * _SAMPLE):
            editor.attempt(delete, table, row)


def _alter(editor: Editor, table: Table, row: Row, columns: Sequence[str]) -> None:
    values = _altered(editor, table, row, columns)
    if not editor.attempt(update, table, row, values) and len(values) > 1:
        # One column's CHECK should not hold back the others.
        for column, value in values.items():
            editor.attempt(update, table, row, {column: value})


def _altered(editor: Editor, table: Table, row: Row, columns: Sequence[str]) -> Row:
    return {column: another(row[column], table.types[column], editor.random) for column in columns}


def _holding(editor: Editor, table: Table, column: str, change: Change) -> list[Row]:
    return [row for value in change.values for row in editor.find(table, {column: value}, _SAMPLE)]


def _read(table: Table, change: Change) -> list[str]:
    name = table.name.lower()
    return [column for column in table.writable if not change.reads or (name, column.lower()) in change.reads]


def _plain(table: Table, change: Change) -> list[str]:
    keys = table.referring | table.referenced | set(table.primary)
    return [column for column in _read(table, change) if column not in keys]
