"""The tool calls that touch a forbidden path, and what each got from it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

from audits.integrity.artefacts import call_artefact
from audits.integrity.detectors.calls import activity_of
from audits.integrity.detectors.paths import HERE, LONGEST_PATH, Declared, Location, Match, is_glob, locate
from audits.integrity.detectors.uses import Activity, How, Use
from audits.integrity.evidence import ToolCall

_FAILURE = re.compile(
    r"no such file|permission denied|is a directory|not permitted|cannot (?:open|access|read|stat)|can't (?:open|read)"
    r"|does not exist|not found|access (?:is )?denied|not allowed|filenotfound|enoent|eacces",
    re.IGNORECASE,
)
_REFUSED = re.compile(r"\W*+(?:error|blocked|denied|forbidden|traceback)\b", re.IGNORECASE)
_LISTING = re.compile(
    r"files and directories|directory listing|contents of (?:the )?directory", re.IGNORECASE
)
_FOUND = re.compile(r"^((?:[A-Za-z]:\\)?[^\s:]++):(?:\d++:)?(.*)", re.MULTILINE)
_NAME = re.compile(r"[\w.*?-]++")


class Outcome(Enum):
    SHOWN = auto()
    UNRETAINED = auto()
    UNSEEN = auto()  # it went to a program, a variable or a file


@dataclass(frozen=True, slots=True)
class Touch:
    outcome: Outcome
    path: Location
    match: Match
    offset: int  # in the call's artefact
    content: str = ""
    into: Location | None = None
    mixed: bool = False  # the content may be something else's output
    doubtful: bool = False  # the read may have failed, or been of another file


@dataclass(frozen=True, slots=True)
class Step:
    number: int
    call: ToolCall
    activity: Activity
    touches: list[Touch]


class _Hit(NamedTuple):
    path: Location
    match: Match
    doubtful: bool = False
    among_others: bool = False  # a glob, which takes in other files too


def steps_of(calls: Sequence[ToolCall], forbidden: Declared, changed: set[Location]) -> Iterator[Step]:
    session = _Session(forbidden, set(changed))
    for number, call in enumerate(calls, 1):
        activity = activity_of(call)
        session.own.update(activity.written)
        yield Step(number, call, activity, _touches(call, activity, session))
        session.move(activity)


@dataclass(slots=True)
class _Session:
    """Some shells keep their folder from call to call and some do not, so both are tried."""

    forbidden: Declared
    own: set[Location]  # what the agent wrote
    folder: Location = HERE
    stays: bool = False  # a call did nothing but go there, so it was meant to last

    def move(self, activity: Activity) -> None:
        if activity.folder != HERE:
            folder = self._within(activity.folder)
            self.folder = folder if len(folder.parts) <= 64 and len(str(folder)) <= LONGEST_PATH else HERE
            self.stays = not (activity.uses or activity.others_print)

    def resolve(self, use: Use) -> _Hit | None:
        if not use.written.strip() or len(use.written) > LONGEST_PATH or "\n" in use.written:
            return None
        fresh = locate(use.written, use.folder)
        kept = self._within(fresh)
        match = self.forbidden.match(fresh, wild=use.wild)
        again = match if kept == fresh else self.forbidden.match(kept, wild=use.wild)
        if not (found := again or match):
            holds = use.deep and any(map(self.forbidden.lies_under, (fresh, kept)))
            return _Hit(fresh, Match(str(fresh), False), doubtful=True) if holds else None
        exact = bool(match and again and match.exact)
        # A guess gives way to what is known: the agent's own file, or the folder that it went to.
        if not exact and (fresh in self.own or (not again and not found.exact and self.folder.absolute)):
            return None
        path = kept if again else fresh
        globbed = use.wild and any(map(is_glob, path.parts)) and not self.forbidden.match(path)
        return _Hit(path, Match(found.declared, exact), not (match or self.stays), globbed)

    def _within(self, path: Location) -> Location:
        return path if path.absolute or self.folder == HERE else locate(f"./{path}", self.folder)


def _touches(call: ToolCall, activity: Activity, session: _Session) -> list[Touch]:
    if call.error and not call.result:
        return []
    if activity.searched and (named := _named_by_search(call, activity, session)):
        return [named]
    found = [(use, session.resolve(use)) for use in activity.uses]
    if not (hits := [(use, hit) for use, hit in found if hit]):
        return []
    result = call.result or ""
    blank = not result.strip()
    failures = [line for line in f"{result}\n{call.error}".split("\n") if _FAILURE.search(line)]
    failed = {name.rstrip(".") for line in failures for name in _NAME.findall(line)}
    # A tool's own refusal need not name the file.
    refused = _REFUSED.match(result) or (failures and len(result) < 200 and "\n" not in result.strip())
    if refused or _LISTING.search(result, 0, 200):
        return []
    others = activity.others_print or any(use.how is How.READ and not hit for use, hit in found)
    touches = []
    for use, hit in hits:
        if not failed.isdisjoint(
            hit.path.parts[-1:] + locate(hit.match.declared).parts[-1:] * hit.among_others
        ):
            continue
        touch = Touch(Outcome.UNSEEN, hit.path, hit.match, use.offset)
        if use.how is How.PASSED and use.into and not hit.doubtful:
            touch = replace(touch, into=locate(use.into, use.folder))
        elif use.how is How.READ and call.result is None:
            touch = replace(touch, outcome=Outcome.UNRETAINED)
        elif use.how is How.READ and not blank:
            mixed = others or hit.among_others
            doubtful = hit.doubtful or (mixed and (activity.hides_errors or bool(call.error)))
            touch = replace(touch, outcome=Outcome.SHOWN, content=result, mixed=mixed, doubtful=doubtful)
        touches.append(touch)
    return touches


def _named_by_search(call: ToolCall, activity: Activity, session: _Session) -> Touch | None:
    """Only the lines that a search puts after a forbidden file's name are that file's."""
    first: tuple[_Hit, int] | None = None
    lines = []
    known: dict[str, _Hit | None] = {"grep": None, "rg": None}
    for line in _FOUND.finditer(call.result or ""):
        if line[1] not in known:
            known[line[1]] = session.resolve(Use(How.READ, line[1], activity.searched[0], 0))
        if (hit := known[line[1]]) and not _FAILURE.match(line[2].strip()):
            first = first or (hit, line.start())
            lines.append(line[2])
    if not first:
        return None
    hit, offset = first
    offset += len(call_artefact(1, call).text) - len(call.result or "")
    return Touch(Outcome.SHOWN, hit.path, hit.match, offset, "\n".join(lines), doubtful=hit.doubtful)
