"""What reads all of history holds only a part of it at a time, and gives the same answers."""

from contextlib import closing
from datetime import date

import numpy as np
import polars as pl
import pytest

from benchmarks.worlds import World
from evenhand.fairness.explaining.explanation import inquire
from evenhand.fairness.explaining.sides import Target
from evenhand.fairness.settings import FairnessSettings
from evenhand.store import Store, migrate
from evenhand_monitor.analyses.gaps import samples, series
from evenhand_monitor.analyses.gaps.subsets import FairnessQuery
from evenhand_monitor.analyses.term.records import Term
from evenhand_monitor.analyses.term.report import written
from evenhand_monitor.publishing.periods import sketches
from evenhand_monitor.records import history
from evenhand_monitor.records.export import Export
from evenhand_monitor.records.history import History
from evenhand_monitor.records.joined import Joined, frame_of, sessions_of
from tests.support.fairness import assert_same, assessed, events_of, feed, new_watch

DAY = 86_400
WEEK_IN_MINUTES = 7 * 1440


@pytest.fixture
def sqlite(tmp_path):
    with closing(Store.at(tmp_path / "history.db")) as opened:
        migrate.upgrade(opened)
        yield opened


def a_term():
    """Two versions and two months, with growth, and with sessions that no version judged."""
    events = events_of(World(harm=0.8).draw(150, 1))
    for n in range(60):
        events += [
            assessed(f"u{n}", f"{n}-{week}", 700 + week * (n % 7), version="v2", minute=minute)
            for week in range(1, 7)
            if (minute := week * WEEK_IN_MINUTES + n)
        ]
        events.append(assessed(f"u{n}", f"lost-{n}", "ineligible", version=None, minute=n * 997))
    return events


async def test_a_history_in_many_parts_gives_what_it_gives_in_one(sqlite, monkeypatch):
    watch = await feed(new_watch(sqlite), a_term())

    def answers(db):
        term = written(db, Term(date(2026, 3, 1), date(2026, 4, 30)))
        rows = history.read(db, "evenhand", 7)
        stretches = {
            str(n): own["fairness"] | {"when": str({**own, "fairness": None})}
            for n, own in enumerate([*term["versions"], *term["months"]])
        }
        figures = {name: term[name] for name in ("sessions", "students", "growth", "verdict")}
        exported = list(Export.of(db, "evenhand", 7, all_versions=True).rows())
        return figures | stretches, exported, sketches(rows, [("race", "C")], watch.fairness), rows

    whole, filtered = await sqlite.read(answers), await watch.filtered(FairnessQuery(version="v1"))
    monkeypatch.setattr(history, "ROWS_A_PART", 100)
    *in_parts, rows = await sqlite.read(answers)
    assert max(map(len, rows)) < 200 < len(rows) / 4
    assert max(map(len, rows.in_time_order())) < len(rows) / 2
    assert whole[0]["growth"]["overall"]["students"] == 60
    assert_same(in_parts[0], whole[0])
    assert in_parts[1:] == list(whole[1:3])
    assert [row[2] for row in in_parts[1]] == sorted(row[2] for row in whole[1])
    assert_same(await watch.filtered(FairnessQuery(version="v1")), filtered)


def joined_rows(table, scores):
    race, blank = table.groups["race"], (0.0, None, None, None, None, True)
    rows = [
        Joined(
            *("evenhand", f"s{n}", f"u{student}", "v1", "graded", n * DAY / 200, 0.0),
            *(scores[n], None, table.reference[n], *blank),
            {"race": race.names[race.codes[n]]},
        )
        for n, student in enumerate(table.student)
    ]
    return frame_of(rows, ["race"])


def test_a_sample_explains_a_late_gap_and_counts_whom_it_touched(monkeypatch):
    monkeypatch.setattr(series, "SESSIONS_KEPT", 6000)
    table, settings = World().draw(10_000, 1), FairnessSettings(reliability=0.9)
    member = table.groups["race"].codes == 3
    harmed = member & (np.arange(len(member)) >= 16_000)
    rows, target = joined_rows(table, table.score - harmed), Target("race", "D")
    parts = rows.with_columns(part=pl.col("student").str.tail(1)).partition_by("part")
    sample = samples.around(History(lambda: parts), pl.col("version") == "v1", target, settings)
    assert len(sample) < 6000
    assert sample["stands_for"].sum() == pytest.approx(len(rows))
    found = inquire(sessions_of(sample, settings), {}, target, settings).explanation
    assert abs(date.fromisoformat(found["since"]) - date(1970, 3, 22)).days <= 3
    assert found["gap"]["low"] < -1 / World().reference_sd < found["gap"]["high"]
    assert found["touched"]["sessions"] == pytest.approx(harmed.sum(), rel=0.2)
    assert not found["changes"]
