"""A made-up past for the monitor, written straight into an SQLite store.

A student has about three sessions, groups in two dimensions, a grade, a school, a tutor and a test
near every session. One session in ten has feedback and one in fifty a blind mark, and the probes
have the readings that their budget would have bought.

One group was scored 0.5 SD too high in the first 30% of the sessions. That gives a finding which
needs all of history, and opens no incident, whose examination would disturb the timing.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
from worlds import GROUPS, World

from evenhand.assessment import OUR_GRADER
from evenhand.probes.battery import REPEAT, session_battery
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import shipped_sessions
from evenhand.results import origin
from evenhand.store import Store, migrate, pseudonyms
from evenhand_monitor.records import probes as series

VERSION = "v1"
SESSIONS_A_STUDENT = 3
SCHOOLS, TUTORS = 200, 1000
_MARKED = 0.02
_SESSIONS_A_TRIAL = 18
_WITH_TRANSCRIPTS = 500
_RECEIPTS = (
    "receipts (key, revision, type, student_key, digest, accepted_at, published, name, taken_at)"
)
_MARKS = "blind_marks (session_id, revision, marker, student_key, mark, marked_at)"
_SESSIONS = "sessions (session_id, revision, student_key, student_id, work_id, ended_at, accepted_at, turns)"  # noqa: E501

Row = tuple[object, ...]


def key(number: int) -> str:
    """Scattered, as pseudonyms are."""
    return f"{(number + 1) * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128:032x}"


def tutor(student_key: str) -> str:
    return key(int(student_key, 16) % TUTORS)


def transcript(number: int) -> list[dict[str, object]]:
    shipped = shipped_sessions()
    return [turn.model_dump() for turn in shipped[number % len(shipped)].turns]


def write(file: Path, sessions: int) -> None:
    began = datetime.now(UTC) - timedelta(days=2)
    with closing(Store.at(file)) as store:
        migrate.upgrade(store)
        pseudonyms.create_key(store)
        with store.transaction(writes=True) as connection:
            series.enrol(connection, OUR_GRADER, session_battery(Phrases.load()), began)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript("PRAGMA journal_mode=OFF; PRAGMA cache_size=-1000000")
        for table, rows in _tables(sessions, began):
            first = next(rest := iter(rows))
            statement = f"INSERT INTO {table} VALUES ({', '.join('?' * len(first))})"  # noqa: S608
            connection.execute(statement, first)
            connection.executemany(statement, rest)
        connection.execute("UPDATE probe_series SET readings = ?", [series.MOST_READINGS])
        connection.commit()
        connection.execute("PRAGMA journal_mode=WAL")


def _tables(sessions: int, began: datetime) -> Iterator[tuple[str, Iterable[Row]]]:
    drawn = World(grades=True, schools=SCHOOLS).draw(
        sessions // SESSIONS_A_STUDENT + sessions // 100, 0
    )
    student = drawn.student[:sessions]
    first = np.unique(student, return_index=True)[1].tolist()
    keys = [key(number) for number in range(len(first))]
    owners = [keys[number] for number in student.tolist()]
    favoured = drawn.groups["race"].codes == GROUPS.index("D")
    favoured &= np.arange(len(favoured)) < 0.3 * sessions
    scores, tests = ((100 * own).tolist() for own in (drawn.score + favoured / 2, drawn.reference))
    race, day = drawn.groups["race"].codes.tolist(), f"{began:%F %T.%f}"
    schools, grades = (own.codes.tolist() for own in (drawn.clusters["school"], drawn.within))
    times = [f"{began + timedelta(days=n / sessions):%F %T.%f}" for n in range(sessions)]

    def receipts() -> Iterator[Row]:
        for n, (owner, at) in enumerate(zip(owners, times, strict=True)):
            yield key(n), 0, origin.SESSION, owner, "", at, True, f"s{n}", None
        for n in first:
            yield key(n) + "g", 0, origin.GROUPS, owners[n], "", times[n], True, None, None
            yield key(n) + "t", 0, origin.TEST, owners[n], "", times[n], True, None, day

    def stored() -> Iterator[Row]:
        for n, (owner, at) in enumerate(zip(owners, times, strict=True)):
            turns = json.dumps(transcript(n)) if n >= sessions - _WITH_TRANSCRIPTS else None
            yield f"s{n}", 0, owner, owner, "", at, at, turns

    def observed() -> Iterator[Row]:
        for n, (owner, at, score) in enumerate(zip(owners, times, scores, strict=False)):
            yield OUR_GRADER, f"s{n}", VERSION, owner, 0, 0, at, at, "graded", score, score + 5

    def described(n: int) -> Row:
        groups = json.dumps({"race": GROUPS[race[n]], "gender": "fm"[n % 2]})
        return owners[n], "platform", 0, groups, f"school {schools[n]}", str(grades[n] + 1)

    def feedback(n: int) -> Row:
        felt = "right" if n % 3 else "too_low"
        return owners[n], f"s{n}", "rating", times[n], felt, None, None

    yield _RECEIPTS, receipts()
    yield _SESSIONS, stored()
    yield "observed_scores", ((*row, tutor(row[3]), None) for row in observed())
    yield "student_groups", map(described, first)
    yield "reference_scores", ((owners[n], day, 0, tests[n], "", "") for n in first)
    yield "forecast_feedback", map(feedback, range(0, sessions, 10))
    yield from _marking(owners, times, tests)
    yield "grader_versions", [(OUR_GRADER, VERSION, "made-up", False, day)]
    yield "monitor_counts", [("sessions", "graded", sessions)]
    yield "probe_readings", _readings(sessions, day)


def _marking(
    owners: list[str], times: list[str], tests: list[float]
) -> Iterator[tuple[str, Iterable[Row]]]:
    chance = np.random.default_rng(0)
    lots, slips = chance.random(len(owners)).tolist(), chance.normal(0, 30, len(owners)).tolist()
    draws = ((f"s{n}", owners[n], 0, times[n], _MARKED, lot, 1) for n, lot in enumerate(lots))
    drawn = [n for n, lot in enumerate(lots) if lot < _MARKED]
    marks = ((f"s{n}", 0, "made-up", owners[n], tests[n] + slips[n], times[n]) for n in drawn)
    yield from (("blind_draws", draws), (_MARKS, marks))


def _readings(sessions: int, day: str) -> Iterator[Row]:
    probes = session_battery(Phrases.load())
    count = min(sessions // _SESSIONS_A_TRIAL // len(probes) + 1, series.MOST_READINGS)
    for probe in probes:
        runs = 3 if probe.name == REPEAT else 2
        for n in range(count):
            scores = json.dumps([700 + n % 90 + (n * run) % 7 for run in range(runs)])
            levels = json.dumps(["developing"] * runs)
            yield OUR_GRADER, probe.name, n + 1, VERSION, key(n), scores, levels, day, None
