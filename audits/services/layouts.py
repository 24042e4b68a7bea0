"""Refusing to share a queue between runs whose items auditors could tell apart at a glance."""

from audits.errors import Refused
from audits.models import Run
from audits.services.instructions import has_queries


def check_alike(a: Run, b: Run) -> None:
    ours, theirs = _parts(a), _parts(b)
    for part in ours:
        if ours[part] != theirs[part]:
            has, lacks = (a, b) if ours[part] else (b, a)
            raise Refused(
                f"{has} has {part} and {lacks} has none, so auditors could tell their items apart. "
                "Import both in the same way, or audit each by itself."
            )


def _parts(run: Run) -> dict[str, bool]:
    return {
        "row sets": run.items_with_rows > 0,
        "queries on databases": has_queries(run),
        "inputs": run.items.exclude(input="").exists(),
        "references": run.items.exclude(reference="").exists(),
    }
