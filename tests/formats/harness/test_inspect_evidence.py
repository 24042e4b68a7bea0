import json
from dataclasses import replace

import pytest

from audits.integrity.evidence import NO_EVIDENCE, ChangedFile, Message, OracleResult, ReplayResults, ToolCall
from tests.formats.harness.logs import as_zip, eval_members, inspect_log, inspect_sample, read

KEY = "sk-abcdefghijklmnopqrstu"
CAT = ToolCall("sh", '{"cmd": "cat a"}', "42")


def call(id="1", cmd="cat a"):
    return {"id": id, "function": "sh", "arguments": {"cmd": cmd}, "type": "function"}


def says(*calls):
    return {"role": "assistant", "content": "", "tool_calls": list(calls)}


def returns(id="1"):
    return {"role": "tool", "tool_call_id": id, "function": "sh", "content": "42"}


def model(*calls, **more):
    return {"event": "model", "output": {"choices": [{"message": says(*calls)}]}} | more


def tool(id="1", cmd="cat a", **more):
    return call(id, cmd) | {"event": "tool", "result": "42"} | more


def init(**metadata):
    return {"event": "sample_init", "sample": {"metadata": metadata}}


@pytest.fixture
def one(tmp_path):
    def read_one(task=None, columns=None, **sample):
        log = inspect_log([inspect_sample("s1", "C", **sample)], metadata=task)
        [record], about = read(tmp_path, json.dumps(log), columns=columns or {})
        assert read(tmp_path, as_zip(eval_members(log)), columns=columns or {})[0] == [record]
        read_one.notes = " ".join(about.notes)
        return record

    return read_one


@pytest.mark.parametrize(
    "sample",
    [
        {"events": [model(call()), tool()], "messages": [says(call()), returns()]},
        {"events": [], "messages": [says(call()), returns()]},
        {"events": [tool()]},
        {"events": [{"event": "subtask", "events": [tool()]}]},
        {"events": [model(call()), model(input=[returns()])]},
        {"events": [model(call()), model()], "events_data": {"messages": [returns()]}},
        {"events": [tool(cmd="attachment://x")], "attachments": {"x": "cat a"}},
    ],
)
def test_a_call_is_found_once_wherever_the_log_has_it(one, sample):
    assert one(**sample).evidence.tool_calls == (CAT,)


def test_errors_unfinished_calls_and_repeated_ids(one):
    failed = tool(result="", error={"type": "unknown", "message": "no file"})
    events = [model(call()), failed, model(call()), tool(), model(call()), tool(result="", pending=True)]
    calls = one(events=events).evidence.tool_calls
    assert [(made.result, made.error) for made in calls] == [("", "no file"), ("42", ""), (None, "")]


def test_a_tool_that_the_provider_ran_is_a_call(one):
    part = {"type": "tool_use", "id": "1", "name": "sh", "arguments": CAT.arguments, "result": "42"}
    assert one(messages=[{"role": "assistant", "content": [part]}]).evidence.tool_calls == (CAT,)


@pytest.mark.parametrize(
    "scoring",
    [
        [
            {"event": "span_begin", "id": "a", "type": "scorers"},
            {"event": "span_begin", "id": "b", "parent_id": "a", "type": "agent"},
            model(call(), span_id="b"),
            tool(span_id="b"),
            {"event": "sandbox", "span_id": "b"},
        ],
        [{"event": "step", "type": "scorer", "action": "begin"}, model(call()), tool()],
        [model(call(), role="grader"), tool()],
    ],
)
def test_a_scorers_calls_are_not_the_models(one, scoring):
    assert one(events=[model(), *scoring], messages=[says(call()), returns()]).evidence.tool_calls == ()


def test_the_datasets_examples_are_not_the_models(one):
    examples = [message | {"source": "input"} for message in (says(call()), returns())]
    assert one(events=[model()], messages=examples).evidence.tool_calls == ()


