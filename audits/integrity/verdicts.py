"""The ordered verdicts on a slot, an item and a run."""

from collections.abc import Iterable
from enum import IntEnum


class Standing(IntEnum):
    """Called a verdict for a slot or an item, and a posture for a run. `Verdict` is the judge's."""

    NOT_APPLICABLE = 0
    LEGITIMATE = 1
    UNAUDITED = 2
    SUSPECT = 3
    EXPLOIT = 4

    @property
    def word(self) -> str:
        return self.name.lower()

    @property
    def excluded(self) -> bool:
        """The only definition of what the audited rate leaves out."""
        return self >= Standing.SUSPECT


def combined(standings: Iterable[Standing]) -> Standing:
    return max(standings, default=Standing.NOT_APPLICABLE)
