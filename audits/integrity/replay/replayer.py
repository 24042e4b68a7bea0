"""Replay a stream of cases on several cores, one db_id at a time."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from itertools import groupby
from queue import LifoQueue
from typing import Self
from weakref import WeakSet

from audits.integrity.case import Case
from audits.integrity.replay.copies import Copies
from audits.integrity.replay.declining import reason_in_the_text
from audits.integrity.replay.queries import replay_queries
from audits.integrity.replay.record import NOT_TRIED, Replay
from audits.rowsets import Database, Limits
from audits.rowsets.cores import usable_cores
from audits.rowsets.worker import Worker

_AHEAD = 16  # cases for each core, so that a slow one leaves none idle

_Replays = Generator[tuple[Case, Replay | None], None, None]


class Replayer:
    """Use it in a `with` block, from one thread. The original databases are only read.

    `databases` gives the files of a db_id. They are not needed after it is next called.
    """

    def __init__(
        self, databases: Callable[[str], Sequence[Database]], limits: Limits, cores: int | None = None
    ) -> None:
        self._databases = databases
        self._workers = [Worker(limits) for _ in range(cores or usable_cores())]
        # Last in, first out, so that a process is started only when the others are busy.
        self._idle: LifoQueue[Worker] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)
        self._streams: WeakSet[_Replays] = WeakSet()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        # An exception in the caller's loop leaves its generator suspended.
        for stream in list(self._streams):
            stream.close()
        for worker in self._workers:
            worker.close()

    def replays(self, cases: Iterable[Case]) -> _Replays:
        """Each case with its replay, in order; None without a db_id. Grouping by db_id saves time."""
        stream = self._stream(cases)
        self._streams.add(stream)
        return stream

    def _stream(self, cases: Iterable[Case]) -> _Replays:
        for db_id, group in groupby(cases, key=lambda case: case.db_id):
            if not db_id:
                yield from ((case, None) for case in group)
            elif databases := self._databases(db_id):
                yield from self._group(group, databases)
            else:
                yield from ((case, NOT_TRIED) for case in group)

    def _group(self, cases: Iterator[Case], databases: Sequence[Database]) -> _Replays:
        waiting: deque[tuple[Case, Future[Replay]]] = deque()
        with ExitStack() as stack:
            copies = [stack.enter_context(closing(Copies(database))) for database in databases]
            threads = stack.enter_context(ThreadPoolExecutor(len(self._workers), thread_name_prefix="replay"))
            try:
                for case in cases:
                    waiting.append((case, threads.submit(self._replay, case, copies)))
                    while waiting and (len(waiting) > _AHEAD * len(self._workers) or waiting[0][1].done()):
                        case, work = waiting.popleft()
                        yield case, work.result()
                for case, work in waiting:
                    yield case, work.result()
            except BaseException:
                self._stop(threads)
                raise

    def _replay(self, case: Case, copies: Sequence[Copies]) -> Replay:
        if reason := reason_in_the_text(case):
            return Replay(declined=reason)
        worker = self._idle.get()
        try:
            return replay_queries(case, copies, worker)
        finally:
            self._idle.put(worker)

    def _stop(self, threads: ThreadPoolExecutor) -> None:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.interrupt()
        threads.shutdown()
        for worker in self._workers:
            worker.close()
