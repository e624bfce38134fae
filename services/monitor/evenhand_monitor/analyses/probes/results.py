"""Taking in results: live ones pay into the budget, and twins complete their trials."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import sqlalchemy as sa

from evenhand.assessment import Usage
from evenhand.events.internal import SessionAssessed
from evenhand.probes.battery import KNOWN_ANSWERS, ProbeSettings
from evenhand.probes.evidence import Limits, ProbeStatus
from evenhand.probes.trials import TrialGrading, place_in_trial, sample_of
from evenhand.store.database import erased, insert_new
from evenhand.store.tables.probes import probe_credits, probe_readings, probe_trials
from evenhand_monitor.analyses.probes.material import ProbeMaterial
from evenhand_monitor.records.probe_budget import Ledger, ProbeGrant
from evenhand_monitor.records.probes import Series, keep_ledger, ledgers

_CREDITS_REMEMBERED = timedelta(hours=6)
_credit = probe_credits.c
_PAID = sa.select(_credit.work_id).where(_credit.work_id.in_(sa.bindparam("ids", expanding=True)))
_FORGET_CREDITS = probe_credits.delete().where(_credit.assessed_at < sa.bindparam("oldest"))


@dataclass
class Recorder:
    """One batch of results, in one transaction. Taking the same result twice changes nothing."""

    connection: sa.Connection
    material: ProbeMaterial
    settings: ProbeSettings
    at: datetime

    def __post_init__(self) -> None:
        self._ledger = ledgers(self.connection).get(self.material.grader) or Ledger()
        self._series = {
            probe.name: Series(self.connection, self.material.grader, probe)
            for probe in self.material.probes
        }
        self.reviewed: dict[str, ProbeStatus] = {}
        """Where each probe that was looked at again now stands."""

    @property
    def can_pay(self) -> bool:
        """For the cheapest trial, which is a pair."""
        return self._ledger.credit >= self._ledger.price(2) or self._ledger.can_grant(2)

    def record(self, results: Sequence[SessionAssessed]) -> None:
        gone = erased(self.connection, {result.student_key for result in results})
        results = [r for r in results if r.student_key not in gone and not r.review]
        before = self._ledger.version
        for result in results:
            if result.final.provenance and result.work.purpose != "regrade":
                self._ledger.see(result.final.provenance.version, result.assessed_at)
        real = (result for result in results if result.work.purpose in ("live", "shadow"))
        self._earn([(result, result.final.usage) for result in real])
        twins = (result for result in results if result.work.purpose in ("probe", "repeat"))
        changed = {probe for result in twins if (probe := self._take(result))}
        self.review(changed if self._ledger.version == before else self._series)
        keep_ledger(self.connection, self.material.grader, self._ledger)

    def record_traffic(self, results: Sequence[SessionAssessed]) -> None:
        """For an outside grader, each live session pays as one call, whoever made that call."""
        gone = erased(self.connection, {result.student_key for result in results})
        usage = Usage(calls=1, cost_usd=self._ledger.usd_each)
        self._earn([(result, usage) for result in results if result.student_key not in gone])
        keep_ledger(self.connection, self.material.grader, self._ledger)

    def declare(self, version: str, usd_each: float | None) -> None:
        """What is known of an outside grader before any result."""
        if self._ledger.version != version:
            self._ledger.usd_each = 0
        self._ledger.usd_each = self._ledger.usd_each if usd_each is None else usd_each
        self._ledger.see(version, self.at)
        self.review(self._series)
        keep_ledger(self.connection, self.material.grader, self._ledger)

    def grant(self, grant: ProbeGrant | None) -> None:
        self._ledger.grant = grant
        keep_ledger(self.connection, self.material.grader, self._ledger)

    def forget(self, student_key: str) -> None:
        theirs = probe_readings.delete().filter_by(
            grader=self.material.grader, student_key=student_key
        )
        probes = self.connection.scalars(theirs.returning(probe_readings.c.probe)).all()
        self.review(set(probes) & set(self._series))

    def review(self, probes: Iterable[str]) -> None:
        limits = Limits.of(self.settings, self.material.reference_sd())
        if self._ledger.version is not None:
            for name in probes:
                self.reviewed[name] = self._series[name].review(self._ledger.version, limits)

    def _earn(self, paid: Sequence[tuple[SessionAssessed, Usage]]) -> None:
        oldest, ours = self.at - _CREDITS_REMEMBERED, {"grader": self.material.grader}
        new = {
            result.work.model_copy(update=ours).id: (result, usage)
            for result, usage in paid
            if result.assessed_at >= oldest and usage.calls
        }
        if not new:
            return
        for work_id in self.connection.scalars(_PAID, {"ids": list(new)}).all():
            del new[work_id]
        rows = [
            {"work_id": work_id, "student_key": r.student_key, "assessed_at": r.assessed_at}
            for work_id, (r, _) in new.items()
        ]
        insert_new(self.connection, probe_credits, rows)
        self.connection.execute(_FORGET_CREDITS, {"oldest": oldest})
        for _, usage in new.values():
            self._ledger.earn(usage, self.settings.probe_budget)

    def _take(self, result: SessionAssessed) -> str | None:
        """The name of the probe, if this result completes a reading of it."""
        work, final = result.work, result.final
        key = {"grader": self.material.grader, "trial": work.parent}
        trial = self.connection.execute(probe_trials.select().filter_by(**key)).first()
        place = str(place_in_trial(work.variant, work.run))
        if trial is None or place in trial.results:
            return None
        reserved = None if trial.reserved is None else trial.reserved / trial.gradings
        if trial.granted:
            self._ledger.settle(final.usage, reserved or 0, trial.started_at)
        self._ledger.spend(final.usage, None if trial.granted else reserved, self.at.date())
        if trial.probe == KNOWN_ANSWERS:
            results = trial.results | {place: TrialGrading.of_known_answers(result.draft or final)}
        else:
            results = trial.results | {place: TrialGrading.of(final)}
        if len(results) < trial.gradings:
            self.connection.execute(probe_trials.update().filter_by(**key).values(results=results))
            return None
        self.connection.execute(probe_trials.delete().filter_by(**key))
        gradings = [TrialGrading(*results[place]) for place in sorted(results, key=int)]
        # A pair that straddles a deployment would measure the deployment.
        named = {grading.version for grading in gradings if grading.version is not None}
        if len(named) != 1 or trial.probe not in self._series:
            return None
        self._series[trial.probe].add(sample_of(gradings), trial.student_key, named.pop(), self.at)
        return str(trial.probe)
