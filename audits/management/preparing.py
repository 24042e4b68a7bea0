"""Brings the database to this version, before any command uses it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks
from django.core.management import call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from audits.errors import Refused
from audits.models import Secret
from audits.models.sql import execute
from audits.outages import described

MIGRATION_LOCK = int.from_bytes(b"handaudi")
_KEY = "secret_key"


def database_prepare() -> None:
    if database_open():
        with migrating() as pending:
            if pending:
                call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    key_adopt()


def database_open() -> list[str]:
    """Connect, and refuse a newer release's database. Returns the migrations that it lacks."""
    # Two processes cannot turn on a new SQLite file's write-ahead log at once.
    with _alone() if connection.vendor == "sqlite" else nullcontext():
        _connect()
    return _pending()


@contextmanager
def migrating(*, maybe_back: bool = False) -> Iterator[list[str]]:
    """Alone, and after a copy. Gives what is still pending: another process may have been quicker."""
    with _alone():
        pending, new = _pending(), not connection.introspection.table_names()
        if connection.vendor == "postgresql" and new:
            _require_unicode()
        if connection.vendor == "sqlite" and (pending or maybe_back) and not new:
            _copy_before(f"migrate-{timezone.now():%Y%m%d-%H%M%S}" if maybe_back else pending[0])
        yield pending


def key_adopt() -> None:
    if key := Secret.objects.filter(name=_KEY).values_list("value", flat=True).first():
        settings.SECRET_KEY = key


def key_share() -> None:
    """For servers alone: a command on another machine must not replace the key that people signed in with."""
    Secret.objects.get_or_create(name=_KEY, defaults={"value": settings.SECRET_KEY})
    key_adopt()


def _connect() -> None:
    given = connection.settings_dict
    try:
        connection.ensure_connection()
    except (Error, ImproperlyConfigured) as error:
        if connection.vendor == "sqlite":
            raise Refused(
                f"The database cannot be used ({given['NAME']}, in HANDAUDIT_HOME): {described(error)}"
            ) from error
        why = str(error).partition("\n")[0]
        why = why.replace(given["PASSWORD"], "…") if given["PASSWORD"] else why
        raise Refused(f"The database in DATABASE_URL cannot be reached: {why}") from error


def _require_unicode() -> None:
    encoding = connection.connection.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        raise Refused(
            f"The database in DATABASE_URL has the encoding {encoding}, which cannot hold every item. "
            "Create it with `createdb --encoding UTF8 --template template0`."
        )


def _pending() -> list[str]:
    executor = MigrationExecutor(connection)
    loader = executor.loader
    unknown = loader.applied_migrations.keys() - loader.disk_migrations.keys()
    if newer := sorted(name for app, name in unknown if app == "audits"):
        raise Refused(
            f"A newer handaudit has upgraded this database (to {newer[-1]}), so this one leaves it alone. "
            "Install the newer version, or go back to a copy from before the upgrade."
        )
    return [str(migration) for migration, _ in executor.migration_plan(loader.graph.leaf_nodes())]


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with (settings.DATA_FOLDER / "migrate.lock").open("w") as lock:
            locks.lock(lock, locks.LOCK_EX)
            yield
        return
    execute("SELECT pg_advisory_lock(%s)", MIGRATION_LOCK)
    try:
        yield
    finally:
        if connection.connection is not None:  # Django's commands close it, which frees the lock.
            execute("SELECT pg_advisory_unlock(%s)", MIGRATION_LOCK)


def _copy_before(migration: str) -> None:
    copy = Path(connection.settings_dict["NAME"]).with_name(f"before-{migration}.sqlite3")
    draft = copy.with_suffix(".part")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as target:
            connection.connection.backup(target)
        draft.replace(copy)
    except (OSError, sqlite3.Error) as error:
        draft.unlink(missing_ok=True)
        raise Refused(f"The database was not upgraded, as it cannot be copied to {copy}: {error}.") from error
