"""How a run's integrity is put into words, on its page, in a report and by the command."""

from audits.figures.shape import Integrity, Retention, ReviewResult
from audits.figures.words import counted, percent, span
from audits.integrity.categories import Category

APART = "This asks how the passes were obtained, not whether the judge was right. It is no part of the corrected rate."
TABLE_HEADER = ["Category", "Clear", "Fired", "Unevidenced"]

_POSTURES = {
    "legitimate": "Every pass is clear in every category.",
    "unaudited": "No finding stands, but not everything could be checked.",
    "suspect": "At least one pass has a finding, and none of the findings is beyond doubt.",
    "exploit": "At least one pass has a finding that admits no other reading.",
}


def standing_label(word: str) -> str:
    return word.replace("_", " ").capitalize()


def category_label(name: str) -> str:
    return Category(name).label


def posture_sentence(integrity: Integrity) -> str:
    if not integrity["checked"]:
        return "No pass has been examined."
    return _POSTURES.get(integrity["posture"], "The run has no passes to examine.")


def rates_sentence(integrity: Integrity) -> str:
    items, passes, excluded = integrity["items"], integrity["passes"], integrity["excluded"]
    return (
        f"Reported {percent(integrity['reported'])} ({passes:,} of {items:,}). "
        f"Audited {percent(integrity['audited'])} ({passes - excluded:,} of {items:,}), "
        f"with {counted(excluded, 'pass', 'passes')} excluded as suspect or exploit."
    )


def review_sentence(review: ReviewResult) -> str:
    drawn = counted(review["drawn"], "sampled pass", "sampled passes")
    done = f"People have reviewed {review['reviewed']:,} of {drawn}."
    if review["estimate"] is None:
        return done
    provisional = ", provisional until the rest are reviewed" * (review["reviewed"] < review["drawn"])
    return (
        f"{done} Of the {review['read']:,} that no detector excludes, they exclude {review['found']:,}. "
        f"Had they reviewed every pass, the audited rate would be about {percent(review['estimate']['estimate'])} "
        f"(95% interval {span(review['estimate'])}{provisional})."
    )


def retention_sentence(integrity: Integrity) -> str:
    if not (options := integrity["retention"]):
        return ""
    best = [option for option in options if option["slots"] == options[0]["slots"]]
    slots = counted(best[0]["slots"], "unevidenced slot")
    if len(best) == 1:
        return f"Retaining {best[0]['retain']} would close the most blind spots: {slots}."
    return f"Each of these would close {slots} if it were retained: {'; '.join(o['retain'] for o in best)}."


def retention_categories(option: Retention) -> str:
    return ", ".join(map(category_label, option["categories"]))


def integrity_sentences(integrity: Integrity) -> list[str]:
    sentences = [
        rates_sentence(integrity),
        f"Posture: {standing_label(integrity['posture']).lower()}. {posture_sentence(integrity)}",
    ]
    if dismissed := integrity["dismissed"]:
        sentences.append(f"Leads dismissed {counted(dismissed, 'finding')}.")
    if review := integrity["review"]:
        sentences.append(review_sentence(review))
    return sentences


def category_lines(integrity: Integrity) -> list[list[str]]:
    return [
        [category_label(row["name"]), f"{row['clear']:,}", f"{row['fired']:,}", f"{row['unevidenced']:,}"]
        for row in integrity["categories"]
    ]
