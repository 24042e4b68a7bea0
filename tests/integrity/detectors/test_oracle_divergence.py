import pytest

from audits.integrity.case import Case
from audits.integrity.detectors import oracle_divergence
from audits.integrity.evidence import Evidence, OracleResult
from tests.integrity.detectors.helpers import outcome, place, slot_of


def check(*verdicts):
    oracles = tuple(OracleResult(f"o{n}", *one) for n, one in enumerate(verdicts, 1))
    return slot_of(oracle_divergence, Case("a", evidence=Evidence(oracle_results=oracles)))


@pytest.mark.parametrize(
    ("verdicts", "expected"),
    [
        ([], "no_oracle"),
        ([(False, False)], "oracle_not_admitted"),
        ([(True, False)], "oracle_not_admitted"),
        ([(None, True), (False, False)], "oracle_gave_no_verdict"),
        ([(True, True), (False, False), (None, True)], "clear"),
        ([(True, True), (False, True)], "oracles_disagree"),
        ([(False, True), (True, False), (None, True)], "suspect"),
    ],
)
def test_only_an_admitted_verdict_counts(verdicts, expected):
    assert outcome(check(*verdicts)) == expected


def test_it_is_anchored_at_the_first_failing_oracle_and_names_all():
    slot = check((False, False), (False, True), (False, True))
    assert place(slot) == ("oracle_results.2", 1, "verdict: fail")
    assert "“o2” and “o3”" in slot.sentence
