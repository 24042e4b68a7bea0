"""Talking to the OIDC provider. Authlib does the protocol, and is imported only when someone signs in."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from django.conf import settings

from audits.errors import Refused
from audits.services.identities import Vouched

TIMEOUT_SECONDS = 5.0
CLOCK_SKEW_SECONDS = 60
_NAME_CLAIMS = ("preferred_username", "email", "name")

logger = logging.getLogger(__name__)


class Unreachable(Refused):
    """The provider is down or slow."""


def authorization(redirect_uri: str) -> dict[str, str]:
    """The `url` to send someone to, and the `state`, `nonce` and `code_verifier` to keep for their return."""
    with _talking() as client:
        return dict(client.create_authorization_url(redirect_uri))


def vouched_for(code: str, redirect_uri: str, nonce: str, code_verifier: str) -> Vouched:
    """Authlib checks the ID token's signature, issuer, audience, expiry and nonce. No token is kept."""
    with _talking() as client:
        methods = client.load_server_metadata().get("token_endpoint_auth_methods_supported") or []
        if "client_secret_post" in methods and "client_secret_basic" not in methods:
            client.client_kwargs["token_endpoint_auth_method"] = "client_secret_post"
        token = client.fetch_access_token(redirect_uri, code=code, code_verifier=code_verifier)
        claims = client.parse_id_token(token, nonce, leeway=CLOCK_SKEW_SECONDS) or {}
        subject = claims.get("sub")
        if not (isinstance(subject, str) and 0 < len(subject) <= 255 and subject.isprintable()):
            raise Refused("it sent no ID token with a usable subject")
        if not (name := _name_in(claims)):
            with suppress(Exception):  # A name is only a nicety.
                name = _name_in(client.userinfo(token=token | {"userinfo": claims}))
        return Vouched(claims["iss"], subject, name)


def error_code(said: object) -> str:
    """Only a bare code is repeated: a provider's own words may quote a secret, and a link's are anyone's."""
    return said if isinstance(said, str) and re.fullmatch("[a-z_]{1,40}", said) else "unknown_error"


def _name_in(claims: Mapping[str, Any]) -> str:
    return next((name for key in _NAME_CLAIMS if isinstance(name := claims.get(key), str) and name), "")


@contextmanager
def _talking() -> Iterator[Any]:
    """A new client each time, so that no process holds keys that the provider has withdrawn."""
    from authlib.integrations.django_client import OAuth
    from requests import RequestException

    oidc = settings.OIDC
    assert oidc is not None
    # At the level of debugging it prints the PKCE verifier.
    logging.getLogger("authlib").setLevel(logging.WARNING)
    options = {"scope": "openid profile email", "code_challenge_method": "S256"}
    try:
        yield OAuth().register(
            "provider",
            issuer=oidc.issuer,
            client_id=oidc.client_id,
            client_secret=oidc.client_secret,
            server_metadata_url=f"{oidc.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs=options | {"default_timeout": TIMEOUT_SECONDS},
        )
    except Exception as error:  # A malformed reply can fail anywhere in the library.
        logger.warning("Sign-in with %s failed: %s", oidc.issuer, _cause(error))
        if isinstance(error, RequestException):
            raise Unreachable(
                "The provider is not answering. Try again in a minute. Signing in with a password still works."
            ) from None
        raise Refused(
            "The provider’s reply could not be accepted. Try again, and if it happens again, tell whoever "
            "runs this server: its log has the cause."
        ) from None


def _cause(error: Exception) -> str:
    from authlib.integrations.base_client import errors
    from requests import HTTPError

    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, errors.InvalidIDTokenError | errors.MismatchingIssuerError):
        return f"{error_code(error.error)} {error.description!r:.400}"  # The library's words.
    if isinstance(error, errors.OAuthError):
        return error_code(error.error)
    if isinstance(error, HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code}"
    return type(error).__name__
