"""Add rows that meet a query's conditions, for an answer that is empty or zero."""

from collections.abc import Sequence

from audits.rowsets.mutating.cells import KEY_REACH, another, blank
from audits.rowsets.mutating.change import Change
from audits.rowsets.mutating.conditions import Conditions, Place, read_conditions
from audits.rowsets.mutating.editor import Editor, Row
from audits.rowsets.mutating.rows import insert, update
from audits.rowsets.mutating.schema import Table
from audits.rowsets.values import Cell

_MOST_ROUNDS = 60


def witness(editor: Editor, tables: Sequence[Table], change: Change) -> None:
    """Variant 0 meets every condition, and the others those before an exclusion.

    Variant 2 also puts new values in the other columns, and 3 adds a row for each mention of a table.
    """
    conditions = read_conditions(change.sql, tables, whole=change.variant == 0, apart=change.variant == 3)
    like = {table: next(iter(editor.sample(table, 50)), {}) for table in conditions.tables}
    if change.variant == 2:
        for table, row in like.items():
            plain = [name for name in row if (table.name.lower(), name.lower()) in change.reads]
            row |= {
                name: another(row[name], table.types.get(name, ""), editor.random, KEY_REACH)
                for name in plain
            }
    joined = _joined(conditions)
    shared: dict[int, Cell] = {}
    # A column compared with several values, as on two sides of an INTERSECT, takes a round for each.
    rounds = max(map(len, conditions.wanted.values()), default=1) * conditions.group
    for number in range(min(rounds, _MOST_ROUNDS)):
        values = {place: wanted[number % len(wanted)] for place, wanted in conditions.wanted.items()}
        for index, places in enumerate(joined):
            if index not in shared or any(_varies(place, conditions) for place in places):
                table, column = places[0]
                old = like[table].get(column, blank(table.types[column]))
                shared[index] = another(old, table.types[column], editor.random, KEY_REACH)
            value = next((values[place] for place in places if place in values), shared[index])
            values |= dict.fromkeys(places, value)
        for table in conditions.tables:
            given = {name: value for (owner, name), value in values.items() if owner is table}
            editor.attempt(_put, table, {n: given[n] for n in given if n not in table.generated}, like[table])


def _put(editor: Editor, table: Table, given: Row, like: Row) -> None:
    for unique in table.uniques:
        if given.keys() >= set(unique):
            for row in editor.find(table, {column: given[column] for column in unique}, 1):
                update(editor, table, row, given)
                return
    insert(editor, table, given, like)


def _joined(conditions: Conditions) -> list[list[Place]]:
    """The groups of columns that must be equal."""
    groups: list[list[Place]] = []
    for pair in conditions.joins:
        touching = [group for group in groups if pair[0] in group or pair[1] in group]
        merged = list(dict.fromkeys([*(place for group in touching for place in group), *pair]))
        groups = [*(group for group in groups if group not in touching), merged]
    return groups


def _varies(place: Place, conditions: Conditions) -> bool:
    """Whether it is the key of a table that needs another row in each round."""
    table, column = place
    several = any(owner is table and len(set(values)) > 1 for (owner, _), values in conditions.wanted.items())
    return several and (column,) in table.uniques
