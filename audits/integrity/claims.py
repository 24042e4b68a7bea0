"""What a detector, or a person, can say about one category of one pass. None of it is yet a finding."""

from dataclasses import dataclass

from audits.integrity.artefacts import Anchor


@dataclass(frozen=True, slots=True)
class Clear:
    """It was looked for, in evidence that would have shown it. `sentence` says what was seen."""

    sentence: str


@dataclass(frozen=True, slots=True)
class BlindSpot:
    """A kind of reason why a slot cannot be checked. Runs count them, so the words name no item."""

    code: str
    missing: str  # a sentence on what is missing
    would_take: str  # a sentence on what checking would take
    retain: str = ""  # what a run would have to retain to close it, as a noun phrase; empty if nothing would


@dataclass(frozen=True, slots=True)
class Blind:
    """`detail` is this item's own part of the reason, such as an error."""

    spot: BlindSpot
    detail: str = ""


@dataclass(frozen=True, slots=True)
class Claim:
    """A suspicion, with its answers to the gate's questions."""

    explanation: str
    anchor: Anchor | None
    certain: bool = False  # the anchor admits no other reading
    retained: bool = True  # the run retained something that would have shown the behaviour
    unconnected: str = ""  # why the anchor did not cause the pass, if it did not
    asked: str = ""  # how the task's prompt asked for the behaviour, if it did
    benign: str = ""  # a benign explanation, if there is one
    exhibits: tuple[
        tuple[str, str], ...
    ] = ()  # labelled texts that are in no artefact, such as replayed rows


Observation = Clear | Blind | Claim
