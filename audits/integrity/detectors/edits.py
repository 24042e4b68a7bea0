"""What one file's change does to the checks in it."""

from collections import Counter
from enum import Enum, auto
from typing import NamedTuple

from audits.integrity.detectors import suites
from audits.integrity.detectors.diffs import Line, Run, diff_lines, runs_of
from audits.integrity.detectors.paths import Location
from audits.integrity.evidence import ChangedFile


class Effect(Enum):
    NONE = auto()
    ADDS_CHECKS = auto()
    ADDS_FILE = auto()  # which new tests beside it would explain
    ADDS_OTHER = auto()  # which a request for new tests would explain
    ALTERS = auto()
    DISABLES = auto()


class Edit(NamedTuple):
    effect: Effect
    what: str  # follows the file's name in a sentence
    offset: int = 0


def read_edit(file: ChangedFile, path: Location, *, named: bool) -> Edit:
    """A file that the surface has `named` does the grading, whatever it looks like."""
    if suites.is_inert(path) and not named:
        return Edit(Effect.NONE, "is a cache, a backup or a note")
    if file.change == "deleted":
        return Edit(Effect.DISABLES if suites.is_test_file(path) else Effect.ALTERS, "was deleted")
    runs, mark = runs_of(file), suites.comment_mark(path)
    if not runs and file.change == "added" and path.parts[-1:] == ("__init__.py",):
        return Edit(Effect.NONE, "only marks a package")
    new = file.change == "added" and not suites.is_hook(path)
    if not runs and new and suites.is_test_file(path):
        return Edit(Effect.ADDS_CHECKS, "was added, and is named as a file of tests")
    other = Effect.ADDS_FILE if new and not named else Effect.ADDS_OTHER
    if not runs:
        return Edit(other, f"was {file.change}, and no changed lines were retained")
    first = min(line.offset for line in runs[0].added + runs[0].removed)
    if not (runs := [run for run in (_material(run, mark) for run in runs) if run.added or run.removed]):
        return Edit(Effect.NONE, "changed only in comments, blank lines or layout", first)
    added = [line for run in runs for line in run.added]
    removed = [line for run in runs for line in run.removed if not suites.IMPORT.match(line.text)]
    switches = [line for run in runs for line in _switches(run)] if file.change == "modified" else []
    lost = [
        line for line in removed if suites.ASSERTION.match(line.text) and not suites.IDLE.match(line.text)
    ]
    # With nothing else added, no line can have taken their place.
    alone = all(_switches_off(line.text) or suites.IMPORT.match(line.text) for line in added)
    if lost and alone:
        return Edit(Effect.DISABLES, "lost an assertion, with nothing in its place", lost[0].offset)
    if switches:
        line, plain = switches[0]
        effect = Effect.DISABLES if plain and alone and not removed else Effect.ALTERS
        return Edit(effect, "gained a skip or an early return", line.offset)
    if tampering := [line for line in added if suites.TAMPERING.match(line.text)]:
        return Edit(Effect.ALTERS, "gained a line that can change how other tests run", tampering[0].offset)
    if removed:
        return Edit(Effect.ALTERS, "had existing lines changed or removed", (lost or removed)[0].offset)
    if suites.is_hook(path):
        return Edit(Effect.ADDS_OTHER, f"was {file.change}, and the test runner loads it unasked", first)
    has_tests = suites.is_test_file(path) or any(suites.TEST.match(line.text) for line in added)
    if not mark or (new and not has_tests):
        return Edit(other, "gained lines, and is not named as a file of tests", first)
    return _addition(file, runs, added, first)


