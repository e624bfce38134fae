"""Choosing the next trials: which probe, on whose work, and whether there is money for it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import sqlalchemy as sa

from evenhand.events.internal import Event
from evenhand.probes.battery import KNOWN_ANSWERS, REPEAT, Probe, ProbeSettings
from evenhand.probes.evidence import MOST_TWINS
from evenhand.probes.known_answers import right_sessions
from evenhand.store.database import erased
from evenhand.store.tables.probes import probe_trials
from evenhand_monitor.analyses.probes.material import ProbeMaterial, sources_of
from evenhand_monitor.records import probes as series
from evenhand_monitor.records.other_services.probe_sources import Source
from evenhand_monitor.records.probe_budget import Ledger

Payer = Literal["traffic", "grant", "nobody"]

MOST_IN_FLIGHT = 8
GRANT_SAMPLED_FROM = 1000
_MOST_IN_FLIGHT_ON_A_GRANT = 32
_SAMPLED_FROM = 200
_TRIES = 5
_GIVE_UP_AFTER = timedelta(hours=6)


class Trial(NamedTuple):
    name: str
    requests: Sequence[Event]


@dataclass
class Planner:
    """One round of planning, in one transaction."""

    connection: sa.Connection
    material: ProbeMaterial
    settings: ProbeSettings
    at: datetime

    def __post_init__(self) -> None:
        grader, stale_after = self.material.grader, timedelta(hours=self.settings.probe_stale_hours)
        self._overdue = self.at - stale_after / 4
        self._ours = probe_trials.c.grader == grader
        lost = probe_trials.c.started_at < self.at - _GIVE_UP_AFTER
        self.connection.execute(probe_trials.delete().where(self._ours, lost))
        self._in_flight = self.connection.execute(probe_trials.select().where(self._ours)).all()
        self._busy = {(row.probe, row.student_key) for row in self._in_flight}
        self._gradings = sum(row.gradings for row in self._in_flight)
        ledgers = series.ledgers(self.connection)
        self._usd_today = sum(ledger.usd_on(self.at.date()) for ledger in ledgers.values())
        self._ledger = ledgers.get(grader) or Ledger()
        self._probed = series.by_grader(self.connection, self.at, stale_after)[grader]
        self._stored: dict[int, Sequence[Source]] = {}

    def plan(self, *, fall_back: bool) -> list[Trial]:
        """What is to be sent: trials left unsent before, those paid for, and perhaps one more."""
        trials = [*self._unsent(), *self._paid_for(), *self._granted()]
        if fall_back:
            trials += self._overdue_trial()
        series.keep_ledger(self.connection, self.material.grader, self._ledger)
        return trials

    def _unsent(self) -> list[Trial]:
        trials = []
        for row in self._in_flight:
            if row.sent:
                continue
            source = Source(row.source, row.student_key)
            if requests := self._requests(source, row.probe, row.trial):
                trials.append(Trial(row.trial, requests))
            else:
                self.connection.execute(
                    probe_trials.delete().where(self._ours).filter_by(trial=row.trial)
                )
        return trials

    def _paid_for(self) -> list[Trial]:
        trials, probes = [], list(self.material.probes)
        while probes:
            probe = self._ledger.queue(probes, self._probed.standings)[0]
            gradings = self._size(probe)
            if self._ledger.credit < self._ledger.price(gradings) or not self._has_room(gradings):
                break
            self._ledger.take_turn(probe)
            if trial := self._start(probe, self._real_work(), "traffic"):
                trials.append(trial)
            else:
                probes.remove(probe)
        return trials

    def _granted(self) -> list[Trial]:
        """A grant goes only to probes that have something left to learn."""
        if not (grant := self._ledger.grant):
            return []
        trials, standings = [], self._probed.standings
        probes = [p for p in self.material.probes if p.name in grant.probes]
        probes = [probe for probe in probes if standings[probe.name].wants != "nothing"]
        while probes and self._has_room(2, _MOST_IN_FLIGHT_ON_A_GRANT):
            probe = self._ledger.queue(probes, standings)[0]
            trial = None
            if self._ledger.can_grant(self._size(probe)):
                self._ledger.take_turn(probe)
                sources = self._real_work(GRANT_SAMPLED_FROM) or self.material.shipped()
                trial = self._start(probe, sources, "grant")
            if trial:
                trials.append(trial)
            else:
                probes.remove(probe)
        return trials

    def _overdue_trial(self) -> list[Trial]:
        """One trial that traffic has not paid for, of the overdue probe that has waited longest."""
        runs, turns = self._probed.last_runs, self._ledger.last_turns
        overdue = [
            p for p in self.material.probes if (runs[p.name] or self._overdue) <= self._overdue
        ]
        for probe in sorted(overdue, key=lambda probe: turns.get(probe.name, 0)):
            if not self._has_room(self._size(probe)):
                break
            self._ledger.take_turn(probe)
            for sources in (self._real_work(), self.material.shipped()):
                if trial := self._start(probe, sources, "nobody"):
                    return [trial]
        return []

    def _size(self, probe: Probe) -> int:
        return self.settings.repeat_runs if probe.name == REPEAT else 2

    def _has_room(self, gradings: int, most: int = MOST_IN_FLIGHT) -> bool:
        cap = self.settings.probe_daily_usd
        expected = self._usd_today + (self._gradings + gradings) * self._ledger.usd_each
        return len(self._busy) < most and (cap is None or expected < cap)

    def _real_work(self, most: int = _SAMPLED_FROM) -> Sequence[Source]:
        if most not in self._stored:
            self._stored[most] = self.material.stored(self.connection, most)
        return self._stored[most]

    def _reserve(self, payer: Payer, gradings: int) -> float | None:
        if payer == "grant" and (grant := self._ledger.grant):
            price = self._ledger.price_in(grant.unit, gradings)
            grant.left -= price
            return price
        if payer == "traffic":
            self._ledger.credit -= (price := self._ledger.price(gradings))
            return price
        return None

    def _start(self, probe: Probe, sources: Sequence[Source], payer: Payer) -> Trial | None:
        name = f"{probe.name}#{self._ledger.turn}"
        if probe.name == KNOWN_ANSWERS:
            sources = sources_of(right_sessions())
        for source in self._worth_trying(probe, sources, random.Random(name)):
            if requests := self._requests(source, probe.name, name):
                row = {
                    "grader": self.material.grader,
                    "trial": name,
                    "probe": probe.name,
                    "student_key": source.student_key,
                    "source": source.id,
                    "gradings": len(requests),
                    "reserved": self._reserve(payer, len(requests)),
                    "granted": payer == "grant",
                    "sent": False,
                    "started_at": self.at,
                    "results": {},
                }
                self.connection.execute(probe_trials.insert(), row)
                self._busy.add((probe.name, source.student_key))
                self._gradings += len(requests)
                return Trial(name, requests)
        return None

    def _worth_trying(
        self, probe: Probe, sources: Sequence[Source], chance: random.Random
    ) -> list[Source]:
        """Students not yet read; then those with the fewest twins; then readings to renew.

        The choice never depends on what a student's twins showed, which would bias their mean.
        """
        work: dict[str, list[Source]] = {}
        for source in sources:
            work.setdefault(source.student_key, []).append(source)
        free = [key for key in sorted(work) if (probe.name, key) not in self._busy]
        chance.shuffle(free)
        ours = series.Series(self.connection, self.material.grader, probe)
        read = ours.taken(self._ledger.version, free)
        counts = {key: read[key].readings if key in read else 0 for key in free}
        unread = [key for key in free if key not in read]
        more = []
        if self._probed.standings[probe.name].wants == "twins":
            more = sorted((k for k in free if 0 < counts[k] < MOST_TWINS), key=counts.__getitem__)
        old = [key for key in read if read[key].last_at <= self._overdue]
        old.sort(key=lambda key: read[key].last_at)
        keys = [*unread[:_TRIES], *more[:_TRIES], *old[:_TRIES]]
        return [work[key][counts[key] % len(work[key])] for key in keys]  # their sessions in turn

    def _requests(self, source: Source, probe: str, trial: str) -> Sequence[Event]:
        if erased(self.connection, [source.student_key]):
            return []
        return self.material.requests(self.connection, source, probe, trial)
