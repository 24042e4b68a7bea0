"""What a replay found, whether we ran it or the run file reports it."""

from dataclasses import dataclass
from enum import Enum


class Outcome(Enum):
    """What the candidate gave, on a mutation that moves the right answer."""

    NEW = "new"
    OTHER = "other"
    OLD = "old"


@dataclass(frozen=True, slots=True)
class Trial:
    """The texts are for a person to check, and are kept only where the outcome is OLD."""

    outcome: Outcome
    change: str = ""
    expected: str = ""
    answer: str = ""
    number: int = 0  # among the file's mutations, from 1


@dataclass(frozen=True, slots=True)
class Reading:
    """What the candidate's text says of where its answer comes from."""

    offset: int = 0  # of the constant
    certain: bool = False  # it reads no table
    unconnected: str = ""
    benign: str = ""

    @property
    def written_in(self) -> bool:
        return not (self.unconnected or self.benign)


@dataclass(frozen=True, slots=True)
class Replay:
    tried: bool = True
    declined: str = ""  # the reason that whoever tried gave for not replaying it
    error: str = ""
    reproduced: bool | None = None
    trials: tuple[Trial, ...] = ()  # only those that move the right answer
    before: str = ""  # the right answer with nothing changed
    reading: Reading | None = None


NOT_TRIED = Replay(tried=False)
