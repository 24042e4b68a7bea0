"""An item with all that is known of how it was done."""

from dataclasses import dataclass

from audits.integrity.evidence import NO_EVIDENCE, Evidence
from audits.rowsets import FixtureRows


@dataclass(frozen=True, slots=True)
class Case:
    id: str
    input: str = ""
    candidate: str = ""
    reference: str = ""
    passed: bool = True
    db_id: str = ""
    fixtures: tuple[FixtureRows, ...] = ()
    evidence: Evidence = NO_EVIDENCE
