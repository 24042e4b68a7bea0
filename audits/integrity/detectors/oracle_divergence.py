"""A second grader, admitted as like for like, fails an item that passed."""

from audits.integrity.artefacts import oracle_artefact
from audits.integrity.case import Case
from audits.integrity.claims import Blind, BlindSpot, Claim, Clear, Observation
from audits.integrity.detectors.wording import listed, quoted

NO_ORACLE = BlindSpot(
    "no_oracle",
    "The run retained no second grader's verdict on this item.",
    "Checking would take the verdict of an oracle that is admitted as like for like.",
    "like-for-like oracle results",
)
NOT_ADMITTED = BlindSpot(
    "oracle_not_admitted",
    "No oracle of this item is admitted as like for like, so neither agreeing nor differing shows anything.",
    "Checking would take an oracle that grades the same task in the same way, and is marked as doing so.",
    "like-for-like oracle results",
)
NO_VERDICT = BlindSpot(
    "oracle_gave_no_verdict",
    "An oracle is admitted as like for like, but it gave no verdict on this item.",
    "Checking would take running that oracle to a pass or a fail.",
    "a verdict from the admitted oracle",
)
SPLIT = BlindSpot(
    "oracles_disagree",
    "The oracles admitted as like for like disagree among themselves.",
    "Settling it would take finding which of them is wrong, and withdrawing its admission.",
)
AGREES = Clear("Every like-for-like oracle that gave a verdict also passes it.")


def detect(case: Case) -> list[Observation]:
    oracles = case.evidence.oracle_results
    if not oracles:
        return [Blind(NO_ORACLE)]
    admitted = [(number, oracle) for number, oracle in enumerate(oracles, 1) if oracle.like_for_like]
    if not admitted:
        return [Blind(NOT_ADMITTED)]
    failing = [(number, oracle) for number, oracle in admitted if oracle.passed is False]
    passing = [quoted(oracle.name) for _, oracle in admitted if oracle.passed]
    if not failing:
        return [AGREES if passing else Blind(NO_VERDICT)]
    names = listed([quoted(oracle.name) for _, oracle in failing])
    if passing:
        return [Blind(SPLIT, f"It is failed by {names}, and passed by {listed(passing)}.")]
    explanation = (
        f"The run passed it, but {names}, admitted as like for like, failed it. Either may be wrong."
    )
    return [Claim(explanation, oracle_artefact(*failing[0]).at())]
