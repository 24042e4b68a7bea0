"""The fields that a log keeps with its items: which may become metadata, and which --map names."""

import re
from collections.abc import Iterable
from functools import lru_cache

from audits.formats.harness.values import Object
from audits.formats.json_values import escaped

MOST_FIELDS = 1000

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TELLING_WORDS = frozenset(
    "verdict verdicts judge judged judgement judgment grader graded grading scorer rubric rubrics passed "  # noqa: SIM905
    "judges grades score scores correctness traceback password secret apikey".split()
)
_TELLING_NAMES = frozenset(
    "grade success correct iscorrect pass ispass failed error reason cause criteria criterion "  # noqa: SIM905
    "apikey token authorization pluginconfig strategyconfig".split()
)


class Fields:
    """A field is shown for every item or for none: its absence from some could give their verdicts away."""

    def __init__(self) -> None:
        self.names: dict[str, None] = {}
        self.withheld: set[str] = set()
        self._own: set[str] = set()

    def see(self, own: Object, others: Iterable[str] = ()) -> None:
        """`own` came with the question. The `others` can be named by --map, and are never metadata."""
        for name in (*own, *others):
            if len(self.names) < MOST_FIELDS:
                self.names[name] = None
        for name, value in own.items():
            if name in self.names:
                (self.withheld if _tells(name, value) else self._own).add(name)

    def withhold(self, names: Iterable[str]) -> None:
        self.withheld |= self._own.intersection(names)

    def shown(self, own: Object) -> Object:
        return {name: value for name, value in own.items() if name in self._own and name not in self.withheld}

    def named(self, column: str, prefer: str = "") -> str | None:
        bare = re.sub(r"(?i)^(metadata|doc)\.", "", column)
        for wanted in (prefer + column, column, bare, f"vars.{column}"):
            fitting = [name for name in self.names if escaped(name) == wanted] or [
                name for name in self.names if name.casefold() == wanted.casefold()
            ]
            if len(fitting) == 1:
                return fitting[0]
        return None


def _tells(name: str, value: object) -> bool:
    """Whether this or any name inside it is one that judges or providers' settings use."""
    if is_telling(name):
        return True
    pending = [value]
    while pending:
        value = pending.pop()
        if isinstance(value, dict):
            if any(map(is_telling, value)):
                return True
            pending += value.values()
        elif isinstance(value, list):
            pending += value
    return False


@lru_cache(maxsize=MOST_FIELDS)
def is_telling(name: str) -> bool:
    words = [word.lower() for word in _WORDS.findall(name)]
    whole = "".join(words)
    return whole in _TELLING_NAMES or whole.endswith("apikey") or not _TELLING_WORDS.isdisjoint(words)
