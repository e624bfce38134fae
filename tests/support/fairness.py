"""Made-up populations as tables and as the monitor's events, and reports to compare."""

from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from evenhand.assessment import Assessment, Provenance
from evenhand.events import internal
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.analyses.gaps.watch import Watch
from evenhand_monitor.settings import GapSettings

START = datetime(2026, 3, 2, tzinfo=UTC)


def points(value):
    return round(float(np.clip(700 + 100 * value, 0, 1400)), 2)


def assessed(student, session, score, *, version="v1", minute=0, judged=None, **fields):
    """A session's result. A score that is text is its status."""
    made = version and Provenance(model="m", version=version, strategy="s", prompt_version="p")
    if isinstance(score, str):
        final = Assessment(status=score, reason="made up", provenance=made)
    else:
        final = Assessment(status="graded", score=score, provenance=made, critic_action="approved")
    review, draft = fields.pop("review", 0), fields.pop("draft", None)
    return internal.SessionAssessed(
        student_key=student,
        work=internal.Work(
            session_id=session, ended_at=START + timedelta(minutes=minute), **fields
        ),
        final=final,
        draft=draft and Assessment(status="graded", score=draft, provenance=made),
        assessed_at=START + timedelta(minutes=minute if judged is None else judged),
        review=review,
    )


def grouped(student, revision=0, source="platform", **groups):
    said = {by: (own,) if isinstance(own, str) else tuple(own) for by, own in groups.items()}
    return internal.GroupsRecorded(
        student_key=student, groups=said, revision=revision, source=source
    )


def examined(student, score, *, days=0, revision=0):
    return internal.ReferenceRecorded(
        student_key=student, score=score, taken_at=START + timedelta(days=days), revision=revision
    )


def events_of(table, prefix="u", minute=0, **fields):
    """A world's table as events, on the grader's scale, a hundredth of a minute apart."""
    events, race = [], table.groups["race"]
    for row in np.unique(table.student, return_index=True)[1]:
        student = f"{prefix}{table.student[row]}"
        events.append(grouped(student, race=race.names[race.codes[row]]))
        events.append(examined(student, points(table.reference[row])))
    for row, (student, score) in enumerate(zip(table.student, table.score, strict=True)):
        when = minute + row / 100
        session = f"{prefix}-{row}"
        events.append(assessed(f"{prefix}{student}", session, points(score), minute=when, **fields))
    return events


def new_watch(store, monitor=None, **fairness):
    return Watch(store, FairnessSettings(**fairness), GapSettings(**monitor or {}))


async def feed(watch, events, size=500):
    for first in range(0, len(events), size):
        await watch.keep(events[first : first + size])
    return watch


def flat(value, path=()):
    if not isinstance(value, dict) or not value:
        return {path: str(value) if isinstance(value, dict | list) else value}
    return {k: v for name, own in value.items() for k, v in flat(own, (*path, name)).items()}


def assert_same(one, other):
    assert flat(one) == pytest.approx(flat(other), abs=1e-8)


def verdicts(report, by="race"):
    return {name: group["verdict"] for name, group in report["by"][by]["groups"].items()}
