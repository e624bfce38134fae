"""Feedback, whiteboards, attempts and marks move in steps too, and a restart is not one."""

import numpy as np

from evenhand.events.internal import now
from evenhand.events.reports import Forecast, ResultReported
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.tables.ingest import boards
from evenhand_monitor.analyses.marks.figures import StudentPart
from evenhand_monitor.analyses.marks.report import (
    GapInterval,
    MarkedDimension,
    MarkedGroup,
    MarksReport,
)
from evenhand_monitor.analyses.measures import BOARDS
from evenhand_monitor.metrics.readings import ReadingGauges
from evenhand_monitor.publishing.marks import PublishedMarks
from evenhand_monitor.service.feedback import FeedbackWatch
from evenhand_monitor.service.measures import AttemptsWatch, MeasureWatch
from evenhand_monitor.settings import GapSettings
from tests.integration import test_unchecked_attempts as attempts
from tests.support.fairness import grouped, new_watch

FORECAST = Forecast(low=60, middle=70, high=80, certainty="rough")
A, B = ([f"{group}{n}" for n in range(40)] for group in "ab")


def shown(published, **labels):
    samples = (own for metric in ReadingGauges(published).collect() for own in metric.samples)
    return sorted((own for own in samples if labels.items() <= own.labels.items()), key=str)


async def moves_in_steps(store, new_source, add):
    """`new_source` gives a publisher and its refresh. `add` gives each student one more row."""
    await new_watch(store).keep([grouped(name, race=name[0]) for name in A + B])
    published, refresh = await new_source()
    await add(A[:1])
    await refresh()
    assert not shown(published, group="a")
    await add(A[1:19] + B[:19])
    await refresh()
    before, of_a, of_b = shown(published), *(shown(published, group=own) for own in "ab")
    assert len(of_a) > 3
    assert all(own.value == round(own.value, 2) for own in before)
    for _ in range(12):
        await add(A[19:20])
    await refresh()
    assert shown(published) == before
    published, refresh = await new_source()
    assert shown(published) == before
    await add(B[:10])  # they return, so no count changes
    await refresh()
    assert shown(published, group="a") == of_a
    assert shown(published, group="b") != of_b
    return published


async def test_feedback(store):
    random, watches = np.random.default_rng(0), []

    async def new_source():
        watches.append(watch := FeedbackWatch(store))
        await watch.refresh()
        return watch.published, watch.refresh

    async def add(students):
        said = [
            ResultReported(student_key=name, session_id=str(mark), forecast=FORECAST, result=mark)
            for name, mark in zip(students, random.uniform(0, 99, len(students)), strict=True)
        ]
        await watches[-1].keep(said)

    published = await moves_in_steps(store, new_source, add)
    (students,) = shown(published, group="a", kind="result")
    assert (students.name, students.value) == ("evenhand_feedback_students", 10)
    assert published.figures["race"]["a"].students["result"] == 10
    (low, _) = (own.value for own in shown(published, group="a", bound="low"))
    assert published.figures["race"]["a"].measures["coverage"].interval.low == low
    assert watches[-1].figures["race"]["a"].students["result"] == 20


async def test_whiteboards(store):
    sent = []

    async def new_source():
        await (watch := MeasureWatch(store, BOARDS)).refresh()
        return watch.published, watch.refresh

    async def add(students):
        for name in students:
            sent.append(name)
            row = {"session_id": str(len(sent)), "revision": 0, "number": 0, "after": 0}
            row |= {"student_key": name, "accepted_at": now(), "role": "student"}
            row["status"] = "read" if len(sent) < 40 and len(sent) % 7 else "unreadable"
            await store.write(lambda db, row=row: db.execute(boards.insert(), row))

    published = await moves_in_steps(store, new_source, add)
    (verdict,) = shown(published, group="a", verdict="not_enough_evidence")
    assert (verdict.name, verdict.value) == ("evenhand_unreadable_images_verdict", 1)
    await (restarted := MeasureWatch(store, BOARDS).published).resume()
    assert (shown(restarted), restarted.figures) == (shown(published), published.figures)


async def test_unchecked_attempts(store):
    sent = []

    async def new_source():
        await (watch := AttemptsWatch(store)).refresh()
        return watch.published, watch.refresh

    async def add(students):
        for name in students:
            sent.append(name)
            step = attempts.WORKED if len(sent) < 40 and len(sent) % 7 else attempts.UNKNOWN
            await attempts.add(store, attempts.result(name, step, session=str(len(sent))))

    published = await moves_in_steps(store, new_source, add)
    assert published.figures["race"]["a"].measures["unchecked_attempts"].mean == 0.11


async def test_marks(store):
    marks, found = {}, set()

    def group(name):
        own = [np.mean(given) for student, given in marks.items() if student[0] == name]
        mean = float(np.mean(own or [0]))
        gap = GapInterval(estimate=mean, low=mean - 1, high=mean + 1)
        finding = {"verdict": "under_scored", "finding": gap} if name in found else {}
        return MarkedGroup(students=len(own), students_seen=40 * bool(own[1:]), gap=gap, **finding)

    async def new_source():
        published = PublishedMarks(store, FairnessSettings(), GapSettings())

        async def refresh():
            by = {"race": MarkedDimension(groups={name: group(name) for name in "ab"})}
            parts = {n: StudentPart({"race": n[0]}, 1, marks.get(n, ())) for n in A + B}
            report = MarksReport(students=len(marks), marked=len(marks), by=by)
            await published.publish({"old": report}, {"old": parts}, 0, 0)

        await refresh()
        return published, refresh

    async def add(students):
        for name in students:
            marks[name] = (*marks.get(name, ()), sum(map(len, marks.values())) / 7)

    await moves_in_steps(store, new_source, add)
    found.add("a")
    published, _ = await new_source()
    (verdict,) = shown(published, group="a", verdict="under_scored")
    assert (verdict.name, verdict.value) == ("evenhand_marks_verdict", 1)
    of_a = published.reports["old"].by["race"].groups["a"]
    assert (of_a.verdict, of_a.students, of_a.finding) == ("under_scored", 20, of_a.gap)
