"""The stored readings and standings of each probe."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.events.internal import now
from evenhand.probes.battery import Probe, ProbeSettings
from evenhand.probes.evidence import MOST_TWINS, Limits, ProbeSample, ProbeStatus
from evenhand.probes.standings import OpenFinding, as_json, review
from evenhand.store import insert_new, upsert
from evenhand.store.tables.probes import probe_ledgers, probe_readings, probe_series, probe_trials
from evenhand_monitor.records.probe_budget import Ledger

MOST_READINGS = 1000
_JSON = {True: "true", False: "false", None: "null"}
_reading = probe_readings.c
_LEDGERS, _BOARDS = probe_ledgers.select(), probe_series.select().order_by("grader", "probe")
# As text, since one call to parse a thousand readings is several times quicker than a call each.
_READINGS = (
    sa.select(
        _reading.number,
        *(sa.cast(c, sa.Text) for c in (_reading.scores, _reading.levels)),
        _reading.reached,
        _reading.student_key,
    )
    .filter_by(**{name: sa.bindparam(name) for name in ("grader", "probe", "version")})
    .order_by(_reading.number)
)


@dataclass(frozen=True)
class GraderProbes:
    """One grader's probes, as of now."""

    standings: dict[str, ProbeStatus]
    last_runs: dict[str, datetime | None]


class Contribution(NamedTuple):
    """How many readings one student has given to one probe, and when the last was taken."""

    readings: int
    last_at: datetime


def ledgers(connection: sa.Connection) -> dict[str, Ledger]:
    rows = connection.execute(_LEDGERS)
    return {row.grader: Ledger.model_validate(row.ledger) for row in rows}


def keep_ledger(connection: sa.Connection, grader: str, ledger: Ledger) -> None:
    upsert(
        connection, probe_ledgers, [{"grader": grader, "ledger": ledger.model_dump(mode="json")}]
    )


def by_grader(
    connection: sa.Connection, at: datetime, stale_after: timedelta
) -> dict[str, GraderProbes]:
    """A stale probe that had passed is open again; one that had failed stays failed."""
    found: dict[str, GraderProbes] = {}
    for row in connection.execute(_BOARDS):
        standing = ProbeStatus.model_validate(row.standing)
        if at - (row.last_run_at or row.since) > stale_after:
            outcome = "failed" if standing.outcome == "failed" else "open"
            wants = "twins" if standing.wants == "twins" else "students"
            stale = {"verdict": "stale", "outcome": outcome, "wants": wants}
            standing = standing.model_copy(update=stale)
        probed = found.setdefault(row.grader, GraderProbes({}, {}))
        probed.standings[row.probe], probed.last_runs[row.probe] = standing, row.last_run_at
    return found


def report(connection: sa.Connection, grader: str, settings: ProbeSettings) -> dict[str, Any]:
    """What `GET /v1/probes` gives."""
    stale_after = timedelta(hours=settings.probe_stale_hours)
    probed = by_grader(connection, now(), stale_after).get(grader)
    ledger = ledgers(connection).get(grader)
    trials = sa.select(sa.func.count()).select_from(probe_trials).filter_by(grader=grader)
    about = {
        "grader": grader,
        "version": (ledger and ledger.version) or None,
        "budget": settings.probe_budget,
        "grant": ledger.grant.model_dump(mode="json") if ledger and ledger.grant else None,
        "trials_in_flight": connection.scalar(trials),
    }
    return about | as_json(list(probed.standings.values()) if probed else [])


def standing(connection: sa.Connection, grader: str, probe: str) -> ProbeStatus | None:
    stored = connection.scalar(
        sa.select(probe_series.c.standing).filter_by(grader=grader, probe=probe)
    )
    return ProbeStatus.model_validate(stored) if stored else None


def enrol(connection: sa.Connection, grader: str, probes: Sequence[Probe], at: datetime) -> None:
    """Start a series for each new probe, and end those of probes that are no longer run."""
    names = [probe.name for probe in probes]
    start = {"grader": grader, "since": at, "readings": 0}
    rows = [
        start | {"probe": name, "standing": ProbeStatus(probe=name).model_dump()} for name in names
    ]
    insert_new(connection, probe_series, rows)
    dropped = probe_series.delete().filter_by(grader=grader, finding=None)
    connection.execute(dropped.where(probe_series.c.probe.not_in(names)))
    kept = sa.select(probe_series.c.probe).filter_by(grader=grader)
    orphans = probe_readings.delete().filter_by(grader=grader)
    connection.execute(orphans.where(probe_readings.c.probe.not_in(kept)))


@dataclass(frozen=True)
class Series:
    """One probe of one grader."""

    connection: sa.Connection
    grader: str
    probe: Probe

    @property
    def _key(self) -> dict[str, str]:
        return {"grader": self.grader, "probe": self.probe.name}

    def add(self, reading: ProbeSample, student_key: str, version: str, at: datetime) -> None:
        """It joins the student's others; once the probe has passed, it replaces their oldest."""
        counted = sa.select(probe_series.c.readings, probe_series.c.standing)
        last, standing = self.connection.execute(counted.filter_by(**self._key)).one()
        number, about = last + 1, {"student_key": student_key, "version": version}
        theirs = sa.select(_reading.number).filter_by(**self._key, **about)
        own = self.connection.scalars(theirs.order_by(_reading.number)).all()
        if own and (len(own) >= MOST_TWINS or standing["outcome"] == "passed"):
            self.connection.execute(probe_readings.delete().filter_by(**self._key, number=own[0]))
        self._drop_through(number - MOST_READINGS)
        values = {"number": number, "scores": reading.scores, "levels": reading.levels}
        self.connection.execute(
            probe_readings.insert(),
            self._key | about | values | {"taken_at": at, "reached": reading.reached},
        )
        ran = {"last_run_at": at} if sum(score is not None for score in reading.scores) > 1 else {}
        self._update(readings=number, **ran)

    def review(self, version: str, limits: Limits) -> ProbeStatus:
        rows = self.connection.execute(_READINGS, self._key | {"version": version}).all()
        listed = ",".join(f'[{r[0]},{r[1]},{r[2]},{_JSON[r.reached]},"{r[4]}"]' for r in rows)
        readings = list(map(ProbeSample._make, json.loads(f"[{listed}]")))
        stored = self.connection.scalar(sa.select(probe_series.c.finding).filter_by(**self._key))
        finding = OpenFinding.model_validate(stored) if stored else None
        standing, finding, superseded = review(self.probe, readings, limits, version, finding)
        if superseded:
            self._drop_through(superseded)
        self._update(
            standing=standing.model_dump(mode="json"),
            finding=finding and finding.model_dump(mode="json"),
        )
        return standing

    def taken(self, version: str | None, student_keys: Iterable[str]) -> dict[str, Contribution]:
        """Of those among these students who have given a reading."""
        ours = sa.select(_reading.student_key, sa.func.count(), sa.func.max(_reading.taken_at))
        ours = ours.filter_by(**self._key, version=version).group_by(_reading.student_key)
        rows = self.connection.execute(ours.where(_reading.student_key.in_(list(student_keys))))
        return {key: Contribution(count, last) for key, count, last in rows}

    def _drop_through(self, number: int) -> None:
        ours = probe_readings.delete().filter_by(**self._key)
        self.connection.execute(ours.where(probe_readings.c.number <= number))

    def _update(self, **values: object) -> None:
        self.connection.execute(probe_series.update().filter_by(**self._key).values(values))
