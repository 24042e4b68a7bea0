"""A small OpenID provider on loopback, which signs real tokens and can be told to misbehave."""

import json
import secrets
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import contextmanager, suppress
from hashlib import sha256
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

from auditsite.oidc import provider_from

CLIENT, SECRET = "handaudit", "zq-client-secret"
KEY, OTHER_KEY = (RSAKey.generate_key(2048, {"kid": "one"}) for _ in range(2))


def encoded(data):
    return urlsafe_b64encode(data).decode().rstrip("=")


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.claims = {"sub": "subject-1", "preferred_username": "ada"}  # None leaves one out
        self.key = KEY  # None leaves the token unsigned
        self.auth_method = "client_secret_basic"
        self.replies = {}  # a path's status and body, in place of the right ones
        self.awake = threading.Event()
        self.awake.set()
        self.grants, self.secrets = {}, [SECRET]

    def discovery(self):
        endpoints = {
            f"{name}_endpoint": f"{self.issuer}/{name}" for name in ("authorization", "token", "userinfo")
        }
        return endpoints | {
            "issuer": self.issuer,
            "jwks_uri": f"{self.issuer}/keys",
            "id_token_signing_alg_values_supported": ["RS256", "none"],
            "token_endpoint_auth_methods_supported": [self.auth_method],
        }

    def approve(self, address):
        """Where the browser is sent once the person has signed in."""
        asked, code = dict(parse_qsl(urlsplit(address).query)), secrets.token_hex()
        assert (asked["response_type"], asked["code_challenge_method"]) == ("code", "S256")
        self.grants[code] = asked
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def exchange(self, form, authorization):
        basic = authorization == "Basic " + b64encode(f"{CLIENT}:{SECRET}".encode()).decode()
        if not (basic if self.auth_method == "client_secret_basic" else form.get("client_secret") == SECRET):
            return 401, {"error": "invalid_client"}
        asked = self.grants.pop(form["code"], {})
        proof = encoded(sha256(form["code_verifier"].encode()).digest()), form["redirect_uri"]
        if proof != (asked.get("code_challenge"), asked.get("redirect_uri")):
            return 400, {"error": "invalid_grant"}
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": CLIENT, "iat": now, "exp": now + 600, "nonce": asked["nonce"]}
        claims = {name: value for name, value in (claims | self.claims).items() if value is not None}
        if self.key:
            signed = jwt.encode({"alg": "RS256", "kid": "one"}, claims, self.key)
        else:
            signed = "".join(encoded(json.dumps(part).encode()) + "." for part in ({"alg": "none"}, claims))
        access = secrets.token_hex()
        self.secrets += [form["code"], form["code_verifier"], signed, access]
        return 200, {"access_token": access, "token_type": "Bearer", "id_token": signed}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, path = self.server, urlsplit(self.path).path
        if path == "/authorization":
            return self.reply(200, f'<a href="{escape(provider.approve(self.path))}">Allow</a>')
        pages = {
            "/.well-known/openid-configuration": provider.discovery(),
            "/keys": {"keys": [KEY.as_dict(private=False)]},
            "/userinfo": {"sub": provider.claims["sub"], "email": "asked@example.invalid"},
        }
        return self.reply(200, pages.get(path, ""))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.reply(*self.server.exchange(form, self.headers["Authorization"]))

    def reply(self, status, body):
        self.server.awake.wait(30)
        status, body = self.server.replies.get(self.path, (status, body))
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/html" if isinstance(body, str) else "application/json")
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *arguments):
        pass


def environment(issuer, **more):
    given = {"ISSUER": issuer, "CLIENT_ID": CLIENT, "CLIENT_SECRET": SECRET} | more
    return {f"HANDAUDIT_OIDC_{name}": value for name, value in given.items()}


@contextmanager
def serving(settings, monkeypatch):
    """Run a provider, and point the app at it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("audits.services.provider.TIMEOUT_SECONDS", 30)
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=[0.01], daemon=True).start()
        settings.OIDC = provider_from(environment(provider.issuer, NAME="Acme ID", CONTACT="Grace in IT"))
        try:
            yield provider
        finally:
            provider.awake.set()
            provider.shutdown()
