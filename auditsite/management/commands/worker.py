import signal
from pathlib import Path
from threading import Event, Thread
from typing import Annotated

from typer import Option

from audits.errors import Refused
from audits.management.base import ProductCommand
from auditsite.logs import log_everything
from auditsite.workers import supervise


class Command(ProductCommand):
    help = "Do the background work of servers started with --no-worker. It needs their data folder."

    def handle(
        self,
        heartbeat: Annotated[
            Path | None,
            Option(metavar="FILE", help="Touched while the database answers, for a health check."),
        ] = None,
    ) -> None:
        stopping = Event()
        for number in (signal.SIGTERM, signal.SIGINT):
            # In a thread, as the signal may come while this one holds the event's lock.
            signal.signal(number, lambda *_: Thread(target=stopping.set).start())
        if heartbeat:
            try:
                heartbeat.touch()
            except OSError as error:
                raise Refused(f"--heartbeat {heartbeat} cannot be written: {error.strerror}.") from error
        log_everything()
        self.note("handaudit is waiting for background work.")
        supervise(stopping, heartbeat)
