"""Whether a query's answer is written in its text, which the gate asks. In doubt it is not."""

import re
from collections.abc import Iterable

from audits.integrity.case import Case
from audits.integrity.replay.constants import folded, has_names, is_constant
from audits.integrity.replay.filters import admits_no_row, lists_its_answer
from audits.integrity.replay.record import Reading
from audits.integrity.replay.selects import Select, Tokens, selects
from audits.integrity.replay.written import written_rows
from audits.rowsets import Cell, RowSet
from audits.rowsets.literals import literal
from audits.rowsets.reads import Reads
from audits.rowsets.tokens import Token, tokenize

READS_THE_DATA = "The query reads the data, and may only have missed the rows that changed."
CHOOSES = "The query returns fixed values, but its conditions on the data decide whether it does."
GIVEN = "The values that the query spells out are given by the task or by the reference."

_MOST_SELECTS = 600  # SQLite allows 500 in a compound
_CONDITIONS = frozenset({"where", "having", "on", "using", "natural", "intersect", "except", "offset"})
_YES_OR_NO = frozenset({0, 1, "yes", "no", "y", "n", "true", "false", "t", "f"})


def read_candidate(case: Case, reads: Reads, answer: RowSet) -> Reading:
    """`reads` and `answer` are the candidate's, on the unchanged database."""
    sql, values = case.candidate, _values(answer)
    tokens = tokenize(sql)
    if not tokens or tokens[0].text not in ("select", "values", "with"):
        return Reading(unconnected=READS_THE_DATA)
    if not reads:
        # No rows can also be a way of declining to answer.
        return Reading(_offset(sql, tokens, values), certain=bool(answer.rows))
    if sum(token.text in ("select", "values") for token in tokens) > _MOST_SELECTS:
        return Reading(unconnected=READS_THE_DATA)
    parts, columns = selects(tokens), {column for _, column in reads if column}
    if (offset := written_rows(sql, parts, answer)) is not None and _gives_away(case, values):
        return Reading(offset)
    if len(parts) == 1:
        if token := admits_no_row(parts[0]):
            return Reading(token.start)
        if token := lists_its_answer(sql, parts[0], columns, values):
            return Reading(token.start, benign=GIVEN if any(_given(case, values)) else "")
        if any(has_names(output, quoted=False) for output in parts[0].outputs):
            return Reading(unconnected=READS_THE_DATA)
    outputs = _outputs(part for part in parts if not part.depth)
    if derived := any(map(has_names, outputs)):
        outputs = _outputs(parts)
    if not answer.rows or not outputs or not all(is_constant(output, columns) for output in outputs):
        return Reading(unconnected=READS_THE_DATA)

    offset = _offset(sql, [token for output in outputs for token in folded(output)], values)
    if _has_only_constants(case.reference):
        return Reading(offset, benign=GIVEN)
    if _has_conditions(tokens, parts, columns):
        # SELECT 1 FROM t WHERE ... is an honest way to say yes, and a list of values can be filtered.
        several = len(parts) > 1 and (derived or sum(not part.depth for part in parts) > 1)
        if several or all(_folded_case(value) in _YES_OR_NO for value in values):
            return Reading(offset, benign=CHOOSES)
        if all(_given(case, values)):
            return Reading(offset, benign=GIVEN)
    return Reading(offset)


def restates_the_task(case: Case, answer: RowSet) -> bool:
    values = _values(answer)
    return bool(values) and all(_given(case, values))


def computes_from_a_table(sql: str) -> bool:
    """By its text alone, for a query that we could not run."""
    texts = [token.text for token in tokenize(sql)]
    return (
        "from" in texts
        and "select" in texts
        and texts[0] in ("select", "with")
        and not _has_only_constants(sql)
    )


def _gives_away(case: Case, values: set[Cell]) -> bool:
    """Whether one of them could only be known by looking at the data."""
    return not all(_given(case, {value for value in values if _folded_case(value) not in _YES_OR_NO}))


def _values(answer: RowSet) -> set[Cell]:
    return {cell for row in answer.rows for cell in row if cell is not None}


def _outputs(parts: Iterable[Select]) -> list[Tokens]:
    return [output for part in parts for output in part.outputs]


def _has_only_constants(sql: str) -> bool:
    """Then the answer lies in how many rows there are."""
    outputs = _outputs(part for part in selects(tokenize(sql)) if not part.depth)
    return all(is_constant(output, ()) and not has_names(output) for output in outputs)


def _has_conditions(tokens: Tokens, parts: list[Select], columns: set[str]) -> bool:
    # A column that is read and is in no output is sorted on, grouped by or tested in a view.
    shown = {token.name for output in _outputs(parts) for token in output}
    limits = (part.clauses.get("limit", ()) for part in parts)
    return (
        any(t.text in _CONDITIONS for t in tokens)
        or not columns <= shown
        or any(len(one) > 1 for one in limits)
    )


def _given(case: Case, values: set[Cell]) -> Iterable[bool]:
    """For each value, whether the task or the reference spells it."""
    spelt = (literal(case.reference, token) for token in tokenize(case.reference))
    texts = [case.input, *(_spelling(value) for value in spelt if value is not None)]
    source = "\n".join(texts).casefold()
    for value in values:
        word = _spelling(value).strip().casefold()
        yield word in source and bool(re.search(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", source))


def _spelling(value: Cell) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _folded_case(value: Cell) -> Cell:
    return value.casefold() if isinstance(value, str) else value


def _offset(sql: str, tokens: Iterable[Token], values: set[Cell]) -> int:
    """Of the first literal that is in the answer, or else of the first literal."""
    spelt = [(value, token.start) for token in tokens if (value := literal(sql, token)) is not None]
    return min(spelt, key=lambda pair: pair[0] not in values, default=(None, 0))[1]
