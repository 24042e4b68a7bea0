"""Checks and locks that several services share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

from audits.errors import Refused
from audits.models import Audit, Round, Run
from audits.models.sql import execute

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@contextmanager
def changing(run_id: int) -> Iterator[None]:
    """A transaction that runs alone among those that change this run's audits.

    Read what a rule depends on inside it. SQLite's IMMEDIATE transactions already run one at a time.
    """
    with transaction.atomic():
        if connection.features.has_select_for_update:
            execute("SELECT 1 FROM audits_run WHERE id = %s FOR NO KEY UPDATE", run_id)
        yield


@contextmanager
def keeping(run: Run) -> Iterator[None]:
    """`changing`, for adding something that would be in the way of a deletion that has already begun."""
    with changing(run.pk):
        if not Run.objects.filter(pk=run.pk).exists():
            raise Refused(f"{run} has been deleted.")
        yield


def open_round(audit: Audit) -> Round:
    round = audit.current_round()
    if round.state != Round.State.OPEN:
        raise Refused(f"The round of {audit.name} is {round.state}, so it can no longer be changed.")
    return round


def checked_text(text: str, what: str, limit: int, *, required: bool = False) -> str:
    text = text.replace("\r\n", "\n").strip()
    if _UNSTORABLE.search(text):
        raise Refused(f"{what} holds a NUL or a character that is not valid Unicode.")
    if len(text) > limit:
        raise Refused(f"{what} has {len(text):,} characters; the limit is {limit:,}.")
    if required and not text:
        raise Refused(f"{what} cannot be empty.")
    return text


def one_line(text: str, limit: int = 500) -> str:
    """A name that a file gave, made fit to store: nobody is there to correct it."""
    return _UNSTORABLE.sub("?", _CONTROL.sub(" ", text)).strip()[:limit]


def checked_name(name: str, what: str, limit: int = 100, *, required: bool = True) -> str:
    name = checked_text(name, what, limit, required=required)
    if _CONTROL.search(name):
        raise Refused(f"{what} cannot hold line breaks or other control characters.")
    return name
