"""Adding to a suite's history, inside the transaction of the change that it records."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from audits.models import Event, Run, Suite, User

Kind = Event.Kind

_actor: ContextVar[Callable[[], User | None]] = ContextVar("actor", default=lambda: None)


@contextmanager
def acting(who: Callable[[], User | None]) -> Iterator[None]:
    """`who` is asked only when something is recorded. Outside any such block, a command is acting."""
    token = _actor.set(who)
    try:
        yield
    finally:
        _actor.reset(token)


def record(about: Suite | Run, kind: Kind, text: str, by: User | None = None) -> None:
    """`text` follows the actor's name. It must name no item, and give no verdict, answer, rate or seed."""
    suite_id, run_key = (about.suite_id, about.pk) if isinstance(about, Run) else (about.pk, None)
    Event.objects.create(suite_id=suite_id, run_key=run_key, kind=kind, text=text, by=by or _actor.get()())


def shares(people: Iterable[int]) -> str:
    """Who got how many, from one key for each piece of work."""
    counts = Counter(people)
    named = User.objects.filter(pk__in=counts).order_by("key").values_list("pk", "username")
    return ", ".join(f"{counts[pk]:,} to {name}" for pk, name in named)
