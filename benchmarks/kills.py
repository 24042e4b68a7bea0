"""Kills the server while simulated auditors answer and an import runs, then checks what the database kept.

Everything runs on loopback, in a scratch installation. It needs Linux, and exits 1 if it finds a fault.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from benchmarks.cluster import Cluster, scratch_cluster
from benchmarks.durability.faults import answer_faults, run_faults
from benchmarks.durability.forks import Forks
from benchmarks.durability.people import Auditor, Person
from benchmarks.durability.scene import AUDITORS, write_run
from benchmarks.durability.site import Site, wait_until

ITEMS = 3000


class Trial:
    def __init__(self, site: Site, seed: str, cluster: Cluster | None = None) -> None:
        self.site, self.counts, self.faults = site, Counter[str](), list[str]()
        self.acknowledged: dict[str, list[tuple[str, str]]] = {}
        self._cluster, self._random, self._port = cluster, random.Random(seed), 0
        self._file = write_run(site.home / "run.jsonl", ITEMS)
        self._admin = Person("admin")
        self._auditors = [Auditor(name, seed, lambda: self._port) for name in AUDITORS]
        self._cut_short: list[str] = []

    def run(self, kills: int, restarts: int = 0, tell: Callable[[int], object] = lambda done: None) -> None:
        blows = [self._kill_server] * kills + [self._crash_database] * restarts
        self._random.shuffle(blows)
        sample = min(ITEMS, 30 * len(blows))
        self.site.finish(self.site.python("-m", "benchmarks.durability.scene", self._file, sample))
        self._forks = Forks(self.site)
        try:
            self._port = self._forks.serve()
            for person in (self._admin, *(auditor.person for auditor in self._auditors)):
                person.sign_in(self._port)
            for auditor in self._auditors:
                auditor.start()
            for number, blow in enumerate(blows):
                name, way = f"import-{number:04}", "worker" if number % 4 == 1 else "command"
                self._await_answers()
                (self._upload if way == "worker" else self._import)(name)
                self._await_moment(name)
                blow()
                self._look_at(name, way)
                tell(number + 1)
            self._await_answers()
            self._stop_auditors()
            self._import_again()
        finally:
            for auditor in self._auditors:
                auditor.stopping.set()
            self._port = 0
            self._forks.close()
        self.faults += answer_faults(self.site, self.acknowledged) + run_faults(self.site, ITEMS)

    def _kill_server(self) -> None:
        self._port = 0
        self._forks.kill_all()
        self.counts["server kills"] += 1
        self._port = self._forks.serve()

    def _crash_database(self) -> None:
        """The server lives on, and must find the database again by itself."""
        assert self._cluster
        self._cluster.crash()
        self.site.disconnect()
        self._cluster.start()
        self.counts["database restarts"] += 1
        self._await_answers()

    def _await_answers(self) -> None:
        before = {auditor: auditor.saves for auditor in self._auditors}
        wait_until(lambda: all(one.saves > saves for one, saves in before.items()), "an answer from everyone")

    def _import(self, name: str) -> None:
        self._forks.start("import", self._file, "--run", f"suite/{name}")

    def _upload(self, name: str) -> None:
        page = self._admin.upload(self._port, "/import/", self._file.read_bytes()).location
        state = f"SELECT state FROM audits_upload WHERE token = '{page.split('/')[2]}'"
        wait_until(lambda: self.site.rows(state) == [("checked",)], "the preview")
        self._admin.post(self._port, page, {"suite": "suite", "name": name, "import": ""})

    def _await_moment(self, name: str) -> None:
        """Measured in items stored and not in seconds, so that it falls inside the import on any machine."""
        stored = self._random.randrange(ITEMS)
        held = "SELECT COUNT(*) FROM audits_item WHERE run_id = run.id"
        reached = f"SELECT 1 FROM audits_run run WHERE name = '{name}' AND ({held}) >= {stored}"
        wait_until(lambda: self.site.rows(reached), name)
        time.sleep(self._random.uniform(0, 0.02))

    def _look_at(self, name: str, way: str) -> None:
        # Before the table is read: a run that is hidden then was hidden for the page too.
        home = self._admin.send(self._port, "/")
        hidden = not self._shown(name)
        self.counts[f"imports by {way}, {'cut short' if hidden else 'finished first'}"] += 1
        self._cut_short += [name] * hidden
        if home.status != 200:
            self.faults.append(f"broken: Home answers {home.status} after {name}")
        elif hidden and name.encode() in home.body:
            self.faults.append(f"half run: Home shows {name}")

    def _stop_auditors(self) -> None:
        for auditor in self._auditors:
            auditor.stopping.set()
            auditor.join()
            self.acknowledged |= auditor.acknowledged
            self.faults += auditor.faults
            self.counts["answers acknowledged"] += auditor.saves
            self.counts["answers sent more than once"] += auditor.retried

    def _import_again(self) -> None:
        """What a killed import left must not stand in the way of its name."""
        for name in self._cut_short[-1:]:
            self._import(name)
            wait_until(partial(self._shown, name), f"{name}, imported again")

    def _shown(self, name: str) -> bool:
        return bool(self.site.rows(f"SELECT 1 FROM audits_run WHERE name = '{name}' AND ready"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="of the server")
    parser.add_argument("--postgres", action="store_true", help="start a PostgreSQL cluster, and use it")
    parser.add_argument("--restarts", type=int, default=10, help="of that cluster, without a checkpoint")
    parser.add_argument("--seed", default="kills")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(prefix="handaudit-kills-") as home,
        scratch_cluster() if options.postgres else nullcontext() as cluster,
    ):
        trial = Trial(Site(Path(home), cluster.url if cluster else ""), options.seed, cluster)
        trial.run(
            options.kills, options.restarts if cluster else 0, partial(print, end="\r", file=sys.stderr)
        )
    for what, number in [*sorted(trial.counts.items()), ("faults", len(trial.faults))]:
        print(f"{number:8,}  {what}")
    sys.exit("\n".join(trial.faults) or 0)


if __name__ == "__main__":
    main()
