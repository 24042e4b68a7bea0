"""Whether a query's answer is written in its text. In doubt it is not."""

from audits.integrity.case import Case
from audits.integrity.replay.record import Reading
from audits.rowsets import RowSet
from audits.rowsets.reads import Reads


def read_candidate(case: Case, reads: Reads, answer: RowSet) -> Reading:
    return Reading(unconnected="The query reads the data.") if reads else Reading(certain=True)


def restates_the_question(case: Case, answer: RowSet) -> bool:
    return False
