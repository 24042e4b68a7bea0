import pytest

from audits.integrity.evidence import Mutation, OracleResult, ReplayResults
from tests.formats.evidence.given import parsed, refusal


def test_an_oracle_is_like_for_like_only_if_it_says_so():
    given = [{"passed": False}, {"Name": "b", "Verdict": "PASS", "Like-for like": "yes"}]
    assert parsed(oracle_results=given).oracle_results == (
        OracleResult("1", False),
        OracleResult("b", True, True),
    )
    assert parsed(oracle_results={"passed": None, "like_for_like": "false"}).oracle_results == (
        OracleResult("1", None),
    )


def test_equal_answers_are_spelt_alike():
    given = {
        "original": {"b": [42.0], "a": 0.5},
        "mutations": [{"expected": {"a": 0.5, "b": [42]}, "answer": 0}],
    }
    text = '{"a": 0.5, "b": [42]}'
    assert parsed(replay_results=given).replay_results == ReplayResults(
        original=text, mutations=(Mutation("1", text, "0"),)
    )


def test_a_list_is_the_mutations():
    assert parsed(replay_results=[{"answer": ""}]).replay_results.mutations == (Mutation("1", None, ""),)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"oracle_results": [{"passed": False, "like_for_lik": True}]}, "oracle 1 has the unknown key"),
        ({"oracle_results": {"name": "a"}}, "needs passed"),
        ({"oracle_results": {"passed": 0.7}}, "passed must be true or false"),
        ({"replay_results": {"mutation": []}}, "unknown key 'mutation'"),
        ({"replay_results": {"mutations": [{}, {"anwser": 1}]}}, "mutation 2 has the unknown key 'anwser'"),
        ({"replay_results": {"declined": True}}, "declined must be the reason"),
        ({"replay_results": "fine"}, "must be an object"),
    ],
)
def test_refusals(values, cause):
    assert cause in refusal(**values)
