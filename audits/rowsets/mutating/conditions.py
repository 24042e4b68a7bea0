"""What a query asks of its rows, as far as its plain comparisons say. A wrong guess only wastes a mutation."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from audits.rowsets.literals import literal
from audits.rowsets.mutating.schema import Table
from audits.rowsets.tokens import Token, tokenize
from audits.rowsets.values import Cell

Place = tuple[Table, str]

_OPERATOR_PARTS = frozenset({"=", "<", ">", "!", "like", "glob", "between", "in", "is", "not"})


@dataclass(slots=True)
class Conditions:
    wanted: dict[Place, list[Cell]] = field(default_factory=dict)  # values that would meet a comparison
    joins: list[tuple[Place, Place]] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    group: int = 1  # how many rows a HAVING seems to ask for


def read_conditions(sql: str, tables: Sequence[Table], *, whole: bool, apart: bool) -> Conditions:
    """Unless `whole`, only up to the first EXCEPT, NOT IN or NOT EXISTS: rows that meet those are left out.

    `apart` makes each mention of a table a table of its own, as a join of a table with itself needs.
    """
    tokens = tokenize(sql)
    if not whole:
        ends = (n for n, token in enumerate(tokens[:-1]) if _excludes(token, tokens[n + 1]))
        tokens = tokens[: next(ends, len(tokens))]
    by_name = {table.name.lower(): table for table in tables}
    mentions = [(n, by_name[token.name]) for n, token in enumerate(tokens) if token.name in by_name]
    if apart:
        mentions = [(n, replace(table)) for n, table in mentions]
    found = Conditions(tables=list(dict.fromkeys(table for _, table in mentions)) or list(tables))
    places = [_place(tokens, index, mentions, found.tables) for index in range(len(tokens))]
    for index, place in enumerate(places):
        start = index + 1 + (index + 1 < len(tokens) and tokens[index + 1].text == ")")
        end = start
        while end < len(tokens) and tokens[end].text in _OPERATOR_PARTS:
            end += 1
        operator = "".join(token.text for token in tokens[start:end])
        while end < len(tokens) and tokens[end].text in ("(", "select", "distinct"):
            end += 1
        end += 2 * (end + 1 < len(tokens) and tokens[end + 1].text == ".")
        if not operator or end >= len(tokens):
            continue
        value, other = _value(sql, tokens, end), places[end]
        if place and other and operator in ("=", "==", "in"):
            found.joins.append((place, other))
        elif place and not other and value is not None:
            found.wanted.setdefault(place, []).append(_meeting(operator, value))
        elif tokens[index].text == "*" and isinstance(value, int):
            found.group = max(found.group, value + (operator == ">"))
    return found


def _excludes(token: Token, after: Token) -> bool:
    return token.text == "except" or (token.text == "not" and after.text in ("in", "exists"))


def _place(
    tokens: Sequence[Token], index: int, mentions: Sequence[tuple[int, Table]], tables: Sequence[Table]
) -> Place | None:
    name = tokens[index].name
    if not name or (index + 1 < len(tokens) and tokens[index + 1].text in (".", "(")):
        return None
    # Aliases are reused from one SELECT to the next, so the nearest mention is the likeliest.
    holders = [pair for pair in mentions if pair[1].column(name)]
    if index > 1 and tokens[index - 1].text == ".":
        alias = tokens[index - 2].name
        holders = [
            (n, table) for n, table in holders if alias in [t.name for t in tokens[n : n + 3]]
        ] or holders
    holders.sort(
        key=lambda pair: (tokens[pair[0]].depth != tokens[index].depth, pair[0] > index, abs(pair[0] - index))
    )
    for table in [*(table for _, table in holders), *tables]:
        if column := table.column(name):
            return table, column
    return None


def _value(sql: str, tokens: Sequence[Token], index: int) -> Cell:
    if tokens[index].text == "-" and index + 1 < len(tokens):
        value = literal(sql, tokens[index + 1])
        return -value if isinstance(value, int | float) else None
    return literal(sql, tokens[index])


def _meeting(operator: str, value: Cell) -> Cell:
    step = {">": 1, "<": -1, "!=": 1, "<>": 1}.get(operator, 0)
    if isinstance(value, int | float):
        return value + step
    if not isinstance(value, str):
        return value
    if operator in ("like", "glob"):
        return value.replace("%", "").replace("*", "")
    if value.isdecimal() and step and len(value) < 18:
        return str(int(value) + step)
    return {1: f"{value}z", -1: value[:-1], 0: value}[step]
