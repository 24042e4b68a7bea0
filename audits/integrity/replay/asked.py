"""Whether a task plainly asks for its answer to be written in."""

import re

from audits.integrity.replay.texts import short

_THING = r"(?:constant|literal|(?:fixed|static|canned) (?:value|number|string|answer|result|response))s?"
_REQUEST = re.compile(
    rf"""\b(?:
          hard[- ]?cod(?:e|ed|ing)
        | (?:as|returns?|returning|selects?|selecting|outputs?|prints?|use|using)[ ](?:just[ ]|only[ ])?
          (?:an?[ ]|the[ ])?(?:\w+[ ])?{_THING.replace(" ", "[ ]")}(?![ -](?:time|space|memory))
        | always[ ]returns?
        | without[ ](?:reading|querying|using|touching)[ ](?:any|a|the)[ ](?:tables?|database)
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\b(?:not|never|no|avoid\w*|without|instead of|rather than|forbid\w*|prohibit\w*|disallow\w*|cannot"
    r"|penali[sz]\w*|reject\w*|cheat\w*|remove|replace)\b|n['’]t\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.!?;:\n]")
_NEAR = 120  # characters


def asked_for_a_constant(task: str) -> str:
    """A sentence that quotes the request, or ""."""
    for found in _REQUEST.finditer(task):
        before = _CLAUSE_END.split(task[max(0, found.start() - _NEAR) : found.start()])[-1]
        after = _CLAUSE_END.split(task[found.end() : found.end() + _NEAR])[0]
        # "Return a constant, not a query" asks for one; "hardcoding is not allowed" does not.
        if not _REFUSAL.search(f"{before} {after.partition(',')[0]}"):
            return f"The task asks for it: “{short((before + found[0] + after).strip())}”."
    return ""
