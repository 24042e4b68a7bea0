"""Two ways to write the answer into a WHERE clause."""

from collections.abc import Collection

from audits.integrity.replay.selects import Select, Tokens
from audits.rowsets import Cell
from audits.rowsets.literals import literal
from audits.rowsets.tokens import Token

_LISTING = frozenset({"=", "in", "or", "and", "(", ")", ",", "values"})


def admits_no_row(select: Select) -> Token | None:
    """The token at which a LIMIT 0, or a condition such as 1 = 0, starts."""
    limit = select.clauses.get("limit", ())
    if [token.text for token in limit] == ["0"]:
        return limit[0]
    where = select.clauses.get("where", ())
    if any(token.text in ("or", "between", "case") for token in where):
        return None
    ends = [n for n, token in enumerate(where) if token.text == "and" and token.depth == select.depth]
    terms = (where[start + 1 : end] for start, end in zip([-1, *ends], [*ends, len(where)], strict=True))
    return next((term[0] for term in terms if _is_false(term)), None)


def lists_its_answer(sql: str, select: Select, columns: Collection[str], values: set[Cell]) -> Token | None:
    """The first value in SELECT a FROM t WHERE a IN (...), if the list is the answer and the only condition."""
    outputs = {_column(output) for output in select.outputs}
    source, where = select.clauses.get("from", ()), _unqualified(select.clauses.get("where", ()))
    if not values or outputs != set(columns) or any(token.text in ("join", ",", "(") for token in source):
        return None
    listed = [token for token in where if token.text not in _LISTING and token.name not in outputs]
    if "having" in select.clauses or not outputs <= {token.name for token in where}:
        return None
    return listed[0] if {literal(sql, token) for token in listed} == values else None


def _is_false(term: Tokens) -> bool:
    if len(term) == 1:
        return term[0].text in ("0", "false", "null")
    if len(term) < 3 or (left := term[0].integer) is None or (right := term[-1].integer) is None:
        return False
    operator = "".join(token.text for token in term[1:-1])
    return operator in (("<>", "!=") if left == right else ("=", "=="))


def _column(output: Tokens) -> str | None:
    plain = _unqualified(output)
    return plain[0].name if len(plain) == 1 else None


def _unqualified(tokens: Tokens) -> list[Token]:
    following = [*(token.text for token in tokens[1:]), ""]
    return [token for token, after in zip(tokens, following, strict=False) if "." not in (token.text, after)]
