"""A comparison in sentences."""

from audits.figures.shape import Rate
from audits.figures.words import counted, percent, span
from audits.gap.shape import Acceptance, ComparisonResult, Side

LIMIT = (
    "Resampling shows what other items like these would have given. "
    "It cannot show whether these were the right items."
)
THESE_ITEMS = "on these items only"


def signed(gap: float, apart_from_zero: bool = False) -> str:
    """In points. A bound takes as many digits as show on which side of zero it lies."""
    digits = 1
    while apart_from_zero and gap and digits < 4 and not round(gap * 100, digits):
        digits += 1
    text = f"{abs(gap) * 100:.{digits}f}"
    return text if not float(text) else f"{'−' if gap < 0 else '+'}{text}"


def gap_span(gap: Rate) -> str:
    return f"{signed(gap['low'], True)} to {signed(gap['high'], True)}"


def gap_words(gap: Rate) -> str:
    return f"{signed(gap['estimate'])} points (95% interval {gap_span(gap)})"


def measure_of(result: ComparisonResult) -> str:
    return "weighted score" if result["weighted"] else "pass rate"


def verdict_sentence(result: ComparisonResult) -> str:
    gap = result["gap"]["estimate"]
    if not result["inconclusive"]:
        leader = "A" if gap > 0 else "B"
        return (
            f"As judged, {leader} leads by {abs(gap) * 100:.1f} points, and the interval does not hold zero."
        )
    needed = result["items_needed"]
    more = (
        f"About {needed:,} items would, if the gap is as it looks."
        if needed
        else "No number would, if they are level."
    )
    return f"These items cannot tell the two apart. {more}"


def matters_sentence(result: ComparisonResult) -> str:
    if (matters := result["matters"]) is None:
        return ""
    size = f"{matters['size'] * 100:g} {'point' if matters['size'] == 0.01 else 'points'}"
    return {
        "matters": f"The interval settles that the gap matters: it is at least {size}.",
        "too_small": f"The interval settles that the gap is too small to matter: it is under {size} either way.",
        "unsettled": f"The interval does not settle whether the gap reaches {size}, the smallest that matters.",
    }[matters["decision"]]


def method_sentence(result: ComparisonResult) -> str:
    units = counted(result["items"], "item")
    if result["groups"] < result["items"]:
        units = f"{counted(result['groups'], 'group')} of repeats, which hold {units}"
    widened = (
        " It is widened, because there are too few differences for resampling alone." * result["widened"]
    )
    return f"The interval is from {result['resamples']:,} paired resamples of {units}.{widened}"


def corrected_sentence(result: ComparisonResult) -> str:
    if (gap := result["corrected_gap"]) is None:
        return ""
    codes = dict.fromkeys(code for used in result["corrected_from"] for code in used["caveats"])
    caveats = f" The audits' caveats: {', '.join(codes)}." if codes else ""
    return (
        f"Corrected by each run's audit, the gap in pass rates is {gap_words(gap)}, {THESE_ITEMS}.{caveats}"
    )


def acceptance_sentence(acceptance: Acceptance) -> str:
    reading, gap = acceptance["reading"], acceptance["gap"]
    effect = f", and the gap to {gap_words(gap)}" if gap else ""
    return (
        f"One-sided: of {counted(reading['read'], 'failure')} of {reading['run']} that were read, a person would "
        f"accept {acceptance['accepted']:,}. That would take its pass rate from {percent(reading['reported'])} to "
        f"{percent(reading['corrected']['estimate'])}{effect}. Only that run could gain. "
        f"Its caveats: {', '.join(reading['caveats'])}."
    )


def paragraph_of(result: ComparisonResult) -> str:
    ledger, sentences = result["ledger"], []
    if steps := [step for step in ledger["steps"] if step["after"] is not None]:
        typed = sum(step["typed"] for step in steps)
        sentences.append(
            f"The headline gap was {signed(ledger['headline'])} points, and the ledger takes it to "
            f"{signed(steps[-1]['after'] or 0)} in {counted(len(steps), 'adjustment')}"
            + (f", {typed} of them typed with no runs behind." if typed else ".")
        )
    sentences += [
        f"On {counted(result['items'], 'item')}, {_side('A', result['a'])} has a {measure_of(result)} of "
        f"{_score(result['a'])}, and {_side('B', result['b'])} of {_score(result['b'])}.",
        f"The gap, A minus B, is {gap_words(result['gap'])}.",
        verdict_sentence(result),
        matters_sentence(result),
        corrected_sentence(result),
        LIMIT,
    ]
    if codes := dict.fromkeys(caution["code"] for caution in result["warnings"]):
        sentences.append(f"Warnings: {', '.join(codes)}.")
    return " ".join(filter(None, sentences))


def _side(letter: str, side: Side) -> str:
    return f"{letter} ({', '.join(filter(None, [side['run'], side['generator']]))})"


def _score(side: Side) -> str:
    return f"{percent(side['score']['estimate'])} ({span(side['score'])})"
