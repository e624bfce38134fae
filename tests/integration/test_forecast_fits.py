"""The forecast fits itself to stored results, and the monitor checks it against the next ones."""

from datetime import timedelta

import numpy as np
import sqlalchemy as sa

from evenhand.events.internal import SessionAssessed, Work, now
from evenhand.store.tables.reports import forecast_checks, forecast_fits, standing_results
from evenhand_monitor.analyses.measures import NEXT_SESSION
from evenhand_monitor.analyses.term.records import Term
from evenhand_monitor.analyses.term.report import written
from evenhand_monitor.service.measures import MeasureWatch
from evenhand_reports import fits, standing
from evenhand_reports.checks import ForecastChecker
from tests.support.events import session
from tests.support.fairness import grouped, new_watch
from tests.support.figures import figure, figure_reaches
from tests.support.reports import MARCH, attempted, key_of, worked
from tests.support.stack import eventually

REPORT = "/v1/students/u0/report"


def result(student, week, marks, course="Algebra 1", **work):
    ended_at = MARCH + timedelta(weeks=week)
    work = Work(session_id=f"{student}-{course}-{week}", ended_at=ended_at, course=course, **work)
    return SessionAssessed(student_key=student, work=work, final=worked(marks), assessed_at=now())


def results(students, weeks, ability, course="Algebra 1"):
    chance = np.random.default_rng(weeks[0])
    return [
        result(student, week, attempted(chance, ability), course)
        for student in students
        for week in weeks
    ]


async def add(store, some):
    await store.write(lambda db: standing.keep(db, some, 0))
    await ForecastChecker(store).catch_up()


def is_fitted(db):
    unchecked = db.execute(standing_results.select().filter_by(checked=False)).first()
    courses = (fits.EVERY_COURSE, "algebra 1", "geometry")
    return not unchecked and not any(fits.due(db, "session", course) for course in courses)


async def rows(store, query):
    return await store.read(lambda db: db.execute(query).all())


async def test_each_course_gets_its_own_fit_and_a_past_forecast_can_be_made_again(
    start, database_url
):
    client = await start("ingest", "reports", database_url=database_url)
    store = client.running.context.store
    me, *others = [await key_of(client, f"u{n}") for n in range(41)]
    courses = "Algebra 1", "Geometry", "Calculus"
    await add(store, [result(me, 0, [1, 0] * 4, course) for course in courses])

    async def forecasts(**query):
        subjects = (await client.get(REPORT, params=query)).json()["subjects"]
        return {own["subject"]: own["forecast"] for own in subjects}

    before = await forecasts()
    some = results(others, range(4), 850) + results(others, range(4), 1080, "Geometry")
    await store.write(lambda db: standing.keep(db, some, 0))
    await figure_reaches(client, REPORT, "length(subjects[?forecast.fit])", 3)
    await eventually(lambda: store.read(is_fitted))  # a second checker could fit the same again
    fitted = await forecasts()
    assert fitted["Algebra 1"]["middle"] < before["Algebra 1"]["middle"] - 10
    assert fitted["Geometry"]["middle"] > before["Geometry"]["middle"] + 10
    for course, key in zip(courses, ("algebra 1", "geometry", None), strict=True):
        assert await figure(client, f"/v1/forecast-fits/{fitted[course]['fit']}", "course") == key

    await add(store, [result(me, 1, [1] * 8)])
    await add(store, results(others, range(4, 7), 1000))
    algebra = "subjects[?subject == 'Algebra 1'] | [0]"
    then = await figure(client, REPORT, f"{algebra}.trend[0].forecast")
    assert then == fitted["Algebra 1"]
    assert await figure(client, REPORT, f"{algebra}.forecast.fit") != then["fit"]
    assert await figure(client, REPORT, f"{algebra}.standing.sessions") == 2
    assert (await forecasts(fit=fitted["Calculus"]["fit"]))["Calculus"] == fitted["Calculus"]
    assert (await forecasts(fit=0))["Calculus"] == before["Calculus"]
    assert (await client.get(REPORT, params={"fit": 10**6})).status_code == 404


