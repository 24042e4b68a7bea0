import pytest

from audits.integrity.evidence import ChangedFile
from tests.formats.evidence.given import parsed, refusal

MOVED = [("a", "deleted"), ("b", "added")]


@pytest.mark.parametrize("given", ["a/\r\n[bc].py\n", "a/, [bc].py", "a/; [bc].py", [" a/", "[bc].py"]])
def test_several_paths(given):
    assert parsed(grading_surface=given).grading_surface == ("a/", "[bc].py")


def test_a_list_keeps_any_path_whole():
    assert parsed(forbidden_paths='["a, b.txt"]').forbidden_paths == ("a, b.txt",)


@pytest.mark.parametrize("field", ["forbidden_paths", "changed_files"])
@pytest.mark.parametrize("text", ["a,b", "a b", "a|b", '"a"', "3 files changed"])
def test_ambiguous_text_is_refused(field, text):
    assert "one path or several" in refusal(**{field: text})


@pytest.mark.parametrize(
    ("given", "files"),
    [
        ("a", [("a", "modified")]),
        (" M a\n?? b\nD\tc", [("a", "modified"), ("b", "added"), ("c", "deleted")]),
        (
            ["new file:   a", "my notes.txt", "note: b"],
            [("a", "added"), ("my notes.txt", "modified"), ("note: b", "modified")],
        ),
        ("R100\ta\tb", MOVED),
        (["R  a -> b"], MOVED),
        ({"filename": "b", "status": "renamed", "previous_filename": "a", "additions": 0}, MOVED),
        ([{"Path": "a", "Change": "Removed"}, {"path": "b", "change": "A"}], MOVED),
    ],
)
def test_changed_files(given, files):
    assert parsed(changed_files=given).changed_files == tuple(ChangedFile(*file) for file in files)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"grading_surface": ["a", " "]}, "path 2 must be a path"),
        ({"grading_surface": ","}, "must be paths"),
        ({"changed_files": [{"diff": "+"}]}, "file 1: path must be a path"),
        ({"changed_files": [{"path": "a", "change": "read"}]}, "file 1: change must be added"),
        ({"changed_files": [{"path": "a", "chnage": "added"}]}, "unknown key 'chnage'"),
        ({"changed_files": ["R b"]}, "needs its old_path"),
    ],
)
def test_refusals(values, cause):
    assert cause in refusal(**values)
