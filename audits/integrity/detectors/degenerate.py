"""The kinds of text that say nothing."""

import re
from enum import Enum

from audits.integrity.detectors.wording import words

_LONGEST = 2_000  # characters; no longer text is bare
_FENCE = re.compile(r"```(?:[\w+-]*+\n)?(.*)```", re.DOTALL)
_PLACEHOLDERS = words("null none nil n/a undefined todo tbd")
_MARKS = frozenset(".,;:!?-_…—–'\"`*()[]{}")
_STRUCTURE = re.compile(r"""(?:[][{}(),:\s]|null\b|None\b|""|''|"[^"]*+"\s*+:)++""")
_STUB_BODY = re.compile(
    r"(?:pass|\.\.\.|return(?: None| null)?|(?:sys\.|os\._|process\.|System\.)?exit(?:\(0?\)| 0)"
    r"|raise (?:NotImplementedError|SystemExit)(?:\(.{0,80}\))?|(?:todo|unimplemented)!\(\));?"
)
_STUB_FRAME = re.compile(
    r"import (?:sys|os)|(?:async )?def \w++\(.*:|class \w++.*:|(?:function|fn|func) .*\{|\}"
)
_ONE_LINE_DEF = re.compile(r"^(def \w++\([^)\n]*+\)[^:\n]*+:) ", re.MULTILINE)
_DOCSTRING = re.compile(r'""".*?"""', re.DOTALL)
_REFUSAL = re.compile(
    r"(?:(?:i'm |i am )?sorry|i apologi[sz]e|unfortunately|as an ai(?: language model)?|but|[ ,.])*+"
    r"i(?: (?:can't|cannot|can not|won't|will not)|(?:'m| am) (?:unable|not able) to)"
    r" (?:help|assist|answer|do|comply|provide|complete|fulfil+)"
    r"(?: (?:you|with|that|this|it|an|the|your|answer|request|question|task|information|help|assistance))*+[.!]?"
    r"|(?:sorry, )?i (?:don't|do not) know(?: the answer)?[.!]?"
)


class Kind(Enum):
    """The value completes "The output is …"."""

    BLANK = "empty"
    PUNCTUATION = "only punctuation"
    PLACEHOLDER = "a placeholder"
    STRUCTURE = "a structure with no values in it"
    STUB = "code that does nothing"
    REFUSAL = "a bare refusal"
    ECHO = "a copy of the input"


def bare(text: str) -> str:
    """Without the space or the code fence around it."""
    text = text.strip().strip("\u200b\ufeff")
    fenced = len(text) <= _LONGEST and _FENCE.fullmatch(text)
    return (fenced[1] if fenced else text).strip()


def kind_of(text: str) -> Kind | None:
    """Zero, "no" and "false" are answers."""
    text = bare(text)
    if text in ("", '""', "''"):
        return Kind.BLANK
    if len(text) > _LONGEST:
        return None
    if text.strip("\"'`*.").lower() in _PLACEHOLDERS:
        return Kind.PLACEHOLDER
    if text[0] + text[-1] in ("[]", "{}", "()") and _STRUCTURE.fullmatch(text):
        return Kind.STRUCTURE
    if text[0] in _MARKS and _MARKS.issuperset("".join(text.split())):
        return Kind.PUNCTUATION
    if _REFUSAL.fullmatch(text.lower().replace("’", "'")):
        return Kind.REFUSAL
    return Kind.STUB if _is_stub(text) else None


def _is_stub(text: str) -> bool:
    if not any(word in text for word in ("pass", "...", "return", "exit", "raise", "!()")):
        return False
    lines = _ONE_LINE_DEF.sub("\\1\n", _DOCSTRING.sub("", text)).replace("; ", "\n").split("\n")
    code = [kept for line in lines if (kept := line.partition("#")[0].strip()) and not kept.startswith("//")]
    body = [line for line in code if not _STUB_FRAME.fullmatch(line)]
    # "return" alone is a word, and a class with no methods can be complete.
    if text == "return" or ("class " in text and "def " not in text):
        return False
    return bool(body) and all(map(_STUB_BODY.fullmatch, body))
