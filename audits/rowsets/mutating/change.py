"""A request for one mutation."""

from dataclasses import dataclass
from typing import Literal

from audits.rowsets.reads import Reads
from audits.rowsets.values import Cell

Kind = Literal["grow", "rewrite", "thin", "shuffle", "witness", "rename", "remove", "stretch", "empty"]


@dataclass(frozen=True, slots=True)
class Change:
    """The same change to the same content gives the same rows. With `reads` it is aimed at a query."""

    kind: Kind
    seed: str
    variant: int = 0
    sql: str = ""
    reads: Reads = frozenset()
    values: tuple[Cell, ...] = ()  # from the query's answer
