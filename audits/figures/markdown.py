"""The report as Markdown. Users' text is escaped, so that it stays text wherever the report is pasted."""

import re
from collections.abc import Iterable, Sequence

from audits.figures import integrity_words as words
from audits.figures.arithmetic import Line, arithmetic_of, pooled_arithmetic_of
from audits.figures.caveats import CAVEATS
from audits.figures.facts import (
    agreement_facts,
    comparator_facts,
    has_figures,
    plan_facts,
)
from audits.figures.judge import judge_facts
from audits.figures.shape import Integrity, Result, StratumResult
from audits.figures.tables import defect_lines, rankings, round_lines
from audits.figures.words import STATUS_WORDS, percent, span

# The last two would start one of GitHub's bare links, inside which a backslash is no escape.
_INLINE = re.compile(r"[\\`*_\[\]<>|&~$#]|:(?=//)|(?<=www)\.")
_BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def markdown_of(result: Result) -> str:
    blocks = [f"# Audit report: {_text(result['name'])}", f"**{STATUS_WORDS[result['status']]}**"]
    blocks.append(_paragraphs(result["paragraph"]))
    if result["finding"]:
        blocks += ["## Finding and next step", _paragraphs(result["finding"])]
    if has_figures(result):
        blocks += _figures(result)
    if result["status"] != "abandoned":
        blocks += ["## Agreement", _table(["Measure", "Value"], agreement_facts(result))]
    if result["caveats"]:
        blocks += ["## Caveats", "\n".join(f"- `{code}`: {CAVEATS[code]}" for code in result["caveats"])]
    if integrity := result.get("integrity"):
        blocks += ["## How the passes were obtained", *_integrity(integrity)]
    blocks += ["## The plan", _table(["Setting", "Value"], plan_facts(result))]
    if result["rules"]:
        blocks += ["### Rules for comparing rows", "\n".join(f"- {_text(rule)}" for rule in result["rules"])]
    for version in result["instructions"]:
        blocks += [f"### Instructions, version {version['version']}", _paragraphs(version["text"])]
    return "\n\n".join(blocks) + "\n"


def _figures(result: Result) -> list[str]:
    strata = [
        [
            *(row["name"], row["verdict"], row["size"], row["read"], row["correct"], row["unsure"]),
            _share_correct(row),
        ]
        for row in result["strata"]
    ]
    blocks = ["## Arithmetic", _lines(arithmetic_of(result))]
    if pooled := pooled_arithmetic_of(result):
        blocks.append(_lines(pooled))
    counts = ["Size", "Read", "Correct", "Unsure"]
    blocks += ["## Strata", _table(["Stratum", "Verdict", *counts, "Share correct (95% interval)"], strata)]
    if rounds := round_lines(result):
        header = ["Round", "Items", "Corrected rate", "Interval", "Decision"][
            : 4 if result["bar"] is None else 5
        ]
        blocks += ["## Rounds", _table(header, [line[: len(header)] for line in rounds])]
    for mistakes, ranking in rankings(result):
        header = ["Cause", "Size", "Found", "Estimated items (95%)", "Points of the rate (95%)"]
        blocks += [f"## {mistakes.capitalize()} by cause", _table(header, defect_lines(ranking))]
    if result["flagged"]:
        blocks += ["## References flagged as wrong", _paragraphs("Items: " + ", ".join(result["flagged"]))]
    if rates := result["judge_rates"]:
        blocks += ["## The judge's error rates", _table(["Measure", "Value"], judge_facts(rates))]
    if comparator := result["comparator"]:
        blocks += [
            "## Auditors and the row comparator",
            _table(["Outcome", "Items"], comparator_facts(comparator)),
        ]
    return blocks


def _integrity(integrity: Integrity) -> list[str]:
    if not integrity["checked"]:
        return [words.posture_sentence(integrity)]
    text = " ".join(words.integrity_sentences(integrity))
    return [_text(text), _table(words.TABLE_HEADER, words.category_lines(integrity)), words.APART]


def _share_correct(row: StratumResult) -> str:
    if row["sampled"]:
        return f"{percent(row['rate']['estimate'])} ({span(row['rate'])})"
    return "declared unable to hold a false fail" if row["declared"] else "not sampled"


def _lines(lines: list[Line]) -> str:
    return _table(["Step", "Working", "Result"], [[line.label, line.working, line.value] for line in lines])


def _table(header: list[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *([_text(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _paragraphs(text: str) -> str:
    lines = filter(None, map(_text, text.splitlines()))
    return "\n\n".join(_BLOCK_START.sub(r"\1\\", line) for line in lines)


def _text(text: str) -> str:
    return _INLINE.sub(r"\\\g<0>", _CONTROL.sub(" ", text)).strip()
