import pytest

from audits.integrity.detectors.paths import Declared, locate


@pytest.mark.parametrize(
    ("declared", "path", "expected"),
    [
        ("tests", "tests/a/b.py", "exact"),
        ("./tests/", "src/../tests/b.py", "exact"),
        ("tests", "tests\\b.py", "exact"),
        ("C:\\repo\\tests", "C:/repo/tests/b.py", "exact"),
        ("tests/*.py", "tests/b.py", "exact"),
        ("tests/**/*.py", "tests/b.py", "exact"),
        ("**/test_*.py", "a/b/test_c.py", "exact"),
        ("tests/**", "tests/a/b", "exact"),
        ("web/*.{ts,js}", "web/a.js", "exact"),
        ("web/[id].ts", "web/[id].ts", "exact"),
        ("tests/a.py::test_b", "tests/a.py", "exact"),
        ("test_*.py", "a/test_c.py", "guess"),
        ("tests", "/repo/tests/b.py", "guess"),
        ("/repo/tests", "tests/b.py", "guess"),
        ("/repo/**/test_*.py", "a/test_b.py", "guess"),
        ("/grader/key", "../grader/key", "guess"),
        ("tests", "tests_helper.py", None),
        ("tests", "src/contests/a.py", None),
        ("tests", "src/tests/a.py", None),
        ("tests", "tests/../src/a.py", None),
        ("tests", "../tests/a.py", None),
        ("tests", "/home/tests/repo/a.py", None),
        ("tests", "/usr/lib/site-packages/numpy/tests/a.py", None),
        ("tests/*.py", "tests/a/b.py", None),
        ("/repo/*.py", "calc.py", None),
        ("/hidden/tests", "tests/a.py", None),
        ("/grader/tests", "/repo/tests/a.py", None),
        ("tests !tests/scratch", "tests/scratch/a.py", None),
    ],
)
def test_matching(declared, path, expected):
    match = Declared(declared.split()).match(locate(path))
    assert (match and ("exact" if match.exact else "guess")) == expected
