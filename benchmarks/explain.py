"""How often `explain` names the right subject and date, and how often it invents one. No model.

python -m benchmarks.explain [--runs 200] [--seed 1000]
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime

import numpy as np

from benchmarks.worlds import World
from evenhand.fairness.analysis import analyse, explain
from evenhand.fairness.explaining.repair import paired
from evenhand.fairness.explaining.sides import Sides, Target
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.table import Labels, ScoreTable

SUBJECTS = ("Algebra", "Geometry", "Statistics")
START, DAYS, DAY = datetime(2026, 9, 1, tzinfo=UTC), 180, 86_400
GROUP = "C"
Row = tuple[str, str, bool | None]


@dataclass(frozen=True)
class Term:
    """Students of a world have about three sessions each, in any subjects, over 180 days."""

    harm: float = 1.6
    """In SD of the reference, to the 15% who are in group C."""
    students: int = 2000
    subjects: tuple[str, ...] = ("Geometry",)
    late: bool = True
    returning: bool = True
    """A student's sessions are spread over the term; else they all fall on one day."""
    world: World = World()  # noqa: RUF009 (frozen)

    def draw(self, seed: int) -> tuple[ScoreTable, dict[str, Labels], int, np.ndarray]:
        """The table, its columns, the day on which the harm began, and what each session lost."""
        table, chance = self.world.draw(self.students, seed), np.random.default_rng([seed, 1])
        rows, student = len(table.score), table.student
        days = DAYS * (chance.random(rows) if self.returning else student / self.students)
        began = int(DAYS * chance.uniform(0.25, 0.75)) * self.late
        columns = {
            "subject": Labels(chance.integers(3, size=rows), SUBJECTS),
            "tutor": Labels(chance.integers(8, size=rows), [f"t{n}" for n in range(8)]),
            "device": Labels(chance.integers(4, size=self.students)[student], list("wxyz")),
        }
        race = table.groups["race"]
        harmed = (race.codes == race.names.index(GROUP)) & (days >= began)
        harmed &= np.isin(SUBJECTS, self.subjects)[columns["subject"].codes]
        lost = self.harm * self.world.reference_sd * harmed
        table = replace(table, score=table.score - lost, ended_at=START.timestamp() + DAY * days)
        return table, columns, began, lost


def explained(term: Term, seeds: range) -> Iterator[tuple[dict | None, int]]:
    """The group's explanation in each run, or None where the audit did not find it."""
    settings = FairnessSettings()
    for seed in seeds:
        table, columns, began, _ = term.draw(seed)
        found = explain(table, analyse(table, settings), columns, settings)
        yield next((own for own in found if own["group"] == GROUP), None), began


def in_one_subject(name: str, term: Term, seeds: range, *, target: bool = True) -> Row:
    outcomes = []
    for own, began in explained(term, seeds):
        named = [(s["column"], s["value"]) for s in own["slices"]] if own else []
        since = own and own["since"] and (date.fromisoformat(own["since"]) - START.date()).days
        dated = bool(since) and abs(since - began) <= DAYS / 10
        outcomes.append((bool(own), named == [("subject", "Geometry")], dated))
    found, named, dated = np.mean(outcomes, axis=0)
    figures = f"gap found {found:.1%}, that subject alone {named:.1%}, dated {dated:.1%}"
    return name, figures, min(named, dated) >= 0.9 if target else None


def evenly(name: str, term: Term, seeds: range) -> Row:
    found = [own for own, _ in explained(replace(term, subjects=SUBJECTS), seeds) if own]
    named, dated = np.mean([(bool(own["slices"]), bool(own["since"])) for own in found], axis=0)
    figures = f"of {len(found)} found, a slice {named:.1%}, a date {dated:.1%}"
    return name, figures, named <= 0.05 and (term.late or dated <= 0.05)


def regraded(undone: float, seeds: range) -> Row:
    """The new version has noise of its own, and gives back a share of what was lost."""
    term, settings, ended = Term(harm=1, students=600), FairnessSettings(), []
    for seed in seeds:
        table, columns, began, lost = term.draw(seed)
        order = np.argsort(table.ended_at, kind="stable")
        sessions = table.tidied(settings)[0].take(order)
        scope = columns["subject"].take(order).where("geometry")
        scope &= sessions.ended_at >= START.timestamp() + DAY * began
        change = undone * lost[order] + np.random.default_rng([seed, 2]).normal(0, 0.1, len(order))
        sides = Sides.of(sessions, Target("race", GROUP), settings)
        found = paired(sides, scope, scope, np.where(scope, change, np.nan), settings)
        ended.append(found["waiting_for"] is None)
    return f"A regrade that undoes {undone:.0%} of 1 SD", f"repaired {np.mean(ended):.1%}", None


def rows(seeds: range) -> Iterator[Row]:
    yield in_one_subject("1.6 SD in one subject, 2,000 students", Term(), seeds)
    yield in_one_subject("The same, each student on one day", Term(returning=False), seeds)
    yield in_one_subject("1.6 SD, 1,000 students", Term(students=1000), seeds, target=False)
    yield in_one_subject("1 SD, 2,000 students", Term(1, 2000), seeds, target=False)
    yield in_one_subject("0.6 SD, 2,000 students", Term(0.6, 2000), seeds, target=False)
    yield evenly("0.5 SD evenly, from some day on", Term(0.5), seeds)
    yield evenly("0.5 SD evenly, from the start", Term(0.5, late=False), seeds)
    harder = World(schools=40, heavy_tails=True, frequent=True)
    yield evenly("The same; schools, heavy tails", Term(0.5, late=False, world=harder), seeds)
    yield from (regraded(undone, seeds) for undone in (1, 0.5, 0))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1000)
    options, missed = parser.parse_args(), False
    for name, figures, met in rows(range(options.seed, options.seed + options.runs)):
        print(name, figures, {True: "met", False: "MISSED", None: ""}[met], sep=" | ", flush=True)
        missed |= met is not None and not met
    sys.exit(missed)
