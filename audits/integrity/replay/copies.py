"""Changed copies of one database, in a temporary folder."""

import hashlib
import shutil
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from audits.rowsets import Database, RowSet
from audits.rowsets.mutating import Change, Kind, mutate
from audits.rowsets.reads import Reads
from audits.rowsets.worker import Worker

_GENERIC: tuple[Kind, ...] = ("grow", "rewrite", "shuffle", "thin")
_AIMED: tuple[tuple[Kind, int], ...] = (
    *(("witness", variant) for variant in range(4)),
    ("rename", 0),
    ("remove", 0),
    *((kind, variant) for variant in range(2) for kind in ("stretch", "shuffle", "thin")),
)
_MOST_VALUES = 5
_MOST_EMPTIED = 4


@dataclass(frozen=True, slots=True)
class Copy:
    """`done` counts the rows that were changed, or has the error that stopped that."""

    path: Path
    done: RowSet


class Copies:
    """Threads share it. It holds the generic copies, and one aimed copy for each thread."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._folder = TemporaryDirectory(prefix="handaudit-replay-")
        self._numbers = count()
        self._generic: dict[Kind, Copy] = {}
        self._locks = {kind: Lock() for kind in _GENERIC}

    def close(self) -> None:
        self._folder.cleanup()

    def generic(self, worker: Worker) -> Iterator[Copy]:
        """Each is built when it is first needed, and serves every item."""
        for kind in _GENERIC:
            with self._locks[kind]:
                if kind not in self._generic:
                    self._generic[kind] = self._build(worker, Change(kind, self.database.sha256))
            yield self._generic[kind]

    def aimed(self, worker: Worker, sql: str, reads: Reads, answer: RowSet) -> Generator[Copy, None, None]:
        """Each lasts until the next is asked for."""
        seed = hashlib.sha256(f"{self.database.sha256}{sql}".encode(errors="surrogatepass")).hexdigest()
        cells = (cell for row in answer.rows[:_MOST_VALUES] for cell in row if cell is not None)
        values = tuple(dict.fromkeys(cells))[:_MOST_VALUES]
        tables = min(_MOST_EMPTIED, len({table for table, _ in reads}))
        emptied: list[tuple[Kind, int]] = [("empty", number) for number in range(tables)]
        for kind, variant in (*_AIMED, *emptied):
            if values or kind not in ("rename", "remove"):
                copy = self._build(worker, Change(kind, seed, variant, sql, reads, values))
                try:
                    yield copy
                finally:
                    copy.path.unlink(missing_ok=True)

    def _build(self, worker: Worker, change: Change) -> Copy:
        path = Path(self._folder.name).resolve() / f"{next(self._numbers)}.sqlite"
        try:
            shutil.copyfile(self.database.path, path)
        except OSError as error:
            done = RowSet(error=error.strerror or "it could not be copied")
        else:
            done = worker.call(mutate, path, change)
        if not done.rows:
            path.unlink(missing_ok=True)
        return Copy(path, done)
