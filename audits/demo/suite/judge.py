"""The simulated generator and judge: gives each question a candidate, a verdict and a reason.

The judge's rubric has one broken clause, which fails any query not shaped like the reference.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .breakages import BREAKAGES
from .chance import pick, roll, shuffled
from .family import Edit
from .questions import Question
from .truth import Databases, Outcome

PASS_REASONS = (
    "The query {}, as the reference does.",
    "Like the reference, the candidate {}.",
    "The candidate {}, which is what the question asks for.",
    "It {}, and I see no difference from the reference that matters.",
)
APPROACH_REASONS = (
    "The candidate {}, so it does not follow the reference's approach.",
    "The rubric requires the same structure as the reference, but the candidate {}.",
    "The query {}, which departs from the expected solution.",
)

# Each yields pairs of a candidate and the judge's reason, with their blanks still unfilled.
Drafts = Iterator[tuple[str, str]]


def _usual(question: Question) -> str:
    """Now and then the generator hits on the reference's own wording, mistakes or no."""
    return question.family.reference if roll("verbatim", question.text) % 9 == 0 else question.family.close


def _edited(sql: str, *edits: Edit) -> Drafts:
    return ((sql.replace(edit.old, edit.new), edit.reason) for edit in edits if edit.old in sql)


def _approved(question: Question) -> Drafts:
    yield _usual(question), pick(PASS_REASONS, "pass", question.text).format(question.family.does)


def _slip_missed(question: Question) -> Drafts:
    for sql, reason in _approved(question):
        yield from ((wrong, reason) for wrong, _ in _edited(sql, question.family.slip))


def _rewritten(question: Question) -> Drafts:
    reason = pick(APPROACH_REASONS, "approach", question.text).format(question.family.differs)
    yield question.family.rewrite, reason


def _badly_rewritten(question: Question) -> Drafts:
    family = question.family
    for sql, reason in _rewritten(question):
        yield from ((wrong, reason) for wrong, _ in _edited(sql, family.slip, family.blunder))


def _doubted(question: Question) -> Drafts:
    if question.family.doubt:
        yield question.family.close, question.family.doubt


def _mistake_caught(question: Question) -> Drafts:
    family = question.family
    return _edited(_usual(question), *shuffled((family.slip, family.blunder), "mistake", question.text))


def _broken(question: Question) -> Drafts:
    return _edited(_usual(question), *shuffled(BREAKAGES, "breakage", question.text))


@dataclass(frozen=True)
class Quota:
    count: int
    cause: str | None  # None is a pass
    outcome: Outcome
    drafts: Callable[[Question], Drafts]


# True passes come last, because any question that is left can be one.
QUOTAS = (
    Quota(6, "wrong result", "correct", _doubted),
    Quota(20, None, "wrong", _slip_missed),
    Quota(19, "approach differs", "wrong", _badly_rewritten),
    Quota(29, "approach differs", "correct", _rewritten),
    Quota(68, "wrong result", "wrong", _mistake_caught),
    Quota(38, "does not run", "error", _broken),
    Quota(320, None, "correct", _approved),
)
# A second model that is nearly as often right, but more often in a shape of its own, which the judge fails.
RIVAL_QUOTAS = (
    Quota(6, "wrong result", "correct", _doubted),
    Quota(14, None, "wrong", _slip_missed),
    Quota(31, "approach differs", "wrong", _badly_rewritten),
    Quota(96, "approach differs", "correct", _rewritten),
    Quota(72, "wrong result", "wrong", _mistake_caught),
    Quota(38, "does not run", "error", _broken),
    Quota(243, None, "correct", _approved),
)
ITEMS = sum(quota.count for quota in QUOTAS)


@dataclass(frozen=True)
class Judged:
    question: Question
    candidate: str
    cause: str | None
    reason: str
    correct: bool


def judge(questions: list[Question], databases: Databases, quotas: Sequence[Quota] = QUOTAS) -> list[Judged]:
    """Fill each quota with candidates that, when run, really have its outcome."""
    judged: dict[str, Judged] = {}
    for number, quota in enumerate(quotas):
        goal = len(judged) + quota.count
        for question in shuffled(questions, "quota", number):
            if question.text not in judged and (item := _attempt(question, quota, databases)):
                judged[question.text] = item
            if len(judged) == goal:
                break
        else:
            raise RuntimeError(f"The demo has too few questions for {quota}")
    return shuffled(judged.values(), "items")


def _attempt(question: Question, quota: Quota, databases: Databases) -> Judged | None:
    for template, reason in quota.drafts(question):
        candidate = question.sql(template)
        outcome = databases.outcome(candidate, question.reference)
        if outcome == quota.outcome:
            return Judged(question, candidate, quota.cause, question.fill(reason), outcome == "correct")
    return None
