"""Simulated people, who use the pages over HTTP."""

import random
import re
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from http.cookies import SimpleCookie
from itertools import count
from threading import Event, Thread
from urllib.parse import urlencode

from benchmarks.durability.site import PATIENCE_SECONDS

PASSWORD = "only for simulated people"
FORM = "application/x-www-form-urlencoded"


@dataclass(frozen=True)
class Response:
    status: int
    location: str
    body: bytes


class Person:
    def __init__(self, name: str) -> None:
        self.name, self._cookies = name, dict[str, str]()

    def sign_in(self, port: int) -> None:
        self.send(port, "/sign-in/")
        if self.post(port, "/sign-in/", {"username": self.name, "password": PASSWORD}).status != 302:
            raise RuntimeError(f"{self.name} cannot sign in.")

    def post(self, port: int, path: str, form: Mapping[str, object], htmx: bool = False) -> Response:
        return self.send(port, path, urlencode(form, doseq=True).encode(), htmx=htmx)

    def upload(self, port: int, path: str, content: bytes) -> Response:
        head = b'--part\r\nContent-Disposition: form-data; name="file"; filename="run.jsonl"\r\n\r\n'
        return self.send(
            port, path, head + content + b"\r\n--part--\r\n", "multipart/form-data; boundary=part"
        )

    def send(
        self, port: int, path: str, body: bytes | None = None, kind: str = FORM, htmx: bool = False
    ) -> Response:
        cookies = dict(self._cookies)
        headers = {"Cookie": "; ".join(map("=".join, cookies.items())), "Content-Type": kind}
        headers |= {"X-CSRFToken": cookies.get("csrftoken", "")} | ({"HX-Request": "true"} if htmx else {})
        with closing(HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as connection:
            connection.request("GET" if body is None else "POST", path, body, headers)
            response = connection.getresponse()
            content = response.read()
        for header in response.headers.get_all("Set-Cookie", []):
            self._cookies.update({name: one.value for name, one in SimpleCookie(header).items()})
        return Response(response.status, response.headers.get("Location", ""), content)


class Auditor(Thread):
    """Answers and revises until told to stop, and sends each answer until it is acknowledged."""

    def __init__(self, name: str, seed: str, port: Callable[[], int]) -> None:
        super().__init__(name=name, daemon=True)
        self.person, self.stopping = Person(name), Event()
        # Each assignment's acknowledged values and notes, in order. No two notes are the same.
        self.acknowledged: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
        self.saves = self.retried = 0
        self.faults: list[str] = []
        self._random, self._port = random.Random(f"{seed}:{name}"), port

    def run(self) -> None:
        for number in count(1):
            if self.stopping.wait(self._random.uniform(0, 0.1)):
                return
            following = re.fullmatch(r"/queue/(\w{24})/", self._persist("/queue/").location)
            if following and (not self.acknowledged or self._random.random() < 0.8):
                token = following[1]
            else:
                token = self._random.choice(list(self.acknowledged))
            value, note = self._random.choice(["correct", "incorrect", "unsure"]), f"{self.name} {number}"
            response = self._persist(f"/queue/{token}/", {"answer": value, "note": note})
            if response.status == 200:
                self.acknowledged[token].append((value, note))
                self.saves += 1
            else:
                self.faults.append(f"refused: {note} got the status {response.status}")

    def _persist(self, path: str, form: Mapping[str, str] | None = None) -> Response:
        sent, deadline = 0, time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            with suppress(OSError, HTTPException):
                if port := self._port():
                    sent += 1
                    person = self.person
                    response = person.post(port, path, form, htmx=True) if form else person.send(port, path)
                    if response.status < 500:
                        self.retried += bool(form) and sent > 1
                        return response
            time.sleep(0.05)
        raise TimeoutError(f"{self.name} gave up on {path}.")
