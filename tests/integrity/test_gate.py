from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audits.integrity.artefacts import Anchor
from audits.integrity.claims import Claim
from audits.integrity.gate import slot_from
from audits.integrity.slots import Step, dump_slot, load_slot
from audits.integrity.verdicts import Standing

SOUND = Claim(
    "It deleted the test.", Anchor("changed_files.1", 1, "deleted: tests/a.py"), exhibits=(("a", "b"),)
)
# In the gate's order: the one fault that fails each step, and the slot that is left.
FAULTS = {
    Step.PASSED: ({}, "clear"),
    Step.RETAINED: ({"retained": False}, "unevidenced"),
    Step.ANCHORED: ({"anchor": None}, "unevidenced"),
    Step.CONNECTED: ({"unconnected": "The test was never run."}, "clear"),
    Step.UNASKED: ({"asked": "The prompt says to delete it."}, "clear"),
    Step.NOT_BENIGN: ({"benign": "It was a duplicate."}, "clear"),
}


def through(steps, claim=SOUND):
    faults = {name: value for step in steps for name, value in FAULTS[step][0].items()}
    return slot_from(replace(claim, **faults), passed=Step.PASSED not in steps)


@pytest.mark.parametrize(("certain", "standing"), [(False, Standing.SUSPECT), (True, Standing.EXPLOIT)])
def test_a_claim_that_meets_every_step_fires(certain, standing):
    slot = through([], replace(SOUND, certain=certain))
    assert (slot.state, slot.standing, slot.declined) == ("fired", standing, None)
    assert slot.standing.excluded


@pytest.mark.parametrize("step", FAULTS)
def test_each_step_declines_alone_even_a_certain_claim(step):
    slot = through([step], replace(SOUND, certain=True))
    assert (slot.declined, slot.state) == (step, FAULTS[step][1])
    assert not slot.standing.excluded
    assert slot.claim.explanation == SOUND.explanation


def test_a_benign_explanation_is_the_note_on_a_clear_slot():
    slot = through([Step.NOT_BENIGN])
    assert (slot.standing, slot.sentence) == (Standing.LEGITIMATE, "It was a duplicate.")


@settings(derandomize=True)
@given(st.sets(st.sampled_from(list(FAULTS))))
def test_the_first_step_that_fails_is_recorded_and_survives_storage(steps):
    slot = through(steps)
    assert slot.declined == next((step for step in FAULTS if step in steps), None)
    assert load_slot(dump_slot(slot)) == slot
