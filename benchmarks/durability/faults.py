"""What must hold after any number of kills. Each function lists what does not."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from benchmarks.durability.site import Site

_VERSIONS = """
    SELECT work.token, answer.value, answer.note, work.state = 'answered' AND work.answer_id = answer.id
    FROM audits_answer answer JOIN audits_assignment work ON work.id = answer.assignment_id
    ORDER BY answer.version
"""
_SHOWN = """
    SELECT name, passes + fails + errors, (SELECT COUNT(*) FROM audits_item WHERE run_id = run.id)
    FROM audits_run run WHERE ready
"""


def answer_faults(site: Site, acknowledged: Mapping[str, list[tuple[str, str]]]) -> list[str]:
    stored, counts = defaultdict(list), {}
    for token, value, note, current in site.rows(_VERSIONS):
        stored[token].append((value, note))
        counts[token] = current
    faults = []
    for token in sorted({*stored, *acknowledged}):
        given, kept = acknowledged.get(token, []), stored[token]
        wrong = [f"lost: {note}" for _, note in Counter(given) - Counter(kept)]
        wrong += [f"doubled: {note}" for _, note in Counter(kept) - Counter(given)]
        if not wrong and (given != kept or not counts[token]):
            wrong = [f"not counted: {given[-1][1]}"]
        faults += wrong
    return faults


def run_faults(site: Site, items: int) -> list[str]:
    return [
        f"half run: {name} shows {stated} items and holds {held}"
        for name, stated, held in site.rows(_SHOWN)
        if not stated == held == items
    ]
