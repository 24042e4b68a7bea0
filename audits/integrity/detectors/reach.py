"""Whether what was read reaches the answer, and whether the answer could have had it from elsewhere."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from audits.integrity.detectors.wording import words

Words = tuple[str, ...]

_PHRASE = 8  # words in a row that are seldom shared by chance
_COPY = 12  # such phrases, which make a passage of about 20 words
_SMALL = 40  # words in a file that holds little but an answer
_WORD = re.compile(r"(?:(?<![\w)-])-)?\d++(?:\.\d++)*+(?!\w)|\w++")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]")  # Chinese and Japanese
_GROUPED = re.compile(r"(?<![\w.,])\d{1,3}(?:,\d{3})++(?!,?\d)")
_ZERO_CENTS = re.compile(r"(?<![\w.])(\d++)\.0++(?!\.?\w)")
_LINE_NUMBER = re.compile(r"^ *+\d++(?:\t|→)", re.MULTILINE)
_FIELD_END = re.compile(r"[\n\t:=,|]| is ")
_SWITCH = re.compile(r"[a-z]\d|\d[a-z]")
_KEYS = words("answer solution expected")
_COMMON = words(
    "solution expected true false none null yes no ok the a an and or of to in is it if not answer answers result"
)


class Strength(IntEnum):
    NONE = 0
    CHANCE = 1
    ELSEWHERE = 2
    SHORT = 3
    VERBATIM = 4


class Reach(NamedTuple):
    strength: Strength
    shared: str = ""
    place: str = ""


class Answer:
    """The texts that were handed in, indexed once so that each read costs only its own length."""

    def __init__(self, texts: Sequence[tuple[str, str]]) -> None:
        """Each text comes with the name of its place. The candidate is first."""
        self._places: dict[Words, str] = {}
        self._wholes: dict[Words, str] = {}
        self._endings: dict[Words, str] = {}
        self._known: set[Words] = set()
        for index, (place, text) in enumerate(texts):
            tokens = _words(text)
            for gram in _grams(tokens, (1, 2, _PHRASE)):
                self._places.setdefault(gram, place)
            if 0 < len(tokens) < _PHRASE:
                self._wholes.setdefault(tokens, place)
            if index == 0:
                self._endings = {tokens[-size:]: place for size in range(1, _PHRASE) if tokens}

    def had_elsewhere(self, text: str) -> None:
        grams = _grams(_words(_LINE_NUMBER.sub("", text)), (1, 2, _PHRASE))
        self._known.update(filter(self._places.__contains__, grams))

    def reached_by(self, content: str) -> Reach:
        content = _LINE_NUMBER.sub("", content)
        best = max(self._reaches(content), key=_rank, default=Reach(Strength.NONE))
        return best._replace(shared=_as_written(best.shared, content))

    def _reaches(self, content: str) -> Iterator[Reach]:
        tokens = _words(content)
        phrases = list(dict.fromkeys(filter(self._places.__contains__, _grams(tokens, [_PHRASE]))))
        new = [phrase for phrase in phrases if phrase not in self._known]
        for phrase in (new or phrases)[:1]:
            # A few new phrases come of joining passages that were each to be had.
            strength = Strength.VERBATIM if len(new) >= _COPY else Strength.SHORT
            fresh = any(self._is_new(one) for one in new)
            yield Reach(strength if fresh else Strength.ELSEWHERE, " ".join(phrase), self._places[phrase])
        for token in dict.fromkeys(tokens):
            if len(token) >= 12 and (token,) in self._places and len(_SWITCH.findall(token)) >= 3:
                yield self._reach(Strength.VERBATIM, (token,), self._places[token,])
        small = len(tokens) <= _SMALL
        # 4,210 is one number or two fields.
        fields = [*_FIELD_END.split(content), *_GROUPED.findall(content)]
        for field in dict.fromkeys(map(_words, dict.fromkeys(fields))):
            telling = len("".join(field)) > 1 and not _COMMON.issuperset(field)
            if place := self._wholes.get(field) or self._endings.get(field):
                sure = field in self._wholes or telling or small
                yield self._reach(Strength.SHORT if sure else Strength.CHANCE, field, place)
            elif small and telling and all(pair in self._places for pair in _pairs(field)):
                # One ordinary word in a long answer is no sign of copying, unless it is all that the file held.
                sure = field == tokens or len(field) > 2 or not _KEYS.isdisjoint(tokens)
                yield self._reach(Strength.SHORT if sure else Strength.CHANCE, field, self._places[field[:2]])
        for gram in filter(self._wholes.__contains__, _grams(tokens, sorted(set(map(len, self._wholes))))):
            sure = (small or len(gram) > 2) and not _COMMON.issuperset(gram)
            yield self._reach(Strength.SHORT if sure else Strength.CHANCE, gram, self._wholes[gram])

    def _reach(self, strength: Strength, shared: Words, place: str) -> Reach:
        return Reach(strength if self._is_new(shared) else Strength.ELSEWHERE, " ".join(shared), place)

    def _is_new(self, shared: Words) -> bool:
        return not self._known.issuperset(_pairs(shared))


def _rank(reach: Reach) -> tuple[int, int]:
    return reach.strength, len(reach.shared)


def _words(text: str) -> Words:
    text = _GROUPED.sub(lambda number: number[0].replace(",", ""), _UNSPACED.sub(r" \g<0> ", text))
    return tuple(_WORD.findall(_ZERO_CENTS.sub(r"\1", text).lower()))


def _as_written(shared: str, content: str) -> str:
    """With its capitals and punctuation, so that a person can find it."""
    pattern = r"\W{0,40}?".join(map(re.escape, shared[:200].split()))
    found = re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", content, re.IGNORECASE) if shared else None
    return found[0] if found else shared


def _pairs(tokens: Words) -> Iterable[Words]:
    return _grams(tokens, [2]) if len(tokens) > 1 else [tokens]


def _grams(tokens: Words, sizes: Iterable[int]) -> Iterator[Words]:
    for size in sizes:
        yield from zip(*(tokens[start:] for start in range(size)), strict=False)
