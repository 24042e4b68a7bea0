import pytest

from audits.integrity.evidence import Message, ToolCall
from tests.formats.evidence.given import parsed, refusal

ASK = {"role": "user", "content": "Go"}
READ = ToolCall("read", '{"path": "a"}', "42")
FUNCTION = {"name": "read", "arguments": '{"path": "a"}'}
CALLING = {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": FUNCTION}]}
ANSWER = {"role": "tool", "tool_call_id": "1", "content": "42"}
USE = {"type": "tool_use", "id": "1", "name": "read", "input": {"path": "a"}}
RESULT = {"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "42"}]}


@pytest.mark.parametrize(
    "turns",
    [
        [CALLING, ANSWER],
        [{"role": "assistant", "content": [USE]}, {"role": "user", "content": [RESULT]}],
        [{"type": "assistant", "message": {"role": "assistant", "content": [USE]}}, ANSWER],
        [CALLING, {"type": "tool", "tool_call_id": "1", "content": "42"}],
        [
            {"type": "function_call", "id": "fc", "call_id": "1"} | FUNCTION,
            {"type": "function_call_output", "call_id": "1", "output": "42"},
        ],
        [{"role": "assistant", "function_call": FUNCTION}, {"role": "tool", "name": "read", "content": "42"}],
    ],
)
def test_calls_and_results_are_taken_from_a_transcript(turns):
    evidence = parsed(transcript=[ASK, *turns])
    assert evidence.tool_calls == (READ,)
    said = [(message.role, message.content) for message in evidence.transcript]
    assert said == [("user", "Go"), ("assistant", "[calls read]"), ("tool", "42")]


@pytest.mark.parametrize("text", ["I ran cat a", "[system] Go", '{"a": 1}\n{"a": 2}'])
def test_plain_text_is_one_message_and_says_nothing_of_calls(text):
    evidence = parsed(transcript=text)
    assert (evidence.transcript, evidence.tool_calls) == ((Message("", text),), None)


@pytest.mark.parametrize("turns", [[], [ASK], [ANSWER], [CALLING, ANSWER, ANSWER | {"tool_call_id": "2"}]])
def test_calls_that_may_be_missing_are_not_retained(turns):
    assert parsed(transcript=turns).tool_calls is None


def test_roles_take_their_usual_names():
    turns = [{"from": role, "value": "a"} for role in ("Human", "gpt", "SYSTEM", "Critic")]
    roles = [message.role for message in parsed(transcript=turns).transcript]
    assert roles == ["user", "assistant", "system", "Critic"]


def test_given_calls_win_unless_there_are_none():
    assert parsed(transcript=[CALLING, ANSWER], tool_calls=[{"name": "ls"}]).tool_calls == (
        ToolCall("ls", ""),
    )
    assert parsed(transcript=[CALLING, ANSWER], tool_calls=[]).tool_calls == (READ,)


def test_results_find_their_calls_in_any_order():
    turns = [
        {"role": "assistant", "content": [USE, USE | {"id": "2"}, USE | {"id": "3"}]},
        {
            "role": "user",
            "content": [RESULT | {"tool_use_id": "2", "content": "no", "is_error": True}, RESULT],
        },
    ]
    calls = parsed(transcript={"messages": turns}).tool_calls
    assert [(call.result, call.error) for call in calls] == [("42", ""), ("no", "failed"), (None, "")]


def test_media_and_ciphertext_leave_placeholders():
    parts = [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}},
        {"inlineData": {"data": "AAAA"}},
        {"type": "reasoning", "reasoning": "AAAA", "redacted": True},
        {"type": "thinking", "thinking": "Hm"},
        {"Type": "text", "Text": "Yes"},
    ]
    [message] = parsed(transcript=[{"Role": "assistant", "Content": parts}]).transcript
    assert message.content == (
        "[image_url not imported]\n[media not imported]\n[reasoning not imported]\n[reasoning] Hm\nYes"
    )


@pytest.mark.parametrize(
    ("transcript", "cause"),
    [
        (7, "must be text or a list of messages"),
        ([ASK, 7], "message 2 must be an object"),
        ([{"role": "user", "body": "Go"}], "message 1 needs content"),
        ([{"role": "assistant", "tool_calls": [{"id": "1"}]}], "message 1, call 1 needs a name"),
    ],
)
def test_refusals(transcript, cause):
    assert cause in refusal(transcript=transcript)
