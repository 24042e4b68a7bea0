"""Whether an expression gives one value whatever the data. Only known forms count: in doubt it does not."""

from collections.abc import Collection

from audits.integrity.replay.selects import Tokens, closing_bracket
from audits.rowsets.tokens import Token

# Of constants these give a constant, however many rows there are. count, sum and coalesce do not.
_FUNCTIONS = frozenset(
    {"abs", "avg", "cast", "char", "format", "length", "lower", "max", "min", "printf", "replace", "round"}
    | {"substr", "trim", "upper"}
)
# With these, whether a row exists can become a value.
_TESTS = frozenset(
    {"case", "exists", "filter", "from", "in", "is", "isnull", "not", "notnull", "over", "and", "or", "where"}
)
_ROWIDS = frozenset({"rowid", "oid", "_rowid_"})
_WORDS = frozenset({"null", "true", "false", "as", "select"})
_LONGEST = 2_000  # tokens that are worth folding


def is_constant(expression: Tokens, columns: Collection[str]) -> bool:
    """Given that any name which is not among the `columns` that the query reads stands for a constant."""
    tokens = folded(expression)
    texts = ["", *(token.text for token in tokens), ""]
    if texts[-2] == "*":
        return not columns
    for before, token, after in zip(texts, tokens, texts[2:], strict=False):
        # Both can be part of a column's name.
        if (before == "." and token.kind == "string") or (token.kind == "mark" and not token.text.isascii()):
            return False
        if token.name is None or before == "as" or after == ".":
            continue
        if after == "(" and token.text != "select":
            if token.name not in _FUNCTIONS:
                return False
        elif token.text in _TESTS or token.name in _ROWIDS or token.name in columns:
            return False
    return True


def has_names(expression: Tokens, *, quoted: bool = True) -> bool:
    """Whether it may take a value from elsewhere. What is in double quotes may only be text."""
    tokens = folded(expression)
    texts = ["", *(token.text for token in tokens), ""]
    return texts[-2] == "*" or any(
        token.name is not None and token.text not in _WORDS and before != "as" and after != "("
        for before, token, after in zip(texts, tokens, texts[2:], strict=False)
        if quoted or not token.text.startswith('"')
    )


def folded(expression: Tokens) -> list[Token]:
    """Without the terms that only look as if they count, such as 0 * sum(x)."""
    tokens = list(expression)
    if len(tokens) > _LONGEST:
        return tokens
    for start in reversed(range(len(tokens))):
        if found := _cancelled(tokens, start) or _one_choice(tokens, start):
            end, value = found
            tokens[start:end] = [value]
    return tokens


def _cancelled(tokens: Tokens, start: int) -> tuple[int, Token] | None:
    """0 * x, x * 0 or x - x."""
    before = tokens[start - 1] if start else None
    if before and (before.kind != "mark" or before.text in (".", "|", ")")):
        return None
    middle = _operand_end(tokens, start)
    end = _operand_end(tokens, middle + 1)
    if not start < middle < end - 1 or _text(tokens, end) in ("|", "over", "filter"):
        return None
    left, right = (
        [token.text for token in part] for part in (tokens[start:middle], tokens[middle + 1 : end])
    )
    if tokens[middle].text == "*":
        zero = any(side in (["0"], ["0.0"]) for side in (left, right))
    else:
        alone = (not before or before.text in "+(,") and _text(tokens, end) in ("", "+", "-", ")", ",")
        zero = tokens[middle].text == "-" and left == right and alone
    return (end, tokens[start]._replace(kind="mark", text="0")) if zero else None


def _one_choice(tokens: Tokens, start: int) -> tuple[int, Token] | None:
    """coalesce(6, x), or a CASE whose every branch is 6."""
    first = tokens[start]
    if first.text in ("coalesce", "ifnull") and [_text(tokens, start + n) for n in (1, 3)] == ["(", ","]:
        value = tokens[start + 2]
        return (closing_bracket(tokens, start + 1) + 1, value) if value.kind in ("number", "string") else None
    if first.text != "case":
        return None
    texts = [token.text for token in tokens[start:]]
    end = texts.index("end") if "end" in texts else 0
    if "case" in texts[1:end] or "else" not in texts[:end]:
        return None
    branches = [n + 1 for n in range(end - 1) if texts[n] in ("then", "else")]
    if len({texts[n] for n in branches}) != 1 or any(
        texts[n + 1] not in ("when", "else", "end") for n in branches
    ):
        return None
    return start + end + 1, tokens[start + branches[0]]


def _operand_end(tokens: Tokens, start: int) -> int:
    """Just past a number, a column, a call or a bracket; `start` if there is none."""
    if start >= len(tokens) or (tokens[start].kind == "mark" and tokens[start].text not in ("(", "0")):
        return start
    end = start + (tokens[start].text != "(")
    while _text(tokens, end) == ".":
        end += 2
    return closing_bracket(tokens, end) + 1 if _text(tokens, end) == "(" else end


def _text(tokens: Tokens, index: int) -> str:
    return tokens[index].text if index < len(tokens) else ""
