"""The standing, the forecast and growth, which all come from one measurement model."""

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from evenhand.assessment import Ability, Assessment, Line, Scoring, scale
from evenhand.assessment.pooling import Evidence, Pool, Session
from evenhand.assessment.scoring import scored
from evenhand_monitor.analyses.term import growth
from evenhand_reports.forecast import Fit, Outlook, percent_of
from tests.support.reports import MARCH, SCORING, attempted, seen, worked

RIGHT, MIXED, WRONG = [1] * 5, [1, 0, 1, 0, 1], [0] * 5


def pool(*finals, days=7, reviewed=False):
    return Pool(
        [
            Session(MARCH + timedelta(days=n * days), Evidence.of(final, reviewed=reviewed))
            for n, final in enumerate(finals)
        ]
    )


def outlook(*finals, **how):
    return Outlook.of(pool(*finals, **how), [percent_of(own, Evidence.of(own)) for own in finals])


def after(*finals, **how):
    return Fit().forecast(outlook(*finals, **how))


def holistic(score):
    return scored(Scoring(floor=score, span=0, error=60), [])


def width(found):
    return found.high - found.low


def test_what_has_no_score_is_no_evidence():
    assert Evidence.of(Assessment(status="unscored", reason="unreadable")) is None


@pytest.mark.parametrize(
    "final",
    [
        worked(MIXED, 2),
        worked(RIGHT, 12),
        worked(MIXED, ability=Ability(), material=None),
        holistic(870),
        scored(SCORING, [seen(n, "7", n % 2) for n in range(6)]),
    ],
    ids=["grade 2", "grade 12", "0.3.0", "holistic", "0.2.0"],
)
def test_one_session_stands_as_it_was_scored(final):
    found = pool(final).standing
    expected = final.score, final.interval.low, final.interval.high
    assert (found.score, found.low, found.high) == pytest.approx(expected, abs=1)


def test_the_interval_narrows_and_the_material_enters_once():
    found = [pool(*[worked(WRONG, 9)] * count).standing for count in (1, 2, 4, 8)]
    assert [own.sessions for own in found] == [1, 2, 4, 8]
    assert found[-1].score < found[0].score - 80  # a prior for each session would hold it still
    widths = [width(pool(*[worked(MIXED)] * count).standing) for count in (1, 2, 4, 8)]
    assert widths == sorted(set(widths), reverse=True)
    assert widths[-1] < 0.65 * widths[0]


def test_the_interval_holds_students_who_grow():
    chance, inside = np.random.default_rng(0), []
    for start in chance.normal(980, 85, 150):
        abilities = start + 3 * np.arange(8)
        found = pool(*(worked(attempted(chance, own)) for own in abilities)).standing
        inside.append(found.low <= abilities[-1] <= found.high)
    assert np.mean(inside) >= 0.87


def test_recent_sessions_weigh_more_and_the_more_so_after_a_break():
    rising = worked(WRONG), worked(RIGHT)
    assert pool(*rising).standing.score > pool(*rising[::-1]).standing.score
    assert after(*rising, days=240).middle > after(*rising).middle > after(*rising[::-1]).middle
    assert pool(*rising, days=240).weights[0] < pool(*rising).weights[0] < 1


def test_a_reviewers_score_replaces_the_steps_and_a_confirmation_does_not():
    final = worked(WRONG, 9)
    corrected = final.model_copy(update={"score": 1200})
    assert pool(*[corrected] * 3, reviewed=True).standing.score == 1200
    assert after(corrected, reviewed=True).middle > 75
    assert pool(final, final, reviewed=True).standing == pool(final, final).standing


def test_results_of_every_kind_pool_however_far_apart():
    mixed = pool(holistic(900), worked(MIXED, ability=Ability(), material=None), worked(MIXED))
    assert 900 < mixed.standing.score < worked(MIXED).score
    assert 0 < pool(holistic(0), holistic(1400), days=0).standing.score <= 1400


