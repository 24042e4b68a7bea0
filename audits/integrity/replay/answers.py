"""How one result stands to another, by the row comparator's default rules."""

from dataclasses import replace

from audits.rowsets import FixtureRows, RowSet
from audits.rowsets.comparing import compare


def matches(sql: str, result: RowSet, right: RowSet) -> bool:
    """Whether `result` has the rows of `right`, which the reference `sql` gave."""
    return result.rows == right.rows or _compared(sql, result, replace(right, cut_tie=False)) == "same"


def moved(sql: str, old: RowSet, new: RowSet) -> bool:
    """Whether the old answer is surely wrong now. At a LIMIT that cuts a tie, it may still be right."""
    return _compared(sql, old, new) == "different"


def has_new_values(result: RowSet, old: RowSet) -> bool:
    known = {cell for row in old.rows for cell in row} | {None}
    return any(cell not in known for row in result.rows for cell in row)


def _compared(sql: str, candidate: RowSet, reference: RowSet) -> str:
    comparison = compare(sql, [FixtureRows("", candidate, reference)])
    return comparison.result if comparison else ""
