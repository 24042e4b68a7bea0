"""Insert, update and delete rows so that no foreign key is left without its parent.

SQLite holds the other constraints. Its own foreign key actions stay off, because they refuse every write to a
table whose declared parent key is not unique, and benchmarks have many.
"""

from collections import deque
from collections.abc import Sequence

from audits.rowsets.mutating.cells import KEY_REACH, another, blank
from audits.rowsets.mutating.editor import Editor, GiveUp, Row, equal, listed, mark
from audits.rowsets.mutating.schema import Link, Table, quoted

_DEEPEST = 20  # new parents of new parents
_MOST_REMOVED = 2_000  # with one row


def insert(editor: Editor, table: Table, given: Row, like: Row | None = None, depth: int = 0) -> None:
    """A row with the given values, and otherwise like another, with new keys."""
    if depth > _DEEPEST:
        raise GiveUp
    like = like or next(iter(editor.find(table, {}, 1)), None)
    row = {column: like[column] if like else blank(table.types[column]) for column in table.writable}
    row |= {column: None for link in table.parents if not link.parent for column in link.columns}
    row |= given
    for unique in table.uniques:
        free = [column for column in unique if column in row and column not in given]
        key = {column: row[column] for column in unique if column in row}
        if free and (None in key.values() or editor.find(table, key, 1)):
            column = min(free, key=table.referring.__contains__)
            row[column] = another(row[column], table.types[column], editor.random, KEY_REACH)
    names, marks = ", ".join(map(quoted, row)), ", ".join(map(mark, row.values()))
    cursor = editor.run(f"INSERT OR ABORT INTO {quoted(table.name)} ({names}) VALUES ({marks})", row)
    identity = {column: row.get(column, cursor.lastrowid) for column in table.identity}
    editor.pending.append(("added", table.name))
    _give_parents(editor, table, identity, table.parents, depth)


def update(editor: Editor, table: Table, row: Row, values: Row) -> None:
    """Columns that other rows refer to, and the primary key, stay as they are."""
    fixed = table.referenced | table.generated | set(table.primary)
    values = {name: value for name, value in values.items() if name not in fixed and value != row[name]}
    if not values:
        return
    identity = _identity(table, row)
    statement = f"UPDATE OR ABORT {quoted(table.name)} SET {equal(values, ', ')}"
    if editor.run(f"{statement} WHERE {equal(identity, ' AND ')}", values, identity).rowcount:
        editor.pending.append(("changed", table.name))
        links = [link for link in table.parents if not values.keys().isdisjoint(link.columns)]
        _give_parents(editor, table, identity, links, 0)


def delete(editor: Editor, table: Table, row: Row) -> None:
    """With every row that refers to it, and so on."""
    doomed = deque([(table, _identity(table, row))])
    while doomed:
        if len(doomed) + len(editor.pending) > _MOST_REMOVED or editor.overspent:
            raise GiveUp
        table, identity = doomed.popleft()
        for link in table.children:
            pair = f"{quoted(table.name)} p JOIN {quoted(link.child.name)} c ON {link.condition}"
            source = f"{pair} WHERE {equal(identity, ' AND ', 'p.')} LIMIT {_MOST_REMOVED + 1}"
            names = link.child.identity
            found = editor.run(f"SELECT {listed(names)} FROM {source}", identity)
            doomed += [(link.child, dict(zip(names, child, strict=True))) for child in found]
        where = equal(identity, " AND ")
        if editor.run(f"DELETE FROM {quoted(table.name)} WHERE {where}", identity).rowcount:
            editor.pending.append(("removed", table.name))


def _give_parents(editor: Editor, table: Table, identity: Row, links: Sequence[Link], depth: int) -> None:
    for link in links:
        # Read back, because the column's affinity may have converted what was written.
        source = f"{quoted(table.name)} c WHERE {equal(identity, ' AND ')}"
        stored = editor.run(f"SELECT {listed(link.columns)} FROM {source}", identity).fetchone()
        if stored is not None and None in stored:
            continue
        if stored is None or link.parent is None:
            raise GiveUp
        key = dict(zip(link.keys, stored, strict=True))
        if not editor.find(link.parent, key, 1):
            insert(editor, link.parent, key, depth=depth + 1)


def _identity(table: Table, row: Row) -> Row:
    return {column: row[column] for column in table.identity}
