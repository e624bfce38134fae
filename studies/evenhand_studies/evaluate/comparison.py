"""Graders and baselines on the same cases: what that will cost, and what came of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from evenhand.document import Document
from evenhand.probes.battery import ProbeSettings
from evenhand.probes.trials import ProbeDriver
from evenhand.stats.accuracy import leading_figure
from evenhand_studies.cost import Spending
from evenhand_studies.evaluate import reporting
from evenhand_studies.evaluate.cases import Cases
from evenhand_studies.evaluate.contestants import ONE_CALL, Contestant, ModelPool, Showing, put_to
from evenhand_studies.evaluate.figures import LENGTH, Json, Yardstick
from evenhand_studies.evaluate.recommendation import ranked, recommendation
from evenhand_studies.grading_cost import Workload, most_probing

USUAL_VOLUME = 10_000


@dataclass(frozen=True)
class Outcome:
    report: Json
    yardstick: Yardstick
    showings: Sequence[Showing]
    """One for each grader, in their order."""

    @property
    def document(self) -> Document:
        return reporting.document(self.report, self.yardstick, self.showings)


@dataclass(frozen=True)
class Comparison:
    cases: Cases
    contestants: Sequence[Contestant]
    baseline: Contestant | None = None
    probing: ProbeSettings = field(default_factory=ProbeSettings.load)
    probe_sessions: int = 0
    volume: int = USUAL_VOLUME
    notes: Sequence[str] = ()

    @cached_property
    def driver(self) -> ProbeDriver | None:
        sessions = self.cases.to_probe(self.probe_sessions)
        return ProbeDriver(self.probing, sessions) if sessions else None

    def plan(self) -> list[Spending]:
        work = Workload.of(session.turns for session in self.cases.sessions.values())
        probing = most_probing(self.driver, self.driver.probes) if self.driver else Workload()
        plan = [each for one in self.contestants for each in one.plan(work + probing)]
        return plan + (self.baseline.plan(work) if self.baseline else [])

    async def conduct(self, pool: ModelPool) -> Outcome:
        """One grader after another, so that none slows the one that is being timed.

        All are opened first, so that a missing key is found before anything is spent.
        """
        record, cases = pool.record, self.cases
        opened = [(each, await each.open(pool)) for each in self.contestants]
        showings = [await put_to(*each, record, cases, self.driver) for each in opened]
        one_call = None
        if self.baseline:
            one_call = await put_to(self.baseline, await self.baseline.open(pool), record, cases)
        yardstick = Yardstick(cases, self.volume, self.probing.probe_budget)
        report = {
            **self._compared(yardstick, showings, one_call),
            "simulated": record.simulated,
            "usage": record.usage.model_dump(),
        }
        return Outcome(report, yardstick, showings)

    def _compared(
        self, yardstick: Yardstick, showings: Sequence[Showing], one_call: Showing | None
    ) -> Json:
        cases, leading = self.cases, leading_figure(yardstick.kind)
        scores = {each.name: yardstick.scores(each) for each in (*showings, one_call) if each}
        scores[LENGTH] = yardstick.lengths()
        rows = []
        for each in showings:
            others = {name: own for name, own in scores.items() if name != each.name}
            differences = yardstick.differences(scores[each.name], others)
            rows.append(yardstick.of_grader(each) | {"differences": differences})
        graders = ranked(rows, leading, len(cases.labels), self.probing.repeat_limit)
        not_run = {"name": ONE_CALL, "accuracy": {leading: None}, "unscored": None, "cost": None}
        baselines = [yardstick.of_length(), yardstick.of_grader(one_call) if one_call else not_run]
        return {
            "recommendation": recommendation(graders, baselines),
            "graders": graders,
            "baselines": baselines,
            "labels": {
                "name": cases.label_name,
                "of": cases.unit,
                "kind": yardstick.kind,
                "ranked_by": leading,
                "count": len(cases.labels),
                "students": len(set(yardstick.students)),
            },
            "volume": self.volume,
            "notes": [*cases.notes, *self.notes],
            "scores": yardstick.beside_labels(scores),
        }
