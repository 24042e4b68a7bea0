"""Why an item's queries cannot be replayed at all."""

import re
from collections.abc import Sequence
from functools import lru_cache

from audits.integrity.case import Case
from audits.rowsets import Database, read_statement
from audits.rowsets.tokens import tokenize
from audits.rowsets.volatility import volatility

_STATEMENT_START = re.compile(r"(?<=;)\n\n(?=CREATE )")


def reason_not_to(case: Case, databases: Sequence[Database]) -> str:
    if not tokenize(case.reference):
        return "the item has no reference query to give the new answer"
    for role, sql in (("reference", case.reference), ("candidate", case.candidate)):
        views = filter(None, (_volatile_views(database.schema) for database in databases))
        hidden = (found[token.name] for found in views for token in tokenize(sql) if token.name in found)
        if source := read_statement(sql).volatile or next(hidden, ""):
            return f"the {role} depends on {source}, so its answer can change by itself"
    return ""


@lru_cache(maxsize=16)
def _volatile_views(schema: str) -> dict[str | None, str]:
    """What each depends on, by name. The schema has them in the order in which they were made."""
    found: dict[str | None, str] = {}
    for statement in _STATEMENT_START.split(schema):
        tokens = tokenize(statement) if statement.startswith("CREATE VIEW") else []
        inherited = (found[token.name] for token in tokens if token.name in found)
        if source := volatility(tokens) or next(inherited, ""):
            found[tokens[2].name or tokens[2].text.strip("'").lower()] = source
    return found
