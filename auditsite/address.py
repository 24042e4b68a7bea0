"""The settings that follow from where people reach the server."""

import re
from typing import Any
from urllib.parse import urlsplit

from audits.errors import Refused

LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]
HSTS_SECONDS = 365 * 24 * 3600


def address_settings(public_url: str) -> dict[str, Any]:
    if not public_url:
        return {"PUBLIC_URL": "", "ALLOWED_HOSTS": list(LOOPBACK)}
    try:
        url = urlsplit(public_url)
        valid = (
            url.scheme in ("http", "https")
            and re.fullmatch(r"[\w.:-]+", url.hostname or "")
            and url.port != 0
        )
    except ValueError:
        valid = False
    if not valid or url.path.strip("/") or url.query or url.fragment or url.username:
        shown = re.sub(r"[^/]*@", "…@", public_url)
        raise Refused(
            "The public URL (--public-url or HANDAUDIT_PUBLIC_URL) must look like "
            f"https://audits.example.org, not {shown!r}."
        )
    host = bracketed(url.hostname or "")
    secure = url.scheme == "https"
    # Browsers leave the default port out of the Origin header.
    port = "" if url.port in (None, 443 if secure else 80) else f":{url.port}"
    origin = f"{url.scheme}://{host}{port}"
    return {
        "PUBLIC_URL": origin,
        "ALLOWED_HOSTS": [host, *LOOPBACK],
        "CSRF_TRUSTED_ORIGINS": [origin],
        "SESSION_COOKIE_SECURE": secure,
        "CSRF_COOKIE_SECURE": secure,
        "SECURE_PROXY_SSL_HEADER": ("HTTP_X_FORWARDED_PROTO", "https") if secure else None,
        "SECURE_SSL_REDIRECT": secure,
        "SECURE_SSL_HOST": host + port,
        "SECURE_REDIRECT_EXEMPT": ["^healthz$"],
        "SECURE_HSTS_SECONDS": HSTS_SECONDS if secure else 0,
        "SECURE_HSTS_INCLUDE_SUBDOMAINS": secure,
        "SECURE_HSTS_PRELOAD": secure,
    }


def bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
