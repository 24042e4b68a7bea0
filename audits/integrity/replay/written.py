"""A query that spells out every row of its answer, whatever tables it reads for show."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from audits.integrity.replay.constants import folded, is_constant
from audits.integrity.replay.selects import Select, Tokens, closing_bracket
from audits.rowsets import Cell, RowSet
from audits.rowsets.literals import literal
from audits.rowsets.tokens import split

_FILLERS = frozenset({0, 1})  # as in EXISTS (SELECT 1 ...)


def written_rows(sql: str, parts: Sequence[Select], answer: RowSet) -> int | None:
    """Where the first is spelt. None if one is not, or if there are other constants to choose from."""
    wanted = {frozenset(map(_unsigned, row)) - {None} for row in answer.rows}
    values = frozenset[Cell]().union(*wanted)
    rows = [_spelt(sql, row) for part in parts for row in _rows(part)]
    if not values or any(row.keys() - values - _FILLERS for row in rows):
        return None
    if not wanted <= {frozenset(row.keys() & values) for row in rows} | {frozenset(row) for row in rows}:
        return None
    # Otherwise count(*) could equal a constant that it only filters by.
    if not any(
        all(_hands_on(sql, output) for row in _rows(part) for output in row)
        for part in parts
        if not part.depth
    ):
        return None
    return next(start for row in rows for value, start in row.items() if value in values)


def _rows(part: Select) -> Iterator[Sequence[Tokens]]:
    if part.is_values:
        yield from (list(split(row[1:-1], part.depth + 1)) for row in part.outputs)
    else:
        yield part.outputs


def _spelt(sql: str, row: Sequence[Tokens]) -> dict[Cell, int]:
    """The literals that are whole outputs, or whole branches of one, with their places."""
    found: dict[Cell, int] = {}
    for branch in (branch for output in row for branch in _branches(folded(output))):
        token = branch[-1]
        # Double quotes more often hold a column's name.
        alone = [one.text for one in branch[:-1]] in ([], ["-"]) and token.kind != "quoted"
        if alone and (value := literal(sql, token)) is not None:
            found.setdefault(value, token.start)
    return found


def _branches(output: Tokens) -> list[Tokens]:
    if len(output) > 2 and output[0].text == "iif" and closing_bracket(output, 1) == len(output) - 1:
        return [branch for branch in split(output[2:-1], output[1].depth + 1) if branch][1:]
    if not output or (output[0].text, output[-1].text) != ("case", "end"):
        return [output] if output else []
    marks = [n for n, token in enumerate(output) if token.text in ("when", "then", "else", "end")]
    pairs = pairwise(marks)
    return [output[a + 1 : b] for a, b in pairs if output[a].text in ("then", "else") and b > a + 1]


def _hands_on(sql: str, output: Tokens) -> bool:
    """A name, a star or a constant: nothing is counted or added up."""
    return is_constant(output, ()) or bool(_spelt(sql, [output]))


def _unsigned(cell: Cell) -> Cell:
    return abs(cell) if isinstance(cell, int | float) else cell
