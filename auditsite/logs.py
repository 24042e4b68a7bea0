"""Log lines that hold no item text and no secret."""

import logging
import re
import sys
import threading
import time
import traceback
from typing import Any

from audits.outages import chain_of, code_of, described, outage_of

_OURS = ("audits", "auditsite")
_PATH = re.compile(r"(?<!\w)/\S+")
_CREDENTIALS = re.compile(r"(?<=://)\S+@")
_LINK = re.compile(r"(/(?:join|setup|shared)/)[^/\s]+")

logger = logging.getLogger(__name__)


class Discreet(logging.Formatter):
    """Says where and what kind, but never with which values."""

    def format(self, record: logging.LogRecord) -> str:
        at = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        line = f"{at} {record.levelname} {record.name}: {_message(record)}"
        error = record.exc_info[1] if record.exc_info else None
        if error is None or record.name.startswith("django.security"):
            return line
        if outage := outage_of(error):
            return f"{line} {outage} {code_of(error)}".strip()
        return "\n".join([line, *map(_trace, reversed(list(chain_of(error))))])


def log_everything() -> None:
    """Python would print warnings and uncaught exceptions itself, values included."""

    def uncaught(error: BaseException | None) -> None:
        logger.error("Uncaught exception.", exc_info=error)

    logging.captureWarnings(True)
    sys.excepthook = lambda kind, error, trace: uncaught(error)
    threading.excepthook = lambda failure: uncaught(failure.exc_value)


def _message(record: logging.LogRecord) -> str:
    if (request := getattr(record, "request", None)) is not None:
        match = getattr(request, "resolver_match", None)
        route = f"/{match.route}" if match else "(no route)"
        return f"{getattr(request, 'method', '')} {route} {getattr(record, 'status_code', '')}"
    if record.name == "py.warnings":
        return "".join(record.getMessage().partition("Warning")[:2])
    ours = record.name.partition(".")[0] in _OURS
    text = str(record.msg) if ours else _PATH.sub("…", str(record.msg))
    if record.args and isinstance(record.args, tuple):
        try:
            text %= tuple(_shown(value, ours) for value in record.args)
        except (TypeError, ValueError):
            text += " …"
    return _LINK.sub(r"\1…", _CREDENTIALS.sub("…@", text))


def _shown(value: Any, ours: bool) -> Any:
    if isinstance(value, BaseException):
        return described(value)
    return value if ours or isinstance(value, int | float) else "…"


def _trace(error: BaseException) -> str:
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{frames}{type(error).__name__} {code_of(error)}".strip()