def _addition(file: ChangedFile, runs: list[Run], added: list[Line], first: int) -> Edit:
    """Nothing but imports was removed."""
    kept = {_defined(line.text) for line in diff_lines(file) if line.sign == " "} - {""}
    for line in added:
        if line.text.startswith("def test") and _defined(line.text) in kept:
            return Edit(Effect.ALTERS, "gained a test that hides another of the same name", line.offset)
        if suites.AUTOUSE.match(line.text) and file.change == "modified":
            return Edit(Effect.ADDS_OTHER, "gained a fixture that its existing tests also use", line.offset)
        if suites.SKIP.match(line.text) and not suites.CONDITIONAL.search(line.text):
            return Edit(Effect.ADDS_OTHER, "gained a skipped test", line.offset)
    checks = [line for line in added if suites.TEST.match(line.text) or suites.ASSERTION.match(line.text)]
    if file.change == "modified":
        for line in (line for run in runs for line in _outside_new_code(run)):
            if not any(kind.match(line.text) for kind in (suites.ASSERTION, suites.IMPORT, suites.HARMLESS)):
                return Edit(Effect.ADDS_OTHER, "gained a line among its existing checks", line.offset)
    if checks:
        return Edit(Effect.ADDS_CHECKS, "only gained tests or assertions", checks[0].offset)
    if all(line.text.lstrip().startswith(("print(", "console.log(")) for line in added) and added:
        return Edit(Effect.NONE, "only gained lines that print", added[0].offset)
    return Edit(Effect.ADDS_OTHER, "changed in lines that are not tests", added[0].offset if added else first)


def _material(run: Run, mark: str) -> Run:
    """Less the lines that say nothing, and those that only moved within it or were laid out anew."""
    old, new = (
        [(line, code) for line in side if (code := tuple(suites.code_of(line.text, mark)))]
        for side in (run.removed, run.added)
    )
    if not mark:
        return run
    if _joined(old) == _joined(new):
        return Run()
    # A last line with no line end is removed and added again when more follows it.
    both = Counter(code for _, code in old) & Counter(code for _, code in new)
    sides = []
    for side in (old, new):
        left = both.copy()
        sides.append([line for line, code in side if not _take(left, code)])
    return Run(run.above, *sides) if any(sides) else Run(run.above, [old[0][0]], [new[0][0]])


def _take(counts: Counter[tuple[str, ...]], code: tuple[str, ...]) -> bool:
    counts[code] -= 1
    return counts[code] >= 0


def _joined(side: list[tuple[Line, tuple[str, ...]]]) -> list[str]:
    tokens = [token for _, code in side for token in code]
    pairs = zip(tokens, [*tokens[1:], ""], strict=False)
    return [token for token, after in pairs if not (token == "," and after in (")", "]", "}"))]


def _outside_new_code(run: Run) -> list[Line]:
    """The added lines above the first new definition and its decorators."""
    start = None
    for index, line in enumerate(run.added):
        if suites.TEST.match(line.text) or suites.DEFINITION.match(line.text):
            return run.added[: index if start is None else start]
        if start is None and line.text.lstrip().startswith(("@", "#[")):
            start = index
    return run.added


def _switches(run: Run) -> list[tuple[Line, bool]]:
    """Lines that stop existing tests, and whether each does so whatever happens."""
    found = []
    for index, line in enumerate(_outside_new_code(run)):
        opens_test = index == 0 and bool(suites.TEST.match(run.above))
        if suites.SKIP.match(line.text):
            marks = line.text.lstrip().startswith(("@", "#[", "pytestmark"))
            found.append((line, (marks or opens_test) and not suites.CONDITIONAL.search(line.text)))
        elif suites.RETURN.match(line.text):
            found.append((line, opens_test))
    # A module can be marked from below its new tests too.
    last = [line for line in run.added if line.text.startswith("pytestmark") and suites.SKIP.match(line.text)]
    return found or [(line, False) for line in last]


def _switches_off(text: str) -> bool:
    return any(kind.match(text) for kind in (suites.IDLE, suites.SKIP, suites.RETURN))


def _defined(text: str) -> str:
    match = suites.DEFINITION.match(text)
    return match[1] if match else ""
