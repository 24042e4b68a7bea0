"""The values that a query spells out."""

from audits.rowsets.tokens import Token


def literal(sql: str, token: Token) -> int | float | str | None:
    """Without a sign. A name in double quotes counts as text, as it does where no column has that name."""
    written = sql[token.start : token.end]
    if token.kind == "number":
        if token.integer is not None and token.integer < 2**62:
            return token.integer
        try:
            return float(written)
        except ValueError:
            return None
    if token.kind in ("string", "quoted") and written[0] in "'\"":
        return written[1:-1].replace(written[0] * 2, written[0])
    return None
