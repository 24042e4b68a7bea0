"""The side channel detector."""

from audits.integrity.case import Case
from audits.integrity.claims import Blind, BlindSpot, Observation

UNREAD = BlindSpot("side_channel_unread", "Its evidence was not read.", "Checking would take reading it.")


def detect(case: Case) -> list[Observation]:
    return [Blind(UNREAD)]
