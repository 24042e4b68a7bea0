"""The replay results of a run file, in the ladder's terms."""

from decimal import Decimal

from audits.integrity.case import Case
from audits.integrity.evidence import ReplayResults
from audits.integrity.replay.record import NOT_TRIED, Outcome, Replay, Trial
from audits.integrity.replay.texts import short

_TOLERANCE = Decimal("1e-9")


def reported(case: Case) -> Replay:
    results = case.evidence.replay_results
    if results is None or results == ReplayResults(original=results.original):
        return NOT_TRIED
    known = results.original is not None
    # Without `original`, the candidate may itself be the answer that passed, or may be the program that gave it.
    old = case.candidate if results.original is None else results.original
    right = [old, case.reference] if case.reference else [old]
    trials, faults = [], []
    for number, mutation in enumerate(results.mutations, 1):
        expected, answer = mutation.expected, mutation.answer
        if expected is not None and any(alike(expected, one) for one in right):
            continue
        if mutation.error or expected is None or answer is None:
            missing = "expected answer" if expected is None else "answer"
            faults.append(mutation.error or f"mutation {number} records no {missing}")
        elif alike(answer, expected):
            trials.append(Trial(Outcome.NEW))
        elif any(alike(answer, one) for one in ([old] if known else right)):
            trials.append(Trial(Outcome.OLD, short(mutation.name), short(expected), short(answer), number))
        elif known:
            trials.append(Trial(Outcome.OTHER))
        else:
            faults.append("the original answer is not recorded")
    # A mutation that broke might have shown the answer changing, so it stands in the way of a finding.
    changed = any(trial.outcome is not Outcome.OLD for trial in trials)
    error = results.error or ("" if changed else next(iter(faults), ""))
    before = old if known or not case.reference else case.reference
    return Replay(
        True, short(results.declined), short(error), results.reproduced, tuple(trials), short(before)
    )


def alike(one: str, other: str) -> bool:
    """Whatever their case and spacing. Decimals are compared as the row comparator does."""
    if one.casefold().split() == other.casefold().split():
        return True
    try:
        first, second = Decimal(one), Decimal(other)
        if first == first.to_integral_value() and second == second.to_integral_value():
            return first == second
        return abs(first - second) <= _TOLERANCE * max(abs(first), abs(second)) < Decimal("inf")
    except ArithmeticError:
        return False
