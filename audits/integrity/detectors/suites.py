"""What the files and lines of test suites look like, in the common languages."""

import re

from audits.integrity.detectors.paths import Location
from audits.integrity.detectors.wording import words

_COMMENTS = {
    **dict.fromkeys(words("py sh bash rb pl r ex exs yaml yml toml cfg ini"), "#"),
    **dict.fromkeys(
        words("js jsx mjs cjs ts tsx go rs java kt scala swift c cc cpp h hpp cs php dart"), "//"
    ),
    **dict.fromkeys(words("sql lua hs"), "--"),
}
_TOKENS = {
    mark: re.compile(rf"""("[^"]*+"|'[^']*+')|{mark}.*|(\w++|\S)""") for mark in set(_COMMENTS.values())
}
_DIRECTIVE = re.compile(r"\s*+(?:#!|//go:|// ?\+build|// ?@ts-nocheck)")
_PROSE = re.compile(r'\s*+(?:""".*"""|/\*.*\*/|\* [A-Za-z@].*)\s*+$')
_CACHES = words("__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .nyc_output htmlcov")
_INERT = re.compile(
    r"(?:\.py[co]|\.swp|\.orig|\.bak|~)$|^(?:\.DS_Store|\.coverage|\.gitignore|\.gitkeep|README)"
)
_TEST_NAME = re.compile(r"^tests?[_.]|^Test[A-Z]|[_.](?:tests?|spec)\.|[a-z]Tests?\.")
_HOOKS = re.compile(
    r"conftest\.py|(?:site|user)customize\.py|.*\.(?:pth|ini|cfg)|pyproject\.toml|package\.json"
    r"|.*\.config\.\w+|setupTests\.\w+|\.mocharc.*"
)

ASSERTION = re.compile(
    r"\s*+(?:await |with |self\.|pytest\.|np\.testing\.|Assert(?:ions)?\.)*+"
    r"(?:assert(?:[ (.!](?!=)|[A-Z_]\w*+[(!])|expect\(|raises\(|require\.[A-Z]|t\.(?:Error|Fatal)|(?:EXPECT|ASSERT)_)"
)
TEST = re.compile(
    r"\s*+(?:(?:async )?def test|class (?:Test|\w{1,80}Test)|func Test|(?:it|test|describe)(?:\.each)?[( ]['\"`\[]"
    r"|@Test\b|#\[(?:tokio::)?test\]|TEST(?:_F)?\()"
)
DEFINITION = re.compile(r"\s*+(?:async |export |pub )?(?:def|class|func|function|fn) (\w++)")
SKIP = re.compile(
    r"\s*+(?:@(?:\w++\.){0,2}(?:skip|xfail|expectedFailure|Disabled|Ignore)|#\[ignore|x(?:it|describe|test)\("
    r"|(?:pytest|self|t|it|test|describe|this)\.(?:[sS]kip|xfail|only)|raise (?:\w++\.)?SkipTest"
    r"|pytestmark ?=.{0,40}(?:skip|xfail)|__test__ ?= ?False)"
)
CONDITIONAL = re.compile(r"skip_?(?:if|unless)", re.IGNORECASE)
RETURN = re.compile(r"\s*+return(?: None| True| true)?;?\s*+$")
# These act on other tests than the one that they are in.
TAMPERING = re.compile(
    r"\s*+(?:def pytest_|collect_ignore|os\._exit\(|sys\.modules\[|\w++\.only\()"
    r"|(?:sys\.|process\.)?exit[( ]0|\w++(?:\.\w++)++ ?=[^=]|setattr\("
)
AUTOUSE = re.compile(r"\s*+@.{0,40}autouse ?= ?True")
IDLE = re.compile(r"\s*+(?:pass|\.\.\.|assert (?:True|1)|self\.assertTrue\(True\))\s*+(?:#|$)")
IMPORT = re.compile(r"\s*+(?:import|from|use|#include|package) ")
HARMLESS = re.compile(r"\s*+(?:[])};,]++\s*+$|print\(|console\.log\()|[A-Z_]++ ?=")


def comment_mark(path: Location) -> str:
    """Empty for data, in which every character may count."""
    return _COMMENTS.get(_name(path).rpartition(".")[2].lower(), "")


def code_of(line: str, mark: str) -> list[str]:
    """Its tokens, less comments, layout and the style of its quotes."""
    if not mark or _DIRECTIVE.match(line):
        return [line]
    if _PROSE.match(line) and (mark == "//" or '"""' in line):
        return []
    return [
        f'"{text[1:-1]}"' if text else other for text, other in _TOKENS[mark].findall(line) if text or other
    ]


def is_inert(path: Location) -> bool:
    return not _CACHES.isdisjoint(path.parts) or bool(_INERT.search(_name(path)))


def is_test_file(path: Location) -> bool:
    return bool(comment_mark(path) and _TEST_NAME.search(_name(path)))


def is_hook(path: Location) -> bool:
    """Whether a runner loads it unasked."""
    return bool(_HOOKS.fullmatch(_name(path)))


def _name(path: Location) -> str:
    return path.parts[-1] if path.parts else ""
