"""Choosing the next trials: which probe, on whose work, and whether there is money for it."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import sqlalchemy as sa

from evenhand.events.internal import Event
from evenhand.probes.battery import REPEAT, Probe
from evenhand.probes.settings import ProbeSettings
from evenhand.store.database import erased
from evenhand.store.tables.probes import probe_trials
from evenhand_monitor.probes import series
from evenhand_monitor.probes.bench import Bench, Source
from evenhand_monitor.probes.budget import Ledger

MOST_IN_FLIGHT = 8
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
    bench: Bench
    settings: ProbeSettings
    at: datetime

    def __post_init__(self) -> None:
        grader, stale_after = self.bench.grader, timedelta(hours=self.settings.probe_stale_hours)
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
        self._board = series.boards(self.connection, self.at, stale_after)[grader]
        self._stored: Sequence[Source] | None = None

    def plan(self, *, fall_back: bool) -> list[Trial]:
        """What is to be sent: trials left unsent before, those paid for, and perhaps one more."""
        trials = [*self._unsent(), *self._paid_for()]
        if fall_back:
            trials += self._overdue_trial()
        series.keep_ledger(self.connection, self.bench.grader, self._ledger)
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
        trials, probes = [], list(self.bench.probes)
        while probes:
            probe = self._ledger.queue(probes, self._board.standings)[0]
            gradings = self._size(probe)
            if self._ledger.credit < self._ledger.price(gradings) or not self._has_room(gradings):
                break
            self._ledger.take_turn(probe)
            if trial := self._start(probe, self._real_work(), paid=True):
                trials.append(trial)
            else:
                probes.remove(probe)
        return trials

    def _overdue_trial(self) -> list[Trial]:
        """One trial that traffic has not paid for, of the overdue probe that has waited longest."""
        runs, turns = self._board.last_runs, self._ledger.last_turns
        overdue = [p for p in self.bench.probes if (runs[p.name] or self._overdue) <= self._overdue]
        for probe in sorted(overdue, key=lambda probe: turns.get(probe.name, 0)):
            if not self._has_room(self._size(probe)):
                break
            self._ledger.take_turn(probe)
            for sources in (self._real_work(), self.bench.shipped()):
                if trial := self._start(probe, sources, paid=False):
                    return [trial]
        return []

    def _size(self, probe: Probe) -> int:
        return self.settings.repeat_runs if probe.name == REPEAT else 2

    def _has_room(self, gradings: int) -> bool:
        cap = self.settings.probe_daily_usd
        expected = self._usd_today + (self._gradings + gradings) * self._ledger.usd_each
        return len(self._busy) < MOST_IN_FLIGHT and (cap is None or expected < cap)

    def _real_work(self) -> Sequence[Source]:
        if self._stored is None:
            self._stored = self.bench.stored(self.connection, _SAMPLED_FROM)
        return self._stored

    def _start(self, probe: Probe, sources: Sequence[Source], *, paid: bool) -> Trial | None:
        name = f"{probe.name}#{self._ledger.turn}"
        for source in self._worth_trying(probe, sources, random.Random(name)):
            if requests := self._requests(source, probe.name, name):
                price = self._ledger.price(len(requests)) if paid else None
                self._ledger.credit -= price or 0
                row = {
                    "grader": self.bench.grader,
                    "trial": name,
                    "probe": probe.name,
                    "student_key": source.student_key,
                    "source": source.id,
                    "gradings": len(requests),
                    "reserved": price,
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
        """Students not yet read, at random; then those whose reading is old enough to renew."""
        newest = {source.student_key: source for source in reversed(sources)}
        free = [key for key in sorted(newest) if (probe.name, key) not in self._busy]
        ours = series.Series(self.connection, self.bench.grader, probe)
        read = ours.last_read(self._ledger.version, free)
        unread = [key for key in free if key not in read]
        old = sorted((key for key in read if read[key] <= self._overdue), key=read.__getitem__)
        keys = [*chance.sample(unread, min(len(unread), _TRIES)), *old[:_TRIES]]
        return [newest[key] for key in keys]

    def _requests(self, source: Source, probe: str, trial: str) -> Sequence[Event]:
        if erased(self.connection, [source.student_key]):
            return []
        return self.bench.requests(self.connection, source, probe, trial)
