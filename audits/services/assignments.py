"""Giving out work: a round's first assignments, more overlap, reassignment and cancelling."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import stats
from audits.errors import Refused
from audits.figures.outcomes import agreement_of, overlap_awaited
from audits.models import Assignment, Audit, Role, Round, SampledItem, User
from audits.models.audit import opaque_token
from audits.models.reading import shuffled_position
from audits.results.outcomes import counted_outcomes
from audits.services.guards import changing, open_round
from audits.services.members import auditor_ids
from audits.services.sharing import Need, share
from audits.services.sightings import who_saw_results, who_saw_verdicts

DEFAULT_OVERLAP = 15


def overlap_for(wanted: int | None, auditors: int, sample: int) -> int:
    if wanted is None:
        wanted = DEFAULT_OVERLAP if auditors > 1 else 0
    if wanted < 0:
        raise Refused("The overlap cannot be negative.")
    if wanted and auditors < 2:
        raise Refused("Overlap needs two auditors. Add another, or leave the overlap out.")
    return min(wanted, sample)


def round_assign(round: Round, auditors: Sequence[User], overlap: int | None) -> None:
    """Assign a new round's whole sample. The caller holds the run's lock."""
    people = auditor_ids(round.audit.run.suite, auditors)
    sample = _in_overlap_order(round)
    twice = {sampled.pk for sampled in sample[: overlap_for(overlap, len(people), len(sample))]}
    sample.sort(key=lambda sampled: sampled.stratum_id)
    seen = who_saw_verdicts(round.audit.run_id)
    needs = [Need(2 if sampled.pk in twice else 1, saw_verdict=seen[sampled.item_id]) for sampled in sample]
    _create(round, zip(sample, share(needs, people, {}), strict=True))


def overlap_add(audit: Audit, count: int, auditors: Sequence[User]) -> int:
    """Give the next items in the overlap order a second reader. Returns how many got one."""
    if count < 1:
        raise Refused("Add at least one item of overlap.")
    with changing(audit.run_id):
        round = open_round(audit)
        people = auditor_ids(audit.run.suite, auditors)
        outcomes = counted_outcomes(audit)
        # Refused as soon as the gate is lost, or adding overlap just before the last answer would dodge it.
        now, awaited = agreement_of(outcomes), overlap_awaited(outcomes)
        at_best = replace(now, overlap=now.overlap + awaited, agreed=now.agreed + awaited)
        if not at_best.meets(audit.agreement_threshold):
            raise Refused("More overlap cannot help this audit. Finish the overlap, then see its dashboard.")
        holders, seen = _holders(round), who_saw_verdicts(audit.run_id)
        everyone = _suite_auditors(audit)
        sample = [
            sampled
            for sampled in _in_overlap_order(round)
            if len(holders[sampled.pk]) == 1
            and _can_take(people, everyone, holders[sampled.pk], seen[sampled.item_id])
        ][:count]
        if not sample:
            raise Refused("No item is left that these auditors could read a second time.")
        needs = [Need(1, holders[sampled.pk], seen[sampled.item_id]) for sampled in sample]
        _create(round, zip(sample, share(needs, people, _loads(holders)), strict=True))
        return len(sample)


def work_reassign(audit: Audit, source: User, recipients: Sequence[User], count: int | None = None) -> int:
    """Move open work, all of it unless a count is given. Returns how much could be moved."""
    if count is not None and count < 1:
        raise Refused("Move at least one item.")
    with changing(audit.run_id):
        round = open_round(audit)
        people = auditor_ids(audit.run.suite, [user for user in recipients if user != source])
        everyone = _suite_auditors(audit)
        holders, seen = _holders(round), who_saw_verdicts(audit.run_id)

        # From the end of the queue, so that the item on their screen is the last to go.
        theirs = _open_work(round, source)[::-1]
        moving = [
            a for a in theirs if _can_take(people, everyone, holders[a.sampled_id], seen[a.sampled.item_id])
        ][:count]
        if not moving:
            raise Refused(
                f"None of {source.username}'s open items can go to them: they hold those items already, "
                "or have seen their verdicts."
                if theirs
                else f"{source.username} has no open items."
            )
        needs = [Need(1, holders[a.sampled_id], seen[a.sampled.item_id]) for a in moving]
        saw = who_saw_results(audit.run_id)
        for assignment, (person,) in zip(moving, share(needs, people, _loads(holders)), strict=True):
            assignment.auditor_id = person
            assignment.saw_results = person in saw[assignment.sampled.item_id]
            assignment.token, assignment.position = opaque_token(), shuffled_position()
        Assignment.objects.bulk_update(
            moving, ["auditor", "saw_results", "token", "position"], batch_size=200
        )
        return len(moving)


def second_readings_cancel(audit: Audit, source: User) -> int:
    """Cancel this person's open second readings that no other auditor of the suite could take."""
    with changing(audit.run_id):
        round = open_round(audit)
        everyone = _suite_auditors(audit)
        holders = _holders(round)
        stuck = [
            assignment.pk
            for assignment in _open_work(round, source)
            if len(holders[assignment.sampled_id]) == 2 and everyone <= holders[assignment.sampled_id]
        ]
        if not stuck:
            raise Refused(
                f"{source.username} has no open second reading that nobody else can take. Reassign instead."
            )
        return Assignment.objects.filter(pk__in=stuck).update(state=Assignment.State.CANCELLED)


def _suite_auditors(audit: Audit) -> set[int]:
    return set(audit.run.suite.holders(Role.AUDITOR).values_list("pk", flat=True))


def _can_take(people: list[int], everyone: set[int], holders: set[int], saw_verdict: set[int]) -> bool:
    """Whether one of these people may read an item. Having seen its verdict bars them while anyone else could."""
    blind = everyone - holders - saw_verdict
    return not (blind or everyone - holders).isdisjoint(people)


def _in_overlap_order(round: Round) -> list[SampledItem]:
    sample = round.sample.select_related("item").only("round", "stratum", "item__source_id")
    by_id = {sampled.item.source_id: sampled for sampled in sample}
    return [by_id[id] for id in stats.overlap_order(round.audit.seed, by_id, round.attempt)]


def _holders(round: Round) -> dict[int, set[int]]:
    holders: dict[int, set[int]] = {}
    held = round.assignments.exclude(state=Assignment.State.CANCELLED)
    for sampled_id, auditor_id in held.values_list("sampled_id", "auditor_id"):
        holders.setdefault(sampled_id, set()).add(auditor_id)
    return holders


def _loads(holders: dict[int, set[int]]) -> Counter[int]:
    return Counter(person for people in holders.values() for person in people)


def _open_work(round: Round, user: User) -> list[Assignment]:
    theirs = round.assignments.filter(auditor=user, state=Assignment.State.OPEN)
    return list(theirs.select_related("sampled").order_by("position"))


def _create(round: Round, readers: Iterable[tuple[SampledItem, list[int]]]) -> None:
    saw = who_saw_results(round.audit.run_id)
    Assignment.objects.bulk_create(
        (
            Assignment(
                round=round, sampled=sampled, auditor_id=person, saw_results=person in saw[sampled.item_id]
            )
            for sampled, people in readers
            for person in people
        ),
        batch_size=500,
    )
