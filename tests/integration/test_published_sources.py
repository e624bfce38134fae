"""Feedback, whiteboards and marks move in steps too, and a restart is not one."""

import numpy as np

from evenhand.events.internal import now
from evenhand.events.reports import Forecast, ResultReported
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.tables.ingest import boards
from evenhand_monitor.analyses.marks.report import (
    GapInterval,
    MarkedDimension,
    MarkedGroup,
    MarksReport,
)
from evenhand_monitor.metrics.marks import MarkMetrics, StudentPart
from evenhand_monitor.pages.samples import Samples
from evenhand_monitor.records import feedback
from evenhand_monitor.service.boards import BoardWatch
from evenhand_monitor.service.feedback import FeedbackWatch
from evenhand_monitor.settings import GapSettings
from tests.support.fairness import grouped, new_watch

FORECAST = Forecast(low=60, middle=70, high=80, certainty="rough")
A, B = ([f"{group}{n}" for n in range(40)] for group in "ab")


def shown(collector, **labels):
    samples = (own for metric in collector.collect() for own in metric.samples)
    return sorted((own for own in samples if labels.items() <= own.labels.items()), key=str)


async def moves_in_steps(store, new_source, add):
    """`new_source` gives a collector and its refresh. `add` gives each student one more row."""
    await new_watch(store).keep([grouped(name, race=name[0]) for name in A + B])
    collector, refresh = await new_source()
    await add(A[:1])
    await refresh()
    assert not shown(collector, group="a")
    await add(A[1:19] + B[:19])
    await refresh()
    before, of_a, of_b = shown(collector), *(shown(collector, group=own) for own in "ab")
    assert len(of_a) > 3
    assert all(own.value == round(own.value, 2) for own in before)
    for _ in range(12):
        await add(A[19:20])
    await refresh()
    assert shown(collector) == before
    collector, refresh = await new_source()
    assert shown(collector) == before
    await add(B[:10])  # they return, so no count changes
    await refresh()
    assert shown(collector, group="a") == of_a
    assert shown(collector, group="b") != of_b
    return Samples.of(collector.collect())


async def test_feedback(store):
    random, watches = np.random.default_rng(0), []

    async def new_source():
        watches.append(watch := FeedbackWatch(store))
        await watch.refresh()
        return watch.metrics, watch.refresh

    async def add(students):
        said = [
            ResultReported(student_key=name, session_id=str(mark), forecast=FORECAST, result=mark)
            for name, mark in zip(students, random.uniform(0, 99, len(students)), strict=True)
        ]
        await store.write(lambda db: feedback.keep(db, said))
        watches[-1].givers |= {(name, "result") for name in students}

    samples = await moves_in_steps(store, new_source, add)
    assert samples.value("feedback_students", group="a", kind="result") == 10
    assert watches[-1].figures["race"]["a"].students["result"] == 20


async def test_whiteboards(store):
    sent = []

    async def new_source():
        await (watch := BoardWatch(store)).refresh()
        return watch, watch.refresh

    async def add(students):
        for name in students:
            sent.append(name)
            row = {"session_id": str(len(sent)), "revision": 0, "number": 0, "after": 0}
            row |= {"student_key": name, "accepted_at": now(), "role": "student"}
            row["status"] = "read" if len(sent) < 40 and len(sent) % 7 else "unreadable"
            await store.write(lambda db, row=row: db.execute(boards.insert(), row))

    samples = await moves_in_steps(store, new_source, add)
    assert samples.verdict("unreadable_images_verdict", group="a") == "not_enough_evidence"


async def test_marks(store):
    marks, found = {}, set()

    def group(name):
        own = [np.mean(given) for student, given in marks.items() if student[0] == name]
        mean = float(np.mean(own or [0]))
        gap = GapInterval(estimate=mean, low=mean - 1, high=mean + 1)
        finding = {"verdict": "under_scored", "finding": gap} if name in found else {}
        return MarkedGroup(students=len(own), students_seen=40 * bool(own[1:]), gap=gap, **finding)

    async def new_source():
        metrics = MarkMetrics(store, FairnessSettings(), GapSettings())

        async def refresh():
            by = {"race": MarkedDimension(groups={name: group(name) for name in "ab"})}
            parts = {n: StudentPart({"race": n[0]}, 1, marks.get(n, ())) for n in A + B}
            report = MarksReport(students=len(marks), marked=len(marks), by=by)
            await metrics.publish({"old": report}, {"old": parts}, 0, 0)

        await refresh()
        return metrics, refresh

    async def add(students):
        for name in students:
            marks[name] = (*marks.get(name, ()), sum(map(len, marks.values())) / 7)

    await moves_in_steps(store, new_source, add)
    found.add("a")
    metrics, _ = await new_source()
    assert Samples.of(metrics.collect()).verdict("marks_verdict", group="a") == "under_scored"
