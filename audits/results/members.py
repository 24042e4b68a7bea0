"""Which of a run's items fall in which stratum."""

import json
from collections.abc import Iterator
from itertools import repeat
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import Count, F, FilteredRelation, Max, Min, Q, QuerySet, Value
from django.db.models.functions import Coalesce

from audits.figures.design import ROWS, Design, PlannedStratum, strata_of
from audits.models import Audit, Item, RowClasses, Run, StrataBy
from audits.results.result import strata_of_audit

_LETTERS = {"same": "s", "different": "d", "undecided": "u", "": "-"}

# All that a draw needs of a member: its key, its id and its stratum.
Placed = tuple[int, str, int]


class Member(NamedTuple):
    pk: int
    source_id: str
    stratum: int  # its position
    verdict: str
    rows: str  # the row comparison as the strata saw it, or empty
    cause: str


def splits_by_rows(run: Run, design: Design) -> bool:
    return design.strata_by == StrataBy.AUTO and run.items_with_rows > 0


def count_classes(run: Run, design: Design) -> list[tuple[str, str, str, int]]:
    """What `strata_of` takes. Where strata split by rows, the caller has compared them all."""
    if run.cause_counts and not splits_by_rows(run, design):
        return [(verdict, "", cause, count) for verdict, cause, count in json.loads(run.cause_counts)]
    return list(_classed(run, design).values_list("verdict", "rows", "cause").annotate(Count("pk")))


def plan_strata(run: Run, design: Design) -> list[PlannedStratum]:
    return strata_of(count_classes(run, design), design)


def row_letters(run: Run, design: Design) -> str:
    """Each item's row comparison, for `RowClasses`. Empty where the strata do not split by it."""
    if not splits_by_rows(run, design):
        return ""
    rows = _classed(run, design).order_by("pk").values_list("rows", flat=True)
    return "".join(_LETTERS[result] for result in rows.iterator(5000))


def members_of(audit: Audit) -> Iterator[Member]:
    return members_in(audit.run, strata_of_audit(audit), _letters_of(audit))


def placed_of(audit: Audit) -> Iterator[Placed]:
    return placed_in(audit.run, strata_of_audit(audit), _letters_of(audit))


def placed_in(run: Run, strata: list[PlannedStratum], letters: str) -> Iterator[Placed]:
    """Every item of the run, in any order, which spares the database a sort."""
    if letters:
        return (member[:3] for member in members_in(run, strata, letters))
    home = _homes(strata)
    items = _as_stored(run).values_list("pk", "source_id", "verdict", "cause").iterator(5000)
    return ((pk, source_id, home[verdict, "", cause]) for pk, source_id, verdict, cause in items)


def members_in(run: Run, strata: list[PlannedStratum], letters: str) -> Iterator[Member]:
    """Every item of the run, in the order of import."""
    home = _homes(strata)
    results = {letter: result for result, letter in _LETTERS.items()}
    classes = (results[letter] for letter in letters) if letters else repeat("")
    items = run.items.order_by("pk").values_list("pk", "source_id", "verdict", "cause").iterator(5000)
    for (pk, source_id, verdict, cause), rows in zip(items, classes, strict=bool(letters)):
        yield Member(pk, source_id, home[verdict, rows, cause], verdict, rows, cause)


def _as_stored(run: Run) -> QuerySet[Item]:
    """SQLite would follow the index of ids, and hop about the table. Adding 0 keeps it off that index."""
    if connection.vendor != "sqlite":
        return run.items.all()
    ends = run.items.aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    return Item.objects.alias(of=F("run_id") + 0).filter(of=run.pk, pk__range=(ends["first"], ends["last"]))


def _homes(strata: list[PlannedStratum]) -> dict[tuple[str, str, str], int]:
    return {
        (stratum.verdict, rows, cause): position
        for position, stratum in enumerate(strata)
        for rows in (ROWS if stratum.rows is None else [stratum.rows])
        for cause in stratum.causes
    }


def _letters_of(audit: Audit) -> str:
    return RowClasses.objects.filter(audit=audit).values_list("letters", flat=True).first() or ""


def _classed(run: Run, design: Design) -> QuerySet[Any]:
    if not splits_by_rows(run, design):
        return run.items.annotate(rows=Value(""))
    compared = FilteredRelation("comparisons", condition=Q(comparisons__rules=design.rules.key()))
    return run.items.annotate(compared=compared, rows=Coalesce("compared__result", Value("")))
