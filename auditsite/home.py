"""The data folder, and the secrets kept in it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from audits.errors import Refused


def data_folder(demo: bool = False) -> Path:
    """Made on first use, with the folder for uploads inside."""
    named = os.environ.get("HANDAUDIT_HOME") or user_data_path("handaudit")
    try:
        folder = Path(named, "demo" if demo else "").expanduser().resolve()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "uploads").mkdir(mode=0o700, exist_ok=True)
        kept_secret(folder / "secret_key")
    except (OSError, RuntimeError, UnicodeError) as error:
        why = "it is not a folder" if isinstance(error, FileExistsError) else error
        raise Refused(f"The data folder {named} (HANDAUDIT_HOME) cannot be used: {why}.") from error
    return folder


def kept_secret(path: Path, nbytes: int = 48) -> str:
    """The secret in `path`, generated on first use and readable by its owner alone."""
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Linking a finished file means that two processes starting at once end up with the same secret.
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(nbytes))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    if secret := path.read_text().strip():
        return secret
    raise Refused(f"{path} is empty. Delete it, and a new one is made.")
