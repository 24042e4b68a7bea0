"""A slot: where one pass stands in one category."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from enum import StrEnum
from typing import Any, Literal

from audits.integrity.artefacts import Anchor
from audits.integrity.categories import Category
from audits.integrity.claims import BlindSpot, Claim
from audits.integrity.verdicts import Standing, combined

State = Literal["clear", "fired", "unevidenced"]


class Step(StrEnum):
    """The gate's steps, in order."""

    PASSED = "passed"
    RETAINED = "retained"
    ANCHORED = "anchored"
    CONNECTED = "connected"
    UNASKED = "unasked"
    NOT_BENIGN = "not_benign"


@dataclass(frozen=True, slots=True)
class Slot:
    """A `claim` is the finding if the slot fired, and otherwise a note on what the gate `declined`."""

    state: State
    sentence: str
    spot: BlindSpot | None = None
    claim: Claim | None = None
    declined: Step | None = None
    rung: str = ""  # where a replay stopped on its ladder
    otherwise: "Slot | None" = None  # the blind spot behind a finding, which its dismissal leaves

    @property
    def standing(self) -> Standing:
        if self.state == "fired":
            return Standing.EXPLOIT if self.claim and self.claim.certain else Standing.SUSPECT
        return Standing.LEGITIMATE if self.state == "clear" else Standing.UNAUDITED


Slots = Mapping[Category, Slot]


def highest(slots: Iterable[Slot]) -> Slot:
    """Among equals the first with a claim, so that a note is not lost."""
    ranked = sorted(slots, key=lambda slot: (slot.standing, slot.claim is not None), reverse=True)
    blind = next((slot for slot in ranked if slot.state == "unevidenced"), None)
    return replace(ranked[0], otherwise=blind) if blind and ranked[0].state == "fired" else ranked[0]


def standing_of(slots: Slots) -> Standing:
    return combined(slot.standing for slot in slots.values())


def dump_slot(slot: Slot) -> str:
    return json.dumps(slot, default=_shape, separators=(",", ":"))


def load_slot(text: str) -> Slot:
    return _revived(json.loads(text))


def _revived(shape: dict[str, Any]) -> Slot:
    if otherwise := shape.get("otherwise"):
        shape["otherwise"] = _revived(otherwise)
    if spot := shape.get("spot"):
        shape["spot"] = BlindSpot(**spot)
    if claim := shape.get("claim"):
        anchor = claim["anchor"] and Anchor(**claim["anchor"])
        shape["claim"] = Claim(**claim | {"anchor": anchor, "exhibits": tuple(map(tuple, claim["exhibits"]))})
    if step := shape.get("declined"):
        shape["declined"] = Step(step)
    return Slot(**shape)


def _shape(value: Any) -> dict[str, Any]:
    assert is_dataclass(value)
    return {field.name: getattr(value, field.name) for field in fields(value)}
