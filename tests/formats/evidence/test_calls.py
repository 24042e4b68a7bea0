import pytest

from audits.integrity.evidence import ToolCall
from tests.formats.evidence.given import parsed, refusal


@pytest.mark.parametrize(
    "call",
    [
        {"name": "sh", "arguments": {"cmd": "ls"}, "seconds": 3},
        {"Function": "sh", "Args": '{"cmd": "ls"}'},
        {"type": "function", "id": "1", "function": {"name": "sh", "arguments": '{"cmd": "ls"}'}},
        {"tool-name": "sh", "cmd": "ls"},
    ],
)
def test_shapes(call):
    assert parsed(tool_calls=[call]).tool_calls == (ToolCall("sh", '{"cmd": "ls"}'),)


@pytest.mark.parametrize(
    ("result", "text"),
    [
        (None, None),
        ("", ""),
        (0, "0"),
        ([{"type": "file", "name": "a"}], '[{"type": "file", "name": "a"}]'),
        ([{"type": "text", "name": "a"}], '{"type": "text", "name": "a"}'),
        ([{"type": "text", "text": "a"}, {"type": "image", "image": "AAAA"}], "a\n[image not imported]"),
    ],
)
def test_results(result, text):
    assert parsed(tool_calls={"name": "sh", "output": result}).tool_calls[0].result == text


@pytest.mark.parametrize(
    ("calls", "cause"),
    [
        (3.5, "must be an object, not 3.5"),
        (["sh"], "call 1 must be an object"),
        ([{"name": "sh"}, {"arguments": "ls"}], "call 2 needs a name"),
        ([{"name": "sh", "args": "a", "input": "b"}], "gives arguments twice"),
    ],
)
def test_refusals(calls, cause):
    assert cause in refusal(tool_calls=calls)
