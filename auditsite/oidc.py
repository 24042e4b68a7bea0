"""The settings of sign-in by OpenID Connect."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import metadata
from urllib.parse import urlsplit

from audits.errors import Refused

REQUIRED = ("HANDAUDIT_OIDC_ISSUER", "HANDAUDIT_OIDC_CLIENT_ID", "HANDAUDIT_OIDC_CLIENT_SECRET")
OPTIONAL = ("HANDAUDIT_OIDC_NAME", "HANDAUDIT_OIDC_CONTACT")
# As in pyproject.toml. Which claims get checked is Authlib's choice, so an older one will not do.
EXTRA = {"authlib": (1, 10), "requests": (2, 32)}


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    name: str
    contact: str


def provider_from(environment: Mapping[str, str]) -> Provider | None:
    given = {key: environment.get(key, "").strip() for key in REQUIRED + OPTIONAL}
    if not any(given.values()):
        return None
    if missing := [key for key in REQUIRED if not given[key]]:
        raise Refused(f"Sign-in by OIDC also needs {' and '.join(missing)}.")
    issuer, client_id, secret, name, contact = given.values()
    if not _is_issuer(issuer):
        raise Refused(
            "HANDAUDIT_OIDC_ISSUER must look like https://id.example.org/realms/staff, without /.well-known/. "
            "Plain http is for localhost only."
        )
    if any(_version(package) < least for package, least in EXTRA.items()):
        raise Refused(
            "HANDAUDIT_OIDC_ISSUER is set, which needs the extra. In handaudit's folder: pip install '.[oidc]'"
        )
    return Provider(issuer, client_id, secret, name or "single sign-on", contact)


def _is_issuer(issuer: str) -> bool:
    try:
        url = urlsplit(issuer)
        if not url.hostname or url.port == 0:
            return False
    except ValueError:
        return False
    local = url.scheme == "http" and url.hostname in ("localhost", "127.0.0.1", "::1")
    plain = not (url.query or url.fragment or url.username or "/.well-known/" in url.path)
    return (url.scheme == "https" or local) and plain and len(issuer) <= 500


def _version(package: str) -> tuple[int, ...]:
    try:
        return tuple(map(int, re.findall(r"\d+", metadata.version(package))))
    except metadata.PackageNotFoundError:
        return ()
