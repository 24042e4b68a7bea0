"""Commands forked from a process that has only imported the code. Most of a start is importing."""

import json
import os
import sys
from importlib import import_module

import django
from django.db import connections

from auditsite import cli
from benchmarks.durability.site import Site, kill_by_id


class Forks:
    def __init__(self, site: Site) -> None:
        self._site, self._alive = site, list[int]()
        self._parent = site.python("-m", "benchmarks.durability.forks")

    def start(self, *arguments: object) -> None:
        assert self._parent.stdin and self._parent.stdout
        print(json.dumps(list(map(str, arguments))), file=self._parent.stdin, flush=True)
        self._alive.append(next(int(line[4:]) for line in self._parent.stdout if line.startswith("pid ")))

    def serve(self) -> int:
        self.start("serve", "--port", 0)
        return self._site.port_of(self._parent)

    def kill_all(self) -> None:
        while self._alive:
            kill_by_id(self._alive.pop())

    def close(self) -> None:
        self.kill_all()
        self._parent.communicate()


def _fork_on_request() -> None:
    django.setup()
    for module in (
        "auditsite.urls",
        "auditsite.management.commands.serve",
        "audits.management.commands.import",
    ):
        import_module(module)
    connections.close_all()
    # No child is reaped, so its id cannot pass to another process before it is killed.
    for line in sys.stdin:
        if os.fork() == 0:
            print(f"\npid {os.getpid()}", flush=True)
            sys.argv[1:] = json.loads(line)
            try:
                cli.main()
            except BaseException:
                print("\nfailed", sys.argv[1], flush=True)
                raise
            return


if __name__ == "__main__":
    _fork_on_request()
