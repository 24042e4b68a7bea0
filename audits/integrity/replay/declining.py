"""Why an item's queries cannot be replayed at all."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from audits.integrity.case import Case
from audits.rowsets import Cell, read_statement
from audits.rowsets.tokens import tokenize
from audits.rowsets.volatility import volatility
from audits.rowsets.worker import Worker

_VIEWS = "SELECT name, sql FROM sqlite_master WHERE type = 'view' ORDER BY rowid"


def reason_in_the_text(case: Case) -> str:
    if not tokenize(case.reference):
        return "the item has no reference query to give the new answer"
    return _reason(read_statement(case.reference).volatile, read_statement(case.candidate).volatile)


def reason_in_a_view(case: Case, path: Path, worker: Worker) -> str:
    views = _volatile_views(worker.run(path, _VIEWS).rows)
    return _reason(_through(views, case.reference), _through(views, case.candidate))


def _reason(reference: str, candidate: str) -> str:
    role, source = ("reference", reference) if reference else ("candidate", candidate)
    return source and f"the {role} depends on {source}, so its answer can change by itself"


def _through(views: Mapping[str, str], sql: str) -> str:
    names = (token.name for token in tokenize(sql)) if views else ()
    return next((views[name] for name in names if name and name in views), "")


@lru_cache(maxsize=4)
def _volatile_views(views: Sequence[Sequence[Cell]]) -> dict[str, str]:
    """What each depends on, by name. A view usually comes after those that it uses."""
    found: dict[str, str] = {}
    for name, sql in views:
        if source := volatility(tokenize(str(sql))) or _through(found, str(sql)):
            found[str(name).lower()] = source
    return found
