"""The database's settings."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import environ

from audits.errors import Refused

# A server that has vanished must fail a save in seconds, while the auditor is still there to retry.
_PATIENCE = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "tcp_user_timeout": 25_000,
}


def sqlite_settings(folder: Path) -> dict[str, Any]:
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / "handaudit.sqlite3",
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 20,
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        },
    }


def postgres_settings(url: str) -> dict[str, Any]:
    """No refusal quotes the URL, which may hold a password."""
    if not url.startswith(("postgres://", "postgresql://")):
        raise Refused("DATABASE_URL must start with postgres:// or postgresql://. Unset it to use SQLite.")
    try:
        parts = urlsplit(url)
        # An unescaped / or # in a password would pass the rest of it off as the host or the name.
        given = {} if "@" in parts.path + parts.fragment else environ.Env.db_url_config(url)
    except ValueError:
        given = {}
    if not (given.get("NAME") or "service" in given.get("OPTIONS", {})):
        raise Refused(
            "DATABASE_URL must look like postgres://USER:PASSWORD@HOST:5432/NAME, "
            "with any of / ? # @ [ ] in the password percent-encoded."
        )
    return given | {"CONN_HEALTH_CHECKS": True, "OPTIONS": _PATIENCE | given.get("OPTIONS", {})}
