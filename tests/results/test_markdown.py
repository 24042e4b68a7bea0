import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from audits.figures.design import Design
from audits.figures.markdown import markdown_of
from audits.results.result import result_of
from audits.services.reports import report_publish
from audits.services.rounds import audit_abandon
from audits.services.runs import Provenance
from tests.cast import answer_all, import_items, make_items, plan_audit
from tests.services.scenes import read_with_disagreements, worked_example

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = r"<img src=x> **b** _i_ `c` [a](http://x.test/a_b) ![i](y) ~~s~~ a|b c\|d &amp; $x$ # " + "\\"
PIECES = [*"\\`*_[]()<>|&~$#!-+=:.1a \t\n", "```", "---", "1. ", "1) ", "    ", "&lt;", "<!--", "://", "www."]


def blocks(markdown):
    """Each block's tag and the text that it shows, where any markup made of that text is lost."""
    tokens = PARSER.parse(markdown)
    return [
        (tokens[n - 1].tag, "".join(child.content for child in token.children if child.type == "text"))
        for n, token in enumerate(tokens)
        if token.type == "inline"
    ]


def test_markup_in_every_field_stays_text(cast, tmp_path):
    items = make_items(4, {MARKUP: 4, "plain": 4})
    run = import_items(tmp_path, items, f"suite/{MARKUP}", provenance=Provenance(MARKUP, MARKUP, MARKUP))
    fields = dict.fromkeys(("name", "seed", "question", "instructions"), MARKUP)
    audit = plan_audit(run, [cast.first], Design(size=12), **fields)
    answer_all(audit, lambda item: "correct")
    result = report_publish(audit, MARKUP)
    shown = blocks(markdown_of(result))
    assert shown[0] == ("h1", f"Audit report: {MARKUP}")
    assert ("p", result["paragraph"]) in shown
    assert shown.count(("p", MARKUP)) == 2  # the finding and the instructions
    assert shown.count(("td", MARKUP)) == 7  # the stratum, cause, generator, judge, rubric, seed and question
    assert "http://" not in markdown_of(result)


def test_any_finding_reads_back_as_its_lines(audit):
    result = result_of(audit)

    @settings(derandomize=True, max_examples=80, deadline=None, database=None)
    @given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
    def check(text):
        shown = blocks(markdown_of(result | {"finding": f"{text}\nend"}))
        start, stop = shown.index(("h2", "Finding and next step")), shown.index(("p", "end"))
        lines = [line.split() for line in text.split("\n")]
        assert [(tag, words.split()) for tag, words in shown[start + 1 : stop]] == [
            ("p", words) for words in lines if words
        ]

    check()


def test_the_worked_examples_tables(run, cast):
    markdown = markdown_of(result_of(worked_example(run, cast, passes=0)))
    assert "| Corrected rate | 375.23 ÷ 500 | 75.05% |" in markdown
    assert "| 95% interval | stratified score | 72.65% to 77.84% |" in markdown
    assert "| approach differs | fail | 48 | 15 | 9 | 0 | 60.0% (" in markdown
    assert "| passes | pass | 340 | 0 | 0 | 0 | not sampled |" in markdown
    assert "- `one_sided`" in markdown


@pytest.mark.parametrize(("abandoned", "headings"), [(False, ["Agreement", "Caveats"]), (True, [])])
def test_no_figures_are_printed_under_the_gate_or_once_abandoned(audit, abandoned, headings):
    read_with_disagreements(audit, 4)
    if abandoned:
        audit_abandon(audit)
    shown = blocks(markdown_of(result_of(audit)))
    assert [text for tag, text in shown if tag == "h2"] == [
        *headings,
        "How the passes were obtained",
        "The plan",
    ]
