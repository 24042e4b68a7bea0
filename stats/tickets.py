"""The draw. It uses only SHA-256, so that anyone can repeat it without this package."""

import hashlib
import heapq
from collections.abc import Iterable, Sequence
from functools import partial
from typing import TypeVar

from stats.checks import whole_number

Key = TypeVar("Key")


def ticket(seed: str, id: str) -> str:
    """The hex SHA-256 of `SEED:ID` in UTF-8."""
    try:
        return hashlib.sha256(f"{seed}:{id}".encode()).hexdigest()
    except UnicodeEncodeError:
        raise ValueError(f"The seed {seed!a} and the id {id!a} must both be valid Unicode text.") from None


def draw(seed: str, ids: Iterable[str], count: int) -> list[str]:
    """The `count` ids with the smallest tickets, smallest first, or all of them if there are fewer.

    The ids must be distinct. They are read once, and only `count` are held at a time.
    """
    count = whole_number(count, "The number of items to draw")
    return heapq.nsmallest(count, ids, key=partial(ticket, seed))


def draw_by_stratum(
    seed: str, items: Iterable[tuple[Key, str, int]], counts: Sequence[int]
) -> list[list[Key]]:
    """`draw` in every stratum, in one pass. Each item is a key, its id and its stratum's place in `counts`.

    Returns the keys. Little more than twice the counts are held at a time.
    """
    counts = [whole_number(count, "The number of items to draw") for count in counts]
    kept: list[list[tuple[bytes, Key]]] = [[] for _ in counts]
    # Digests sort as their hex does. One above its stratum's bar can no longer be drawn.
    bars = [b"\xff" * 33 if count else b"" for count in counts]
    sha256, prefix = hashlib.sha256, f"{seed}:"
    for key, id, stratum in items:
        digest = sha256((prefix + id).encode()).digest()
        if digest < bars[stratum]:
            lowest, count = kept[stratum], counts[stratum]
            lowest.append((digest, key))
            if len(lowest) > 2 * count:
                lowest.sort()
                del lowest[count:]
                bars[stratum] = lowest[-1][0]
    return [[key for _, key in sorted(lowest)[:count]] for lowest, count in zip(kept, counts, strict=True)]


def overlap_order(seed: str, ids: Iterable[str], attempt: int = 1) -> list[str]:
    """All the ids, in the order in which they are chosen for a second reader."""
    attempt = whole_number(attempt, "The attempt", least=1)
    label = "overlap" if attempt == 1 else f"overlap{attempt}"
    return sorted(ids, key=partial(ticket, f"{seed}:{label}"))
