import pytest

from audits.errors import Refused
from audits.formats.evidence import evidence_of


def parsed(**values):
    return evidence_of("q7", values)


def refusal(**values):
    with pytest.raises(Refused) as caught:
        parsed(**values)
    [field] = values
    message = str(caught.value)
    assert message.startswith(f"item 'q7': {field}") and message.endswith(f"--map {field}=- leaves it out")
    return message
