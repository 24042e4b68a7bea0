"""Values that are like a given one, and are not it."""

import re
from random import Random

from audits.rowsets.values import Cell, RawText

KEY_REACH = 9_999_999  # far enough to miss the keys that are there

_DATE = re.compile(r"[12][0-9]{3}-[0-9]{2}")
_FAR = 10**10
_LARGEST = 2**62


def another(value: Cell, declared: str, random: Random, reach: int = 9) -> Cell:
    """Of the same type. A number grows by at most `reach`."""
    step = random.randint(1, reach)
    match value:
        case None:
            return another(blank(declared), declared, random, reach)
        case int():
            return value + step if value < _LARGEST else value - step
        case float():
            return value + step * max(1.0, abs(value) // 64) if abs(value) < 1e300 else float(step)
        case str() if _DATE.match(value):
            return f"{int(value[:4]) + step % 900}{value[4:]}"
        case str():
            # Digits stay digits: they may refer to a numeric key.
            return f"{value}{step}" if value.isdigit() or not value else f"{value} {step}"
        case bytes():
            return value + str(step).encode()
        case _:
            return RawText(value.data + str(step).encode())


def extreme(value: Cell, random: Random, *, high: bool) -> Cell:
    """One that sorts after ordinary values, or before them, and ties with none."""
    step = random.randint(1, KEY_REACH)
    if isinstance(value, int | float):
        return (_FAR + step) * (1 if high else -1)
    return f"{'~' if high else '!'}{step}" if isinstance(value, str) else value


def blank(declared: str) -> Cell:
    """A value for a column that has none to imitate."""
    if "int" not in declared and any(word in declared for word in ("char", "clob", "text")):
        return "new"
    if "date" in declared or "time" in declared:
        return "2001-02-03"
    return b"new" if "blob" in declared else 1
