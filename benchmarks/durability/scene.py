"""Sets up the installation that the environment names: a run, its people and an open audit."""

import json
import sys
from pathlib import Path

import django

from benchmarks.durability.people import PASSWORD

AUDITORS = ("ana", "ben", "chi")


def write_run(path: Path, items: int) -> Path:
    lines = (
        {"id": n, "input": f"Question {n}?", "candidate": f"Answer {n}", "verdict": n % 3 > 0}
        for n in range(items)
    )
    path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return path


def set_up(file: Path, sample: int) -> None:
    from django.core.management import call_command

    from audits.figures.design import Design
    from audits.formats import read_run
    from audits.services import accounts, members, plans, runs

    call_command("migrate", verbosity=0)
    run = runs.run_import("suite/audited", read_run(file), file=file.name).run
    people = {name: members.user_ensure(name) for name in ("admin", *AUDITORS)}
    for name, user in people.items():
        members.roles_grant(run.suite, user, ["auditor" if name in AUDITORS else "admin"])
        accounts.password_set(user, PASSWORD)
    plans.audit_create(run, plans.Plan("audit", Design(size=sample), [people[name] for name in AUDITORS]))


if __name__ == "__main__":
    django.setup()
    set_up(Path(sys.argv[1]), int(sys.argv[2]))
