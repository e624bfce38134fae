"""The monitor's figures on feedback, against a real store."""

from datetime import timedelta

from evenhand.events.internal import now
from evenhand.events.reports import Forecast, ForecastRated, ResultReported
from evenhand.fairness.settings import FairnessSettings
from evenhand.store.tables.identity import tombstones
from evenhand_monitor.analyses.measures import FEEDBACK, by_group
from evenhand_monitor.records import feedback
from evenhand_monitor.records.measures import Alike
from evenhand_monitor.service.feedback import FeedbackWatch
from evenhand_monitor.settings import GapSettings
from tests.support.fairness import assert_same, grouped, new_watch

FORECAST = Forecast(low=60, middle=70, high=80, certainty="rough")


def plain(found):
    return {
        (by, name, measure): {"mean": own.mean, **own.interval._asdict()} if own.interval else {}
        for by, each in found.items()
        for name, group in each.items()
        for measure, own in group.measures.items()
    } | {(by, name): own.students for by, each in found.items() for name, own in each.items()}


def alone(groups, **numbers):
    return Alike(groups, 1, {name: (own, own**2) for name, own in numbers.items()})


def rated(student, felt, session="s", **fields):
    return ForecastRated(student_key=student, session_id=session, felt=felt, **fields)


async def test_students_summed_in_the_store_give_the_figures_of_each_taken_alone(store):
    events, people, said = [], [], {"rating": [], "result": []}
    for n in range(40):
        student, groups, mark = f"u{n}", {"race": "AB"[n % 2]} if n % 8 else {}, 40 + n
        people += [grouped(student, race="C"), grouped(student, source="student", **groups)]
        events += [
            rated(student, "too_low" if n % 3 else "right"),
            rated(student, "too_high", given_at=now() - timedelta(hours=1)),
            rated(student, "right", session="t"),
            ResultReported(student_key=student, session_id="s", forecast=FORECAST, result=mark),
        ]
        wrong, groups = 0.5 * bool(n % 3), groups or {"race": "C"}
        said["rating"].append(alone(groups, felt_wrong=wrong, felt_too_low=wrong))
        said["result"].append(alone(groups, forecast_error=70 - mark, coverage=mark >= 60))
    await new_watch(store).keep(people)
    await store.write(lambda db: feedback.keep(db, events))
    watch = FeedbackWatch(store)
    await watch.refresh()
    expected = by_group(FEEDBACK, said, FairnessSettings(), GapSettings())
    assert_same(plain(watch.figures), plain(expected))


async def test_students_erased_together_cost_one_refresh(store):
    await store.write(lambda db: feedback.keep(db, [rated(f"u{n}", "right") for n in range(5)]))
    watch = FeedbackWatch(store)
    await watch.refresh()
    erased = [{"student_key": f"u{n}", "erased_at": now()} for n in range(3)]
    await store.write(lambda db: db.execute(tombstones.insert(), erased))
    await watch.forget("u0")
    after_the_first = watch.figures
    assert after_the_first["all"]["all"].students["rating"] == 2
    await watch.forget("u1")
    assert watch.figures is after_the_first
