import pytest

from audits.models import Audit
from tests.cast import answer_all
from tests.comparing import run_of, story_runs, two_runs


@pytest.fixture
def pair(handaudit, tmp_path, cast):
    return two_runs(tmp_path)


def test_the_json_of_a_plain_comparison(handaudit, pair):
    finished = handaudit("compare", "suite/a", "suite/b", "--json", "--matters", 0.02)
    found = finished.json()
    assert (found["items"], found["inconclusive"], found["corrected_gap"]) == (100, False, None)
    assert (found["gap"]["estimate"], found["matters"]["decision"]) == (pytest.approx(0.2), "matters")
    assert "Warning: No adaptation budget" in finished.err
    assert handaudit("compare", "suite/a", "suite/b", "--json", "--matters", 0.02).out == finished.out
    assert "cannot show whether these were the right items" in handaudit("compare", "suite/a", "suite/b").out
    assert handaudit("compare", "suite/a", "suite/b", "--items").json_lines()[0] == {
        "id": "q40",
        "a": 1,
        "b": 0,
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["suite/a"], "Give two runs"),
        (["suite/a", "suite/a"], "with itself"),
        (["--name", "none"], "no comparison 'none'"),
        (["suite/a", "suite/b", "--weight", "x=-1"], "cannot be negative"),
        (["suite/a", "suite/b", "--weight", "x"], "COMPONENT=WEIGHT"),
        (["suite/a", "suite/b", "--weight", "x=1"], "has the component 'x'"),
        (["suite/a", "suite/b", "--judged", "x"], "no --weight"),
        (["suite/a", "suite/b", "--schema", "none.json"], "none.json: no such file"),
    ],
)
def test_bad_input_exits_2(handaudit, pair, arguments, message):
    assert message in handaudit("compare", *arguments, status=2).err


def test_a_kept_comparison_from_its_weights_to_its_published_report(handaudit, tmp_path, cast):
    story_runs(tmp_path)
    (tmp_path / "dev.txt").write_text("q7\nelsewhere\n")
    weights = ["--weight", "answer=4", "--weight", "schema=1", "--judged", "answer"]
    handaudit("compare", "suite/a", "suite/b", "--name", "launch", *weights)
    handaudit(
        "compare", "--name", "launch", "--development-ids", "dev.txt", "--budget-a", "3", "--budget-b", "3"
    )
    (tmp_path / "schema.json").write_text('{"required": ["n"]}')
    handaudit("compare", "--name", "launch", "--format-component", "schema", "--schema", "schema.json")
    again = handaudit("compare", "--name", "launch", "--format-check", *weights[:4], "--json").json()
    assert again["format_check"]["schema_given"]
    adjust = ["comparison", "adjust", "launch", "--kind"]
    said = handaudit(*adjust, "prompt-equalised", "--a", "suite/a-prompt", "--b", "suite/b-prompt").out
    assert "from −9.2 to −7.5" in said
    handaudit(*adjust, "other", "--gap", "-0.01")
    handaudit("comparison", "undo", "launch")
    assert "from −7.5 to −6.0" in handaudit(*adjust, "rubric_corrected", "--a", "suite/a-rubric").out
    handaudit("run", "repeats", "tuned", "suite/a-prompt", "suite/a-rubric")
    handaudit("comparison", "publish", "launch", "--finding", "B leads.")
    found = handaudit("compare", "--name", "launch", "--json").json()
    assert [caution["code"] for caution in found["warnings"]] == ["development_ids_scored", "repeat_differs"]
    assert [row["kind"] for row in found["components"]] == ["judged", "computed"]
    assert (found["finding"], found["repeats"][0]["setup"]) == ("B leads.", "tuned")
    assert "is published" in handaudit("compare", "--name", "launch", "--seed", "x", status=2).err
    assert (
        "Choose another name" in handaudit("compare", "suite/b", "suite/a", "--name", "launch", status=2).err
    )


def test_both_kinds_of_reading_are_planned_by_command(handaudit, pair):
    handaudit("compare", "suite/a", "suite/b", "--name", "launch")
    handaudit("comparison", "audit", "launch", "--size", 20, "--auditors", "first,second")
    handaudit("comparison", "read-failures", "launch", "--size", 10, "--auditors", "first")
    for audit in Audit.objects.all():
        answer_all(audit)
    found = handaudit("compare", "suite/a", "suite/b", "--json").json()
    assert [used["audit"] for used in found["corrected_from"]] == ["launch A", "launch B"]
    assert found["acceptance"]["reading"]["run"] == "suite/b"


def test_users_text_stays_text_in_markdown(handaudit, pair, tmp_path):
    run_of(tmp_path, "<img src=x>|", "1" * 100)
    assert "<img" not in handaudit("compare", "suite/a", "suite/<img src=x>|").out.replace("\\<", "")
