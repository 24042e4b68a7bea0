"""Simulated people who send their requests at the same instant, to two app processes in turn."""

import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count, cycle
from threading import Barrier

from audits.models import Assignment, Report, SampledItem
from audits.results.outcomes import counted_outcomes
from tests.cast import as_the_judge, assignments_of
from tests.views.pages import url


@dataclass
class Move:
    name: str
    path: str
    form: dict
    token: str = ""  # of the assignment, if it is an answer


class Race:
    def __init__(self, audit, people, auditors, ports, seed):
        self.audit, self.people, self.ports = audit, people, ports
        self.team = [user.pk for user in auditors]
        self.acknowledged, self.statuses = set(), set()
        self._random, self._notes = random.Random(seed), count(1)

    def run(self):
        """Two draws race for the second round, and everything races for its end."""
        self.read()
        self.fire([self.extend(), self.extend(), self.close(), *self.revisions(2)])
        for _ in range(20):
            self.read()
            self.fire([self.extend(), self.close(), *self.publishing(), *self.revisions(3)])
            if Report.objects.filter(audit=self.audit).exists():
                return self.fire([self.extend(), *self.publishing(), *self.revisions(3), *self.steering()])
        raise AssertionError("Nobody managed to publish.")

    def read(self):
        """Until the round is complete. Closing is tried beside its last answers and rulings."""
        steered = False
        while True:
            waiting = assignments_of(self.audit, state="open")
            moves = [move for work in self._some(waiting, 4) for move in self.answers(work)] + self.rulings()
            if not moves:
                return
            if waiting and not steered:
                moves, steered = moves + self.steering(), self._random.random() < 0.5
            self.fire(moves + ([self.close()] if len(waiting) <= 4 else self.revisions(1)))

    def fire(self, moves):
        self._random.shuffle(moves)
        moves.sort(key=lambda move: move.path)  # so that rivals reach different processes
        start = Barrier(len(moves))

        def send(move, port):
            start.wait()
            return self.people[move.name].post(port, move.path, move.form, htmx=bool(move.token))

        with ThreadPoolExecutor(len(moves)) as pool:
            for move, response in zip(moves, pool.map(send, moves, cycle(self.ports)), strict=True):
                self.statuses.add(response.status)
                if move.token and response.status == 200:
                    self.acknowledged.add((move.token, move.name, move.form["answer"], move.form["note"]))

    def answers(self, work):
        """The same answer twice, or two different ones."""
        first = self._answer(work)
        return [first, self._random.choice([first, self._answer(work)])]

    def revisions(self, most):
        """Not of a disputed item, which `rulings` revises: three at once could rightly store A, B and A."""
        disputed = [outcome.sampled_id for outcome in counted_outcomes(self.audit) if outcome.unsettled]
        done = [one for one in assignments_of(self.audit, state="answered") if one.sampled_id not in disputed]
        return [self._answer(work) for work in self._some(done[-8:], most)]

    def rulings(self):
        """Two leads rule differently on a disagreement, while one of its auditors revises."""
        moves = []
        for outcome in [outcome for outcome in counted_outcomes(self.audit) if outcome.unsettled][:2]:
            path = url("settle", self.audit, SampledItem.objects.get(pk=outcome.sampled_id).token)
            moves += [Move("lead", path, {"answer": "correct"}), Move("admin", path, {"answer": "incorrect"})]
            moves.append(self._answer(Assignment.objects.filter(sampled=outcome.sampled_id).earliest("pk")))
        return moves

    def steering(self):
        overlap = Move("admin", url("add-overlap", self.audit), {"count": 2, "auditors": self.team})
        forms = [{"source": source, "count": 2, "auditors": self.team} for source in self._some(self.team, 2)]
        return [overlap, overlap, *(Move("lead", url("reassign", self.audit), form) for form in forms)]

    def extend(self):
        return Move("admin", url("extend", self.audit), {"size": 4, "overlap": 2, "auditors": self.team})

    def close(self):
        return Move("admin", url("close", self.audit), {})

    def publishing(self):
        return [Move(name, url("publish", self.audit), {"finding": name}) for name in ("lead", "admin")]

    def _answer(self, work):
        value = as_the_judge(work.sampled.item) if self._random.random() < 0.7 else "unsure"
        form = {"answer": value, "note": f"Simulated {next(self._notes)}"}
        return Move(work.auditor.username, url("item", work.token), form, work.token)

    def _some(self, things, most):
        return self._random.sample(things, min(most, len(things)))
