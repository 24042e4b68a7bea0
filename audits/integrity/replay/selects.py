"""The SELECTs and VALUES of a query that SQLite has already accepted, split into their clauses."""

from collections.abc import Sequence
from dataclasses import dataclass

from audits.rowsets.tokens import Token, split

Tokens = Sequence[Token]

_COMPOUNDS = frozenset({"union", "intersect", "except"})
_CLAUSES = frozenset({"from", "where", "group", "having", "order", "limit"})


@dataclass(frozen=True, slots=True)
class Select:
    depth: int
    outputs: list[Tokens]  # without their aliases
    clauses: dict[str, Tokens]  # by first word
    is_values: bool  # then each output is a row in brackets


def selects(tokens: Tokens) -> list[Select]:
    return [
        _select(tokens, index) for index, token in enumerate(tokens) if token.text in ("select", "values")
    ]


def closing_bracket(tokens: Tokens, start: int) -> int:
    depth = tokens[start].depth
    return next((n for n in range(start + 1, len(tokens)) if tokens[n].depth <= depth), len(tokens) - 1)


def _select(tokens: Tokens, start: int) -> Select:
    depth = tokens[start].depth
    head: list[Token] = []
    clauses: dict[str, Tokens] = {}
    part = head
    for index in range(start + 1, len(tokens)):
        token = tokens[index]
        if token.depth < depth or (token.depth == depth and token.text in _COMPOUNDS):
            break
        # IS DISTINCT FROM starts no clause.
        if token.depth == depth and token.text in _CLAUSES and tokens[index - 1].text != "distinct":
            clauses[token.text] = part = []
        else:
            part.append(token)
    if head and head[0].text in ("distinct", "all"):
        del head[0]
    outputs = [_unaliased(output) for output in split(head, depth)]
    return Select(depth, outputs, clauses, tokens[start].text == "values")


def _unaliased(output: Tokens) -> Tokens:
    if len(output) > 2 and output[-2].text == "as":
        return output[:-2]
    if len(output) > 1 and output[-1].name and output[-1].text not in ("end", "isnull", "notnull"):
        before = output[-2]
        if before.kind in ("number", "string") or before.text == ")":
            return output[:-1]
    return output
