"""The share of each group's attempts that could not be checked, from stored results to metrics."""

from datetime import timedelta

from prometheus_client.parser import text_string_to_metric_families

from evenhand.assessment import Observation
from evenhand.events.internal import now
from evenhand.store.erasures import begin
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.monitor import attempt_counts
from evenhand_monitor.records import attempts
from evenhand_monitor.service.measures import AttemptsWatch
from tests.support.fairness import assessed, grouped, new_watch
from tests.support.stack import eventually

WORKED, UNKNOWN, OLD = {"basis": "worked"}, {"basis": "unknown"}, {}
COPIED = {"basis": "unknown", "copied": True}


def result(student, *steps, session=None, days_ago=0, **work):
    """A row of `assessments`."""
    event = assessed(student, session or student, 50, **work)
    seen = [Observation(skill="s", criterion="c", turn=1, quote="", shown=1, **x) for x in steps]
    final = event.final.model_copy(update={"observations": tuple(seen)})
    return event.work.model_dump(include={"session_id", "revision", "purpose", "run"}) | {
        "work_id": event.work.id,
        "student_key": student,
        "status": "graded",
        "assessed_at": now() - timedelta(days=days_ago),
        "event": event.model_copy(update={"final": final}),
    }


async def add(store, *rows):
    await store.write(lambda db: db.execute(assessments.insert(), rows))


async def everyone(store):
    """The students and their mean share, by a monitor that has just started."""
    await (watch := AttemptsWatch(store)).refresh()
    found = watch.figures["all"]["all"]
    return found.students["attempts"], found.measures["unchecked_attempts"].mean


async def test_a_student_counts_once_and_only_by_attempts_that_have_a_basis(store):
    await add(
        store,
        result("a", UNKNOWN, COPIED, WORKED, OLD),
        result("a", WORKED, session="again"),
        result("b", {"basis": "tutor"}),
        result("old", OLD, OLD),
        result("past", UNKNOWN, days_ago=91),
        *(result(own, UNKNOWN, purpose=own) for own in ("probe", "repeat", "shadow")),
    )
    assert await everyone(store) == (2, (1 / 4 + 0) / 2)


async def test_a_regrade_or_a_correction_replaces_a_count_and_an_erasure_removes_it(store):
    await add(store, result("a", UNKNOWN))
    assert await everyone(store) == (1, 1)
    await add(store, result("a", UNKNOWN, WORKED, purpose="regrade"))
    assert await everyone(store) == (1, 0.5)
    await add(store, result("a", WORKED, revision=1))
    await add(store, result("a", UNKNOWN, purpose="regrade", run=1))  # of the earlier revision
    assert await everyone(store) == (1, 0)
    await store.write(lambda db: begin(db, "a"))
    assert await everyone(store) == (0, None)


async def test_a_round_does_not_go_back_over_history(store):
    await add(store, result("a", WORKED, days_ago=30), result("b", WORKED))
    await everyone(store)
    await store.write(lambda db: db.execute(attempt_counts.delete().filter_by(student_key="a")))
    await add(store, result("c", WORKED))
    new = await store.read(lambda db: attempts.uncounted(db, now() - timedelta(days=90)))
    assert [own.student_key for own in new] == ["c"]


async def test_the_monitor_finds_a_group_that_works_on_paper(start, store, database_url):
    works = {"paper": (UNKNOWN, WORKED), "screen": (WORKED,)}
    students = [(f"{on}{n}", on) for on in works for n in range(150)]
    await new_watch(store).keep([grouped(name, works=on) for name, on in students])
    await add(store, *(result(name, *works[on]) for name, on in students))
    client = await start("monitor", database_url=database_url)

    async def published():
        families = text_string_to_metric_families((await client.get("/metrics")).text)
        return {
            (own.name.removeprefix("evenhand_unchecked_attempts_"), *own.labels.values()): own.value
            for family in families
            for own in family.samples
            if own.name.startswith("evenhand_unchecked_attempts_")
        }

    found = await eventually(published)
    assert (found["ratio", "works", "paper"], found["ratio", "works", "screen"]) == (0.5, 0)
    assert found["excess_ratio", "estimate", "works", "paper"] == 0.5
    assert found["verdict", "works", "paper", "found"] == 1
    assert found["verdict", "works", "screen", "clear"] == 1