async def test_reported_marks_turn_the_forecast_into_one_of_class_work(start):
    client = await start("ingest", "reports")
    store, students = client.running.context.store, [f"u{n}" for n in range(50)]
    keys = [await key_of(client, student) for student in students]
    await client.post_events(*(session(f"sent-{student}", student) for student in students))
    await add(store, results(keys, [0], 1000))
    link = await figure(client, REPORT, "link")
    assert "not a class mark" in (await client.get(link)).text
    for student, key in zip(students, keys, strict=True):
        said = {"kind": "result", "session_id": f"{key}-Algebra 1-0", "result": 40}
        assert (await client.post(f"/v1/students/{student}/feedback", json=said)).is_success
    await figure_reaches(client, REPORT, "length(subjects[?forecast.of == 'class'])", 1)
    assert abs(await figure(client, REPORT, "subjects[0].forecast.middle") - 40) < 8
    assert "not a class mark" not in (await client.get(link)).text


async def test_checks_follow_late_sessions_corrections_and_results_from_earlier_releases(store):
    checks = sa.select(forecast_checks.c.result, forecast_checks.c.outlook).order_by("ended_at")

    async def checked():
        return [(own.result, own.outlook["sessions"]) for own in await rows(store, checks)]

    await add(store, [result("a", 0, [1, 1]), result("a", 2, [1, 0])])
    assert await checked() == [(50, 1)]
    await add(store, [result("a", 1, [0, 0])])
    assert await checked() == [(0, 1), (50, 2)]
    removed = result("a", 1, [0], revision=1)
    unscored = removed.final.without_score("unscored", "too short")
    await add(store, [removed.model_copy(update={"final": unscored})])
    assert await checked() == [(50, 1)]

    evidence = sa.select(standing_results.c.evidence).order_by("session_id")
    kept, as_before = await rows(store, evidence), {"evidence": None, "checked": False}
    await store.write(lambda db: db.execute(standing_results.update().values(as_before)))
    await ForecastChecker(store).catch_up()
    assert (await rows(store, evidence), await checked()) == (kept, [(50, 1)])


async def test_a_few_students_make_no_fit_and_a_few_sessions_no_new_one(store):
    await add(store, results("abc", range(30), 900))
    assert not await rows(store, forecast_fits.select())
    await add(store, results("defghijk", range(2), 900))
    made = await rows(store, forecast_fits.select())
    await add(store, results("a", [30], 900))
    assert len(made) == len(await rows(store, forecast_fits.select())) == 2


async def test_the_monitor_finds_a_group_whose_forecasts_run_high(start, store, database_url):
    steady, falling = ([f"{name}{n}" for n in range(60)] for name in ("steady", "falling"))
    await new_watch(store).keep([grouped(own, trend=own[:4]) for own in steady + falling])
    await add(store, results(steady + falling, range(2), 1000))
    await (watch := MeasureWatch(store, NEXT_SESSION)).refresh()
    assert watch.figures["all"]["all"].measures["bias"].mean is None  # none had been fitted
    await add(store, results(steady, [2], 1000) + results(falling, [2], 850))

    await watch.refresh()
    held, missed = (watch.figures["trend"][group].measures for group in ("stea", "fall"))
    assert held["bias"].interval.low < 0 < held["bias"].interval.high
    assert missed["bias"].interval.low > 3
    assert missed["held"].mean < 0.5 < held["held"].mean
    client = await start("monitor", database_url=database_url)
    await client.metric_reaches(
        "evenhand_next_session_students", 60, by="trend", group="fall", kind="forecast"
    )
    about = {"by": "trend", "group": "fall", "bound": "low"}
    assert await client.metric("evenhand_next_session_bias_points", **about) > 3
    assert await client.metric("evenhand_next_session_gain_points", **about) is not None


async def test_a_terms_growth_is_read_from_the_steps(store):
    marks = [[1] * right + [0] * (8 - right) for right in (2, 2, 3, 4, 5, 6, 6)]
    some = [result(f"g{n}", 4 * month, own) for n in range(20) for month, own in enumerate(marks)]
    await add(store, some)
    await new_watch(store).keep(some)
    term = Term(MARCH.date(), (MARCH + timedelta(weeks=25)).date())
    found = (await store.read(lambda db: written(db, term)))["growth"]["overall"]
    in_scores = (some[5].final.score - some[1].final.score) / 4
    assert found["points_a_month"]["estimate"] > 1.25 * in_scores
