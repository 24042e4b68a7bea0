"""Finding things by the names that people type."""

from collections.abc import Iterable

from audits.errors import Refused
from audits.figures.names import name_key
from audits.models import Audit, Comparison, Run, Suite, User
from audits.services.guards import checked_name


def comma_separated(values: Iterable[str]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]


def split_run_name(path: str) -> tuple[str, str]:
    suite, slash, run = path.partition("/")
    if not slash:
        raise Refused(f"A run is written SUITE/RUN, not {path!r}.")
    return checked_name(suite, "The suite's name"), checked_name(run, "The run's name")


def run_named(path: str) -> Run:
    suite, name = split_run_name(path)
    runs = Run.objects.select_related("suite")
    if run := runs.filter(suite__name=suite, name=name).first():
        return run
    raise Refused(f"There is no run {path!r}.{_latest([str(run) for run in runs.order_by('-pk')[:10]])}")


def audit_named(name: str) -> Audit:
    audits = Audit.objects.select_related("run__suite")
    if audit := audits.filter(name=checked_name(name, "The audit's name")).first():
        return audit
    raise Refused(
        f"There is no audit {name!r}.{_latest([audit.name for audit in audits.order_by('-pk')[:10]])}"
    )


def comparison_named(name: str) -> Comparison:
    if found := Comparison.objects.filter(name=checked_name(name, "The comparison's name")).first():
        return found
    latest = Comparison.objects.order_by("-pk").values_list("name", flat=True)[:10]
    raise Refused(f"There is no comparison {name!r}.{_latest(list(latest))}")


def member_named(suite: Suite, name: str, role: str) -> User:
    if (
        user := suite.holders(role)
        .filter(key=name_key(checked_name(name, f"The {role}'s name", 150)))
        .first()
    ):
        return user
    raise Refused(f"{name!r} does not hold the {role} role in {suite.name}. `handaudit user add` grants it.")


def _latest(names: list[str]) -> str:
    return f" The latest are: {', '.join(names)}." if names else ""
