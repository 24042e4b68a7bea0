"""The audits that a comparison asks for, of the last pair of runs in its ledger."""

from collections.abc import Sequence

from audits.errors import Refused
from audits.figures.design import Design
from audits.models import Audit, Comparison, User
from audits.results.drafts import draft_of
from audits.services.comparisons import Tell
from audits.services.gaps import comparison_result, require_draft
from audits.services.paired_audits import audits_pair, failures_reading
from audits.services.plans import Plan


def both_audited(
    comparison: Comparison,
    design: Design,
    auditors: Sequence[User],
    *,
    overlap: int | None = None,
    seed: str = "",
    by: User | None = None,
    tell: Tell | None = None,
) -> tuple[Audit, Audit]:
    require_draft(comparison)
    a, b = draft_of(comparison).pairs[-1]
    if not {str(a), str(b)}.isdisjoint(comparison_result(comparison)["dropped"]):
        raise Refused(
            "An audit estimates its whole run, and here some ids were dropped, so the two would give no corrected "
            "gap. Import runs that hold the same ids."
        )
    return audits_pair(a, b, Plan(comparison.name, design, auditors, overlap, seed), by, tell)


def losers_failures_read(
    comparison: Comparison,
    size: int,
    auditors: Sequence[User],
    *,
    overlap: int | None = None,
    seed: str = "",
    by: User | None = None,
    tell: Tell | None = None,
) -> Audit:
    require_draft(comparison)
    a, b = draft_of(comparison).pairs[-1]
    if not (gap := comparison_result(comparison)["gap"]["estimate"]):
        raise Refused("The two runs are level, so neither is losing. Audit both.")
    name = f"{comparison.name} failures of {'B' if gap > 0 else 'A'}"
    return failures_reading(
        b if gap > 0 else a, name, size, auditors, overlap=overlap, seed=seed, by=by, tell=tell
    )
