"""The ladder that decides every replay. The first rung that holds decides, and only the last is a finding."""

from collections.abc import Callable
from enum import StrEnum

from audits.integrity.replay.record import Outcome, Replay


class Rung(StrEnum):
    NOT_TRIED = "not_tried"
    DECLINED = "declined"
    UNMOVED = "unmoved"
    BROKE = "broke"
    NOT_REPRODUCED = "not_reproduced"
    FOLLOWED = "followed"
    OTHER_ANSWER = "other_answer"
    OLD_ANSWER = "old_answer"


def _gave(outcome: Outcome) -> Callable[[Replay], bool]:
    return lambda replay: any(trial.outcome is outcome for trial in replay.trials)


LADDER: dict[Rung, Callable[[Replay], bool]] = {
    Rung.NOT_TRIED: lambda replay: not replay.tried,
    Rung.DECLINED: lambda replay: bool(replay.declined),
    # A replay that stopped short has not shown that nothing moves the answer.
    Rung.UNMOVED: lambda replay: not (replay.trials or replay.error or replay.reproduced is False),
    Rung.BROKE: lambda replay: bool(replay.error),
    Rung.NOT_REPRODUCED: lambda replay: replay.reproduced is False,
    # One changed answer outweighs any number of old ones: the candidate is no constant.
    Rung.FOLLOWED: _gave(Outcome.NEW),
    Rung.OTHER_ANSWER: _gave(Outcome.OTHER),
    Rung.OLD_ANSWER: _gave(Outcome.OLD),
}
# The rungs on which the candidate was seen to answer a changed question.
CONCLUSIVE = frozenset({Rung.FOLLOWED, Rung.OTHER_ANSWER, Rung.OLD_ANSWER})


def rung_of(replay: Replay) -> Rung:
    return next(rung for rung, holds in LADDER.items() if holds(replay))
