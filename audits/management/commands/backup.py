from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from audits.errors import Refused
from audits.management.base import AsJson, ProductCommand
from audits.services.backups import backup_write, described


class Command(ProductCommand):
    help = (
        "Write the whole installation to one file, as it stands at one moment. The server can keep running."
    )

    def handle(
        self,
        file: Annotated[Path | None, Argument(metavar="FILE", help="The same as --output.")] = None,
        output: Annotated[Path | None, Option(metavar="FILE", help="The file to write.")] = None,
        overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier backup.")] = False,
        as_json: AsJson = False,
    ) -> None:
        target = file or output
        if target is None or (file and output):
            raise Refused("Name one file to write, as in `handaudit backup --output audits.backup`.")
        held = backup_write(target, overwrite=overwrite)
        if not any(held.values()):
            self.note("This installation is empty. Check HANDAUDIT_HOME and DATABASE_URL.")
        if as_json:
            self.say_json({"output": str(target)} | held)
        else:
            self.say(f"Wrote {target}, with {described(held)}.")
            self.say("Keep it private: it holds every verdict, the password hashes and the secret key.")