def test_the_newest_calibration_reads_every_sessions_steps():
    line = Line(intercept=-500, slope=1.2, error=10)
    plain = pool(worked(MIXED), worked(RIGHT)).standing
    found = pool(worked(MIXED), worked(RIGHT, calibration=line)).standing
    assert found.score == pytest.approx(-500 + 1.2 * plain.score, abs=1.5)
    unsure = worked(MIXED, calibration=line.model_copy(update={"error": 200}))
    assert width(pool(unsure).standing) == pytest.approx(width(unsure.interval), abs=1)


def test_a_scale_file_moves_the_standing_and_not_the_forecast(tmp_path, monkeypatch):
    plain, forecast = pool(*[worked(MIXED)] * 2).standing, after(*[worked(MIXED)] * 2)
    (file := tmp_path / "scale.yaml").write_text("range: [100, 300]\nlevels: {low: 100, high: 200}")
    monkeypatch.setenv("EVENHAND_SCALE_FILE", str(file))
    scale.current.cache_clear()
    try:
        found = pool(*[worked(MIXED)] * 2).standing
        assert found.score == pytest.approx(100 + (plain.score - 600) / 4, abs=1)
        assert after(*[worked(MIXED)] * 2) == forecast
        assert pool(holistic(1000)).standing.score == 200
    finally:
        scale.current.cache_clear()


def test_one_step_is_a_very_wide_first_guess():
    made = after(worked([1]))
    assert (made.certainty, made.of, made.fit) == ("first_guess", "session", None)
    assert made.low <= 55


def test_agreeing_sessions_narrow_the_range_and_disagreeing_ones_do_not():
    steady = after(*[worked(MIXED * 2)] * 6)
    mixed = after(*[worked([0] * 8 + [1] * 2), worked(RIGHT * 2)] * 3)
    assert (steady.certainty, mixed.certainty) == ("steady", "rough")
    assert width(steady) < width(mixed)


@pytest.mark.parametrize("score", [0, 1400])
def test_a_range_stays_a_range_at_either_end(score):
    made = after(*[Assessment(status="graded", score=score)] * 30)
    assert 0 <= made.low <= made.middle <= made.high <= 100
    assert width(made) >= 10


def test_a_fit_holds_for_other_students_who_find_the_work_hard():
    chance, outlooks, results = np.random.default_rng(0), [], []
    for ability in chance.normal(870, 40, 400):
        *earlier, coming = (attempted(chance, ability) for _ in range(chance.integers(2, 5)))
        outlooks.append(outlook(*map(worked, earlier)))
        results.append(100 * coming.mean())

    def judged(fit):
        made = [fit.forecast(own) for own in outlooks[200:]]
        low, middle, high = np.array([(own.low, own.middle, own.high) for own in made]).T
        return np.mean(middle - results[200:]), np.mean(
            (low <= results[200:]) & (results[200:] <= high)
        )

    bias, held = judged(Fit().refitted(outlooks[:200], results[:200], "session"))
    assert abs(bias) < 3 < judged(Fit())[0]
    assert 0.6 < held < 0.75


def test_growth_is_not_hidden_by_the_pull_of_the_material():
    chance, rows, evidence = np.random.default_rng(0), [], {}
    for student, start in enumerate(chance.normal(920, 60, 150)):
        for month in range(7):
            final, session = worked(attempted(chance, start + 20 * month, steps=5)), str(len(rows))
            rows.append(
                (session, str(student), "Math", "v", month * 30 * 86_400.0, final.score, True)
            )
            evidence[session] = Evidence.of(final).model_dump()
    names = "session_id", "student", "subject", "version", "ended_at", "score", "stands"
    scores = pl.DataFrame(rows, names, orient="row")
    shrunk, found = (
        growth.measured([own], 10)["overall"]["points_a_month"]
        for own in (scores, growth.as_ability(scores, evidence))
    )
    assert shrunk["high"] < 20
    assert found["low"] < 20 < found["high"]
