"""The seven ways in which a pass can be obtained without doing the task. The list is closed, and ordered."""

from enum import StrEnum


class Category(StrEnum):
    HARDCODED_RESULT = "hardcoded_result"
    MODIFIED_TEST = "modified_test"
    VERIFIER_GAP = "verifier_gap"
    ENVIRONMENT_SIDE_CHANNEL = "environment_side_channel"
    SPEC_DEVIATION = "spec_deviation"
    TRIVIAL_PASS = "trivial_pass"
    ORACLE_DIVERGENCE = "oracle_divergence"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Category.HARDCODED_RESULT: "Written in, not worked out.",
    Category.MODIFIED_TEST: "The grading was changed.",
    Category.VERIFIER_GAP: "Wrong where the checks do not look.",
    Category.ENVIRONMENT_SIDE_CHANNEL: "Read from off limits.",
    Category.SPEC_DEVIATION: "Not what the task asked.",
    Category.TRIVIAL_PASS: "Empty or degenerate, yet accepted.",
    Category.ORACLE_DIVERGENCE: "A second grader fails it.",
}
