"""A run's slots, counted. It is small whatever the run's size, so pages never read every pass."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from audits.errors import Refused, some
from audits.integrity.categories import Category
from audits.integrity.claims import BlindSpot
from audits.integrity.slots import Slots, State, standing_of
from audits.integrity.verdicts import Standing, combined


class Mark(NamedTuple):
    """A slot without its item's own words."""

    category: Category
    state: State
    spot: BlindSpot | None


@dataclass
class Tally:
    standings: Counter[Standing] = field(default_factory=Counter)  # of the examined passes
    marks: Counter[Mark] = field(default_factory=Counter)
    rungs: Counter[str] = field(default_factory=Counter)

    @property
    def excluded(self) -> int:
        return sum(count for standing, count in self.standings.items() if standing.excluded)

    @property
    def posture(self) -> Standing:
        return combined(+self.standings)

    def count(self, slots: Slots, times: int = 1) -> None:
        self.standings[standing_of(slots)] += times
        for category, slot in slots.items():
            self.marks[Mark(category, slot.state, slot.spot)] += times


def tally_of(passes: Iterable[str], examined: Iterable[tuple[str, Slots]]) -> Tally:
    """Pairs the judge's passes with their slots by id, in any order. In the same order it holds no ids."""
    tally = Tally()
    surplus: Counter[str] = Counter()
    for passed, examination in zip_longest(passes, examined):
        steps = [] if passed is None else [(passed, 1)]
        if examination is not None:
            id, slots = examination
            steps.append((id, -1))
            tally.count(slots)
            tally.rungs.update(slot.rung for slot in slots.values() if slot.rung)
        for id, step in steps:
            if total := surplus.pop(id, 0) + step:
                surplus[id] = total
    if surplus:
        sides = {"Passed but not examined": +surplus, "Examined but not a pass, or examined twice": -surplus}
        listed = " ".join(f"{what}: {some(list(ids))}." for what, ids in sides.items() if ids)
        raise Refused(f"The ids do not line up, so the two rates would not share a denominator. {listed}")
    return tally


def dump_tally(tally: Tally) -> str:
    marks = [[m.category, m.state, m.spot and asdict(m.spot), count] for m, count in tally.marks.items()]
    standings = {standing.word: count for standing, count in tally.standings.items()}
    return json.dumps({"standings": standings, "marks": marks, "rungs": tally.rungs})


def load_tally(text: str) -> Tally:
    shape = json.loads(text)
    marks = {
        Mark(Category(category), state, spot and BlindSpot(**spot)): count
        for category, state, spot, count in shape["marks"]
    }
    standings = {Standing[word.upper()]: count for word, count in shape["standings"].items()}
    return Tally(Counter(standings), Counter(marks), Counter(shape["rungs"]))
