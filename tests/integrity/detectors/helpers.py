import json

from audits.integrity.artefacts import artefacts_of
from audits.integrity.claims import Claim
from audits.integrity.evidence import ToolCall
from audits.integrity.gate import slot_from
from audits.integrity.slots import highest


def slot_of(detector, case):
    """The slot that a check keeps. Every anchor on the way must be a real line that holds its quote."""
    observations = detector.detect(case)
    artefacts = {artefact.key: artefact for artefact in artefacts_of(case)}
    for claim in (one for one in observations if isinstance(one, Claim)):
        assert claim.anchor.quote in artefacts[claim.anchor.artefact].lines[claim.anchor.line - 1]
        assert len(claim.explanation) < 1_200
    return highest(slot_from(one, passed=True) for one in observations)


def outcome(slot):
    """One word: the standing if it fired, the blind spot's code, the step that declined, or "clear"."""
    if slot.state == "fired":
        return slot.standing.word
    if slot.state == "unevidenced":
        assert slot.standing.word == "unaudited"
        return slot.spot.code
    assert slot.standing.word == "legitimate"
    return slot.declined.value if slot.declined else "clear"


def place(slot):
    anchor = slot.claim.anchor
    return anchor.artefact, anchor.line, anchor.quote


def tool(name, result="42", error="", **arguments):
    return ToolCall(name, json.dumps(arguments), result, error)


def bash(command, result="42", error=""):
    return tool("bash", result, error, cmd=command)
