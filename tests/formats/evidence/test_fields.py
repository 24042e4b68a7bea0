import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audits.errors import Refused
from audits.formats.evidence.chat import ROLES
from audits.formats.evidence.shapes import bare
from audits.integrity import evidence as kept
from audits.integrity.evidence import FIELDS, NO_EVIDENCE, Evidence, dump_evidence, load_evidence
from tests.formats.evidence.given import parsed, refusal
from tests.formats.sheets import Reading, as_csv, as_json_lines, as_xlsx, every_format

quick = settings(derandomize=True, max_examples=200, deadline=None, database=None)

HEAD, ROW = ["id", "candidate", "verdict"], ["q7", "x", "pass"]
CHAT = json.dumps([{"role": "assistant", "tool_calls": [{"name": "ls", "result": ""}]}])

texts = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=6) | st.sampled_from(
    ["tool", "function", "none", "NaN", "[]", '{"a": 1}', "a, b", "M a", "false"]
)
paths = texts.map(str.strip).filter(bool)
roles = texts.map(lambda role: ROLES.get(bare(role), role))
maybe, flags = st.none() | texts, st.none() | st.booleans()


def listed(entries):
    return st.lists(entries, max_size=3).map(tuple)


FILLED = {
    "transcript": listed(st.builds(kept.Message, roles, texts)),
    "tool_calls": listed(st.builds(kept.ToolCall, texts, texts, maybe, texts)),
    "changed_files": listed(
        st.builds(kept.ChangedFile, paths, st.sampled_from(["added", "modified", "deleted"]), texts)
    ),
    "grading_surface": listed(paths),
    "forbidden_paths": listed(paths),
    "oracle_results": listed(st.builds(kept.OracleResult, texts, flags, st.booleans(), texts)),
    "replay_results": st.builds(
        kept.ReplayResults,
        texts,
        texts,
        flags,
        maybe,
        listed(st.builds(kept.Mutation, texts, maybe, maybe, texts)),
    ),
}
WORDS = (
    "role content type text tool_use tool_result tool_calls name function path change passed mutations error"
)
words = st.sampled_from(WORDS.split())
anything = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | words | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    return Reading(tmp_path_factory.mktemp("evidence"))


@quick
@given(st.builds(Evidence, **{field: st.none() | values for field, values in FILLED.items()}))
def test_what_is_dumped_is_read_back(read, evidence):
    dumped = json.loads(dump_evidence(evidence) or "{}")
    head = [*HEAD, *dumped]
    assert read(as_json_lines([head, [*ROW, *dumped.values()]]))[0].evidence == evidence
    assert read(as_csv([head, [*ROW, *map(json.dumps, dumped.values())]]))[0].evidence == evidence


@pytest.mark.parametrize("field", FIELDS)
@quick
@given(anything)
def test_any_value_is_refused_or_can_be_stored_and_read_again(field, value):
    evidence = NO_EVIDENCE
    with suppress(Refused):
        evidence = parsed(**{field: value})
    dumped = dump_evidence(evidence)
    assert load_evidence(dumped) == evidence == parsed(**json.loads(dumped or "{}"))


@pytest.mark.parametrize("nothing", [None, "", " ", {}, "{}", "null", "None", "N/A", float("nan")])
def test_nothing_is_not_retained(nothing):
    assert parsed(**dict.fromkeys(FIELDS, nothing)) is NO_EVIDENCE


@every_format
def test_an_empty_list_is_retained_under_any_spelling(read, save):
    [record] = read(save([[*HEAD, "Tool Calls", "changed-files", "forbiddenPaths"], [*ROW, "[]", "[]", "a"]]))
    assert record.evidence == Evidence(tool_calls=(), changed_files=(), forbidden_paths=("a",))


@every_format
def test_a_column_named_evidence_is_dropped(read, save):
    rows = [[*HEAD, "evidence"], [*ROW, "a hint"]]
    assert read(save(rows)) == read(save([HEAD, ROW]))
    assert "no field 'evidence'" in read.refusal(save(rows), columns={"evidence": "id"}).cause


@every_format
def test_a_refusal_says_where_and_its_advice_works(read, save):
    content = save([[*HEAD, "tool_calls"], ["q1", "x", "pass", ""], [*ROW, '[{"name": "a"}, 7]']])
    error = read.refusal(content)
    assert error.line == (2 if save is as_json_lines else 3)
    assert error.cause.startswith("item 'q7': tool_calls, call 2 must be an object")
    assert [record.evidence for record in read(content, columns={"tool_calls": "-"})] == [NO_EVIDENCE] * 2


def test_a_workbooks_error_names_the_item(read):
    assert read.refusal(as_xlsx([[*HEAD, "transcript"], [*ROW, "#REF!"]])).cause.startswith(
        "item 'q7': transcript"
    )


@pytest.mark.parametrize("text", ["a\0", "\ud800"])
def test_unstorable_text_names_the_item(read, text):
    error = read.refusal(as_json_lines([[*HEAD, "transcript"], [*ROW, [text]]]))
    assert error.cause.startswith("item 'q7': transcript holds")


def test_broken_and_deep_json_are_refused():
    assert "not valid JSON" in refusal(transcript='[{"role": "us')
    assert "not valid JSON" in refusal(transcript='["Go"] and more')
    assert "not valid JSON" in refusal(forbidden_paths="['a']")
    assert "nested deeper" in refusal(transcript="[" * 150 + "]" * 150)


@every_format
def test_calls_that_are_left_out_are_not_derived(read, save):
    content = save([[*HEAD, "Chat"], [*ROW, CHAT]])
    assert len(read(content, columns={"transcript": "chat"})[0].evidence.tool_calls) == 1
    assert read(content, columns={"transcript": "chat", "tool_calls": "-"})[0].evidence.tool_calls is None


@every_format
def test_evidence_that_is_mapped_from_the_metadata_leaves_it(read, save):
    content = save([[*HEAD, "metadata"], [*ROW, {"chat": "Hi", "level": 1}]])
    [record] = read(content, columns={"transcript": "metadata.chat"})
    assert (record.metadata, record.evidence.transcript[0].content) == ({"level": 1}, "Hi")


@every_format
def test_a_column_that_is_mapped_to_another_field_is_not_evidence(read, save):
    [record] = read(save([[*HEAD, "tool_calls"], [*ROW, "3"]]), columns={"metadata.calls": "tool_calls"})
    assert (record.metadata, record.evidence) == ({"calls": "3"}, NO_EVIDENCE)


def test_an_oracles_column_cannot_also_be_shown(read):
    content = as_csv([[*HEAD, "second"], [*ROW, {"passed": True}]])
    error = read.refusal(content, columns={"oracle_results": "second", "reference": "second"})
    assert "auditors must not see" in error.cause