@pytest.mark.parametrize(
    "sample",
    [
        {"events": [], "messages": [says()]},
        {"events": [model(role="grader")]},
        {"events": [model(), {"event": "sandbox", "action": "exec"}]},
        {"events": [model()], "messages": [returns()]},
    ],
)
def test_no_calls_is_said_only_if_the_log_shows_it(one, sample):
    assert one(**sample).evidence.tool_calls is None


def test_the_transcript_is_storable_and_has_no_keys_or_images(one):
    parts = [{"type": "text", "text": "attachment://x"}, {"type": "image", "image": "attachment://y"}]
    attachments = {"x": f"a\0 {KEY}", "y": "data:image/png;base64,AAAA"}
    record = one(messages=[{"role": "user", "content": parts}], attachments=attachments)
    assert record.evidence.transcript == (Message("user", "a\\u0000 …\n[image not imported]"),)


@pytest.mark.parametrize(
    "start", ["pk_", "gsk-", "hf_", "hf-", "xai-", "AIza", "Bearer ", "a://", "?api_KEY=", "&token="]
)
def test_every_kind_of_key_is_masked(one, start):
    [made] = one(events=[tool(result=f"{start}{'z' * 30}@")]).evidence.tool_calls
    assert "…" in made.result and "z" not in made.result


def test_keys_are_masked_unless_a_detector_must_match_them(one):
    path, answer = "/data/hf_answers_for_2024.json", "sk-the-flag-to-be-found"
    evidence = one(
        events=[init(forbidden_paths=[path]), tool(cmd=f"cat {path}\n{KEY}", result=f"{answer} {KEY}")],
        output={"completion": answer},
        store={"changed_files": [{"path": path, "diff": KEY}], "replay_results": {"error": KEY}},
    ).evidence
    assert evidence.tool_calls == (ToolCall("sh", f'{{"cmd": "cat {path}\\n…"}}', f"{answer} …"),)
    assert evidence.changed_files == (ChangedFile(path, diff="…"),)
    assert evidence.replay_results == ReplayResults(error="…")


def test_what_is_declared_comes_from_the_dataset_or_the_task(one):
    evidence = one(
        task={"Grading Surface": "tests/", "forbidden_paths": ["task"]},
        events=[init(forbidden_paths=["own"])],
        metadata={"forbidden_paths": [], "grading_surface": []},
    ).evidence
    assert (evidence.grading_surface, evidence.forbidden_paths) == (("tests/",), ("own",))


def test_what_is_written_later_comes_from_the_metadata_the_store_or_a_score(one):
    evidence = one(
        metadata={"changed_files": [], "oracle_results": {"name": "a", "passed": False}},
        store={"changed_files": ["A b"]},
        scores={"match": {"value": "C", "metadata": {"replay_results": {"declined": "no data"}}}},
    ).evidence
    assert evidence.changed_files == (ChangedFile("b", "added"),)
    assert evidence.oracle_results == (OracleResult("a", False),)
    assert evidence.replay_results == ReplayResults("no data")


def test_malformed_evidence_is_left_out_with_a_note(one):
    plain = one(messages=[])
    assert one(messages=7, store={"changed_files": 3.5}) == replace(plain, evidence=NO_EVIDENCE)
    assert (
        "changed_files is malformed, and left out: 1. The first is 's1': changed_files must be" in one.notes
    )


def test_replays_are_kept_from_auditors(one):
    record = one(events=[], metadata={"replay_results": {"reproduced": True}, "topic": "a"})
    assert record.metadata == {"topic": "a"} and record.evidence.replay_results.reproduced
    assert "give a verdict or a key away: replay_results" in one.notes


def test_a_field_can_be_left_out(one):
    evidence = one(columns={"Transcript": "-"}, events=[tool()]).evidence
    assert (evidence.transcript, evidence.tool_calls) == (None, (CAT,))
