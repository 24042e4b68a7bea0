"""Waitress's loop, with a clean stop. Its own drops queued requests, and replies that are not yet sent."""

import logging
import signal
import time
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer

PATIENCE_SECONDS = 30  # longer than a save waits for a locked SQLite file

logger = logging.getLogger(__name__)


class Loop:
    """The first SIGTERM or Ctrl-C finishes the requests in flight, and a second gives them up."""

    def __init__(self, sockets: dict[int, Any]) -> None:
        self.sockets, self.signals = sockets, 0
        self.listeners: list[Any] = [each for each in sockets.values() if isinstance(each, BaseWSGIServer)]
        self.port: int = self.listeners[0].effective_port
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._signalled)

    def run(self) -> None:
        while not self.signals:
            self._turn(1)
        deadline = time.monotonic() + PATIENCE_SECONDS
        self._stop_listening(deadline)
        logger.info("Stopping, once the requests in flight are answered.")
        while self._channels() and self.signals == 1 and time.monotonic() < deadline:
            self._turn(0.05)
            for channel in self._channels():
                if not (channel.request or channel.requests or channel.total_outbufs_len):
                    channel.will_close = True
        if left := len(self._channels()):
            logger.warning("Stopped with %d requests unanswered.", left)

    def _signalled(self, *_: object) -> None:
        self.signals += 1
        self.listeners[0].pull_trigger()

    def _stop_listening(self, deadline: float) -> None:
        # Connections that the kernel has accepted would be reset. Each turn takes one in.
        known: set[int] = set()
        while self.sockets.keys() - known and time.monotonic() < deadline:
            known = set(self.sockets)
            self._turn(0)
        for listener in self.listeners:
            wasyncore.dispatcher.close(listener)  # Its own `close` takes the threads' trigger with it.

    def _channels(self) -> list[HTTPChannel]:
        return [each for each in list(self.sockets.values()) if isinstance(each, HTTPChannel)]

    def _turn(self, seconds: float) -> None:
        wasyncore.loop(seconds, use_poll=True, map=self.sockets, count=1)
