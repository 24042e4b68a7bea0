"""Whether a query's text alone makes sure that it returns nothing."""

import operator
from collections.abc import Sequence

from audits.integrity.detectors.wording import words
from audits.rowsets import read_statement
from audits.rowsets.tokens import Token, split, tokenize

_COMPOUNDS = words("union intersect except")
_CLAUSES = words("from where group having order limit window offset")
_COMPARISONS = {
    "=": operator.eq,
    "==": operator.eq,
    "<>": operator.ne,
    "!=": operator.ne,
    "<": operator.lt,
    ">": operator.gt,
    "<=": operator.le,
    ">=": operator.ge,
}


def built_empty(sql: str) -> tuple[str, int] | None:
    """How, and where in the text. Only the top level counts, as a subquery may be empty for a reason."""
    tokens = tokenize(sql)
    top = [token for token in tokens if token.depth == 0]
    if read_statement(sql).limit == 0:
        return "it is limited to no rows", next((t.start for t in reversed(top) if t.text == "limit"), 0)
    if any(token.text in _COMPOUNDS for token in top):
        return None
    for name in ("where", "having"):
        terms = _clause(tokens, name)
        if not any(token.depth == 0 and token.text in ("or", "case", "between") for token in terms):
            for term in _conjuncts(terms):
                if _never(term):
                    return "its condition can never hold", term[0].start
    outputs = _clause(tokens, "select")
    if outputs and all(_is_null(output) for output in split(outputs, 0)):
        return "it selects only NULL", outputs[0].start
    return None


def _clause(tokens: list[Token], name: str) -> list[Token]:
    marks = [token.text if token.depth == 0 else "" for token in tokens]
    if name not in marks:
        return []
    start = marks.index(name) + 1
    return tokens[start : next((i for i in range(start, len(marks)) if marks[i] in _CLAUSES), len(marks))]


def _conjuncts(tokens: list[Token]) -> list[list[Token]]:
    terms: list[list[Token]] = [[]]
    for token in tokens:
        if token.depth == 0 and token.text == "and":
            terms.append([])
        elif token.text not in ("(", ")"):
            terms[-1].append(token)
    return terms


def _never(term: list[Token]) -> bool:
    texts = [token.text for token in term]
    if texts in (["0"], ["false"], ["null"], ["not", "true"], ["not", "1"]):
        return True
    if len(term) < 3 or not (holds := _COMPARISONS.get("".join(texts[1:-1]))):
        return False
    left, right = term[0], term[-1]
    if left.integer is not None and right.integer is not None:
        return not holds(left.integer, right.integer)
    return left.kind == right.kind == "string" and not holds(left.text.lower(), right.text.lower())


def _is_null(output: Sequence[Token]) -> bool:
    texts = [token.text for token in output]
    return texts[:1] == ["null"] and (len(texts) <= 2 or (len(texts) == 3 and texts[1] == "as"))
