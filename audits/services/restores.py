"""Loading a backup into an empty database: all of it, or nothing."""

from typing import IO

from django.apps.registry import Apps
from django.db import DataError, IntegrityError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from audits.errors import BadFile, Refused
from audits.formats.backup_file import Header, check_backup, read_tables
from audits.models import Check, Secret
from audits.models.sql import execute, first_row
from audits.services.backup_tables import APP, fields_of, keys_continue_after, rows_insert, tables_of
from audits.services.checks import INTERRUPTED

_UNFIT = "this backup cannot be loaded, and nothing was changed."


def backup_check(file: IO[bytes], name: str) -> Header:
    """Whether it is whole, and from this release or an earlier one. It needs no database."""
    header = check_backup(file, name)
    graph = MigrationLoader(None).graph
    if unknown := [one for one in header.migrations if (APP, one) not in graph.nodes]:
        raise BadFile(
            name,
            None,
            f"this backup is from a newer release ({header.release!r}, with the migration {unknown[-1]!r}). "
            "Upgrade handaudit first.",
        )
    if not header.migrations:
        raise BadFile(name, None, f"{_UNFIT} It names no migration.")
    return header


def require_empty() -> None:
    """It may have no tables yet, or those of another release. A server that merely started made only secrets."""
    ours = {*_tables(), *connection.introspection.django_table_names(), "django_migrations"}
    foreign = sorted(set(connection.introspection.table_names()) - ours)
    kept = (table for table in _tables() if table != Secret._meta.db_table)
    if foreign or any(first_row(f"SELECT 1 FROM {table} LIMIT 1") for table in kept):
        why = f" (it has another program's table, {foreign[0]!r})" if foreign else ""
        raise Refused(
            f"This database is not empty{why}, so nothing was restored. Point HANDAUDIT_HOME at a new folder, "
            "or DATABASE_URL at a new database."
        )


def backup_restore(file: IO[bytes], name: str, header: Header) -> None:
    """Take the prepared, empty tables back to the backup's migration, load them, and migrate forward.

    Both engines change tables inside a transaction, so even a kill leaves the database as it was.
    """
    # SQLite can stop checking references, as a migration needs, only outside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        if connection.vendor == "postgresql":
            execute(f"LOCK TABLE {', '.join(_tables())} IN EXCLUSIVE MODE")
        require_empty()
        Secret.objects.all().delete()
        keys = _load(file, name, _migrate(max(header.migrations)))
        _continue_after(keys)
        _migrate(None)
        _continue_after(keys)  # Again, as SQLite forgets them for each table that a migration rebuilds.
        Check.objects.filter(state=Check.State.WORKING).update(state=Check.State.STOPPED, problem=INTERRUPTED)
        if connection.vendor == "postgresql":
            execute(f"ANALYZE {', '.join(_tables())}")


def _tables() -> list[str]:
    return [table for table in connection.introspection.table_names() if table.startswith(f"{APP}_")]


def _migrate(migration: str | None) -> Apps:
    """To this one, or to the latest. Returns the models as they then stand."""
    executor = MigrationExecutor(connection)
    targets = [(APP, migration)] if migration else executor.loader.graph.leaf_nodes(APP)
    return executor.migrate(targets).apps


def _load(file: IO[bytes], name: str, apps: Apps) -> dict[str, int]:
    """References are checked only at the end, so the tables may refer to each other in circles."""
    awaited, keys = tables_of(apps), {}
    try:
        for table, rows in read_tables(file, name):
            model = awaited.pop(table.table, None)
            if model is None or sorted(table.columns) != sorted(fields_of(model)):
                raise BadFile(name, None, f"{_UNFIT} Its table {table.table!r} does not fit its migration.")
            rows_insert(model, table.columns, rows)
            keys[table.table] = table.last_key
        connection.check_constraints()
    except (DataError, IntegrityError, ValueError, TypeError, IndexError, OverflowError) as error:
        raise BadFile(name, None, f"{_UNFIT} {error}") from error
    if awaited:
        raise BadFile(name, None, f"{_UNFIT} It lacks the table {min(awaited)}.")
    return keys


def _continue_after(keys: dict[str, int]) -> None:
    for table in keys.keys() & _tables():
        keys_continue_after(table, keys[table])
