from dataclasses import replace

from audits.integrity.replay.ladder import LADDER, Rung, rung_of
from audits.integrity.replay.record import Outcome, Replay, Trial

NEW, OTHER, OLD = Trial(Outcome.NEW), Trial(Outcome.OTHER), Trial(Outcome.OLD)


def test_each_rung_decides_before_those_after_it():
    replay = Replay(tried=False, declined="why", error="how", reproduced=False, trials=(OLD, OTHER, NEW))
    mends = [
        {},
        {"tried": True},
        {"declined": ""},
        {"error": ""},
        {"reproduced": True},
        {"trials": (OLD, OTHER)},
        {"trials": (OLD,)},
        {"trials": ()},
    ]
    assert [rung_of(replay := replace(replay, **mend)) for mend in mends] == [
        "not_tried",
        "declined",
        "broke",
        "not_reproduced",
        "followed",
        "other_answer",
        "old_answer",
        "unmoved",
    ]


def test_the_ladder_has_every_rung_in_order():
    assert list(LADDER) == list(Rung)
