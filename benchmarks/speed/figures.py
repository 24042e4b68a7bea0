"""What a measurement is given, and what it gives."""

from dataclasses import dataclass
from pathlib import Path

WARM_UP = 20


@dataclass(frozen=True)
class Setting:
    server: str | None  # PostgreSQL's, or none for SQLite
    folder: Path  # for run files
    rows: list[str]
    small: int
    medium: int
    large: int
    saves: int
    auditors: int
    seconds: int

    @property
    def sample(self) -> int:
        return WARM_UP + self.saves + 1


@dataclass(frozen=True)
class Figure:
    work: str
    against: str
    ours: float
    baseline: float
    unit: str
    target: str = ""
    met: bool = True
    note: str = ""

    def __str__(self) -> str:
        ours, baseline = (f"{value:.{(value < 100) + (value < 2)}f}" for value in (self.ours, self.baseline))
        note = f", {self.note}" if self.note else ""
        ratio = f"{self.ours / self.baseline:.2f}×"
        return f"{ours} / {baseline} {self.unit} = {ratio}{note}{'' if self.met else ', **missed**'}"


def ratio(work: str, against: str, ours: float, baseline: float, unit: str, most: float) -> Figure:
    return Figure(work, against, ours, baseline, unit, f"{most:g}×", ours <= most * baseline)
