"""People at their browsers, over HTTP."""

import re
import time
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from urllib.parse import urlencode

PASSWORD = "only for the benchmark"


class Browser:
    """One kept-alive connection and its cookies."""

    def __init__(self, port: int) -> None:
        self.connection = HTTPConnection("127.0.0.1", port, timeout=30)
        self.cookies = SimpleCookie()

    def fetch(self, path: str, form: dict[str, str] | None = None, htmx: bool = False) -> str:
        headers = {"Cookie": "; ".join(f"{name}={cookie.value}" for name, cookie in self.cookies.items())}
        headers |= {"Content-Type": "application/x-www-form-urlencoded"} | (
            {"HX-Request": "true"} if htmx else {}
        )
        self.connection.request("POST" if form else "GET", path, urlencode(form) if form else None, headers)
        response = self.connection.getresponse()
        body = response.read().decode()
        for cookie in response.headers.get_all("Set-Cookie", []):
            self.cookies.load(cookie)
        if response.status == 302:
            return self.fetch(response.headers["Location"])
        if response.status not in (200, 204):
            raise RuntimeError(f"{path} answered {response.status}")
        return body

    def timed(self, path: str, form: dict[str, str] | None = None, htmx: bool = True) -> tuple[float, str]:
        start = time.perf_counter()
        body = self.fetch(path, form, htmx)
        return (time.perf_counter() - start) * 1000, body

    def sign_in(self, name: str) -> str:
        return self.fetch(
            "/sign-in/", hidden_fields(self.fetch("/")) | {"username": name, "password": PASSWORD}
        )


class Auditor(Browser):
    def __init__(self, port: int, name: str) -> None:
        super().__init__(port)
        self.sign_in(name)
        self._read(self.fetch("/queue/"))

    def save(self) -> float:
        """Answer the item on the screen, and return the milliseconds until the next one had come."""
        answered = self.action
        elapsed, page = self.timed(answered, self.form)
        self._read(page)
        if self.action == answered:
            raise RuntimeError("A save did not lead to a new item.")
        return elapsed

    def _read(self, page: str) -> None:
        self.action: str = re.findall(r'<form id="answer"[^>]* action="([^"]+)"', page)[0]
        self.form = hidden_fields(page) | {"answer": "correct", "note": ""}


class Lead(Browser):
    """Has the dashboard of the one audit open."""

    def __init__(self, port: int, name: str) -> None:
        super().__init__(port)
        self.path: str = re.findall(r'href="(/audits/\d+/)"', self.sign_in(name))[0]
        self.polled = self.path

    def poll(self) -> float:
        elapsed, page = self.timed(self.polled)
        if page:
            self.polled = re.findall(r'id="live" hx-get="([^"]+)"', page)[0]
        return elapsed


def hidden_fields(page: str) -> dict[str, str]:
    return dict(re.findall(r'<input type="hidden" name="([^"]+)" value="([^"]*)"', page))
