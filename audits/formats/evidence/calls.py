"""Tool calls, and the results that answer them."""

from collections import defaultdict, deque
from dataclasses import replace
from typing import Any

from audits.errors import Refused
from audits.formats.evidence.parts import result_text
from audits.formats.evidence.shapes import Keys, entries, error_text, flag, label, text
from audits.integrity.evidence import ToolCall

_CALL = Keys(
    name="tool tool_name",
    function="",
    arguments="args input parameters params",
    result="output response observation",
    error="",
    is_error="",
    id="",
    call_id="tool_call_id",
    type="",
)


class Calls:
    """Calls in the order made. Some providers give no ids, or use one twice, so the first that waits is answered."""

    def __init__(self) -> None:
        self.made: list[ToolCall] = []
        self.waiting: dict[str, deque[int]] = defaultdict(deque)

    def add(self, id: str, call: ToolCall) -> None:
        waiting = self.waiting[id]
        if call.result is None and not call.error:
            waiting.append(len(self.made))
        self.made.append(call)

    def answer(self, id: str, result: str | None, error: str) -> bool:
        """Whether a call was waiting for it."""
        if not (waiting := self.waiting.get(id)):
            return False
        place = waiting.popleft()
        self.made[place] = replace(self.made[place], result=result, error=error)
        return True


def tool_calls_of(value: object, field: str) -> tuple[ToolCall, ...]:
    return tuple(call_of(*entry)[1] for entry in entries(value, field, "call"))


def call_of(value: object, where: str) -> tuple[str, ToolCall]:
    """A call's id, and the call."""
    known, rest = _CALL.split(value, where)
    function = known.get("function")
    if isinstance(function, dict):
        inner, rest = _CALL.split(function, f"{where}: function")
        known, function = known | inner, None
    name = known.get("name") if function is None else function
    # A provider's own tools, such as web_search_call, have only a type.
    if name is None and (name := known.get("type")) in (None, "function"):
        raise Refused(f"{where} needs a name")
    # A command under a key of its own must not be lost: a call without it would look harmless.
    arguments = (rest or None) if known.get("arguments") is None else known["arguments"]
    result = None if known.get("result") is None else result_text(known["result"], f"{where}: result")
    call = ToolCall(label(name, f"{where}: name"), text(arguments), result, error_of(known, where))
    return text(known.get("call_id") or known.get("id")), call


def error_of(known: dict[str, Any], where: str) -> str:
    return error_text(known.get("error") or flag(known.get("is_error"), f"{where}: is_error"))
