import math
import random
from statistics import fmean, stdev

import pytest
from typer.testing import CliRunner

from evenhand.assessment import Observation
from evenhand.assessment.scoring import scored
from evenhand.errors import InputError, SetupError
from evenhand_cli.main import app
from evenhand_grader.calibration import Calibration, fit
from evenhand_grader.prompts import DATA
from evenhand_grader.rubric import Rubric
from tests.support import grading
from tests.support.events import write_lines
from tests.support.grading import claim, grader_says, report

assessor, assess = grading.assessor, grading.assess


def students(count, seed=0):
    """Made up: scores that run 150 points high, with about half the spread of the test's."""
    chance = random.Random(seed)
    tests = [chance.gauss(900, 100) for _ in range(count)]
    return [(f"u{n}", 1050 + (t - 900) / 2 + chance.gauss(0, 25), t) for n, t in enumerate(tests)]


def calibrate(tmp_path, rows, *options):
    table, out = tmp_path / "export.csv", tmp_path / "calibration.yaml"
    lines = (",".join(map(str, row)) for row in rows)
    table.write_text("\n".join(("student,score,reference,version", *lines)))
    CliRunner().invoke(
        app, ["calibrate", str(table), "--out", str(out), *options], catch_exceptions=False
    )
    return out


def test_it_corrects_the_mean_and_the_spread_of_students_that_it_has_not_seen():
    line = fit(*zip(*students(2000), strict=True), None).line
    _, scores, tests = zip(*students(2000, seed=1), strict=True)
    calibrated = [line.intercept + line.slope * score for score in scores]
    assert fmean(calibrated) == pytest.approx(fmean(tests), abs=5)
    assert stdev(calibrated) == pytest.approx(stdev(tests), rel=0.05)
    inside = [abs(c - t) < 1.645 * line.error for c, t in zip(calibrated, tests, strict=True)]
    assert fmean(inside) == pytest.approx(0.9, abs=0.03)


def test_a_student_with_many_sessions_counts_once():
    rows = students(40)
    once, often = (fit(*zip(*r, strict=True), None) for r in (rows, rows + rows[:1] * 500))
    assert often == once


async def test_it_is_applied_only_on_request_and_to_its_own_grader(assess, scripted, tmp_path):
    grader_says(scripted, report(claim()))
    plain = await assess()
    rows = [(*row, plain.provenance.version) for row in students(60)]
    file = calibrate(tmp_path, [*rows, ("u99", "", 900, "another")])
    line = Calibration.read(file).line
    final = await assess(calibration_file=file)
    assert final.score == pytest.approx(line.intercept + line.slope * plain.samples[0], abs=0.7)
    assert (plain.calibrated, final.calibrated, final.critic_action) == (False, True, "approved")
    assert final.provenance.version != plain.provenance.version
    with pytest.raises(SetupError, match="was fitted for"):
        await assess(calibration_file=file, strategy="holistic")
    with pytest.raises(InputError, match="calibrated already"):
        calibrate(tmp_path, [(*row, final.provenance.version) for row in students(60)])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(*row, "v") for row in students(29)], "needs 30 students"),
        ([(u, 1000, t, "v") for u, _, t in students(40)], "all the same"),
        ([(u, 2000 - s, t, "v") for u, s, t in students(40)], "do not clearly follow"),
        ([(u, s, t * 9, "v") for u, s, t in students(40)], "row 2: .* not between"),
        ([(u, s, t, f"v{len(u)}") for u, s, t in students(40)], "--grader-version"),
    ],
)
def test_a_table_that_cannot_support_a_fit_is_refused(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        calibrate(tmp_path, rows)
    assert not (tmp_path / "calibration.yaml").exists()


def test_it_recovers_the_measurement_model_from_the_steps(tmp_path):
    """Made up: the steps are 120 points easier than the rubric says, and part students less.

    The students also lie lower than their material, and follow it less closely.
    """
    chance, rubric = random.Random(0), Rubric.read(DATA / "rubric.yaml")
    rows, results = ["session_id,score,reference"], []
    for number in range(500):
        scoring = rubric.scoring(chance.uniform(2, 9))
        ability = chance.gauss(900 + 0.6 * (scoring.material.typical - 1000), 60)
        today, steps = chance.gauss(ability, scoring.error), []
        for turn in range(10):
            difficulty = chance.uniform(800, 1150)
            right = chance.random() < 0.05 + 0.9 / (1 + math.exp((difficulty - 120 - today) / 90))
            about = {"skill": "OA", "criterion": "answer", "turn": turn, "quote": "7"}
            steps.append(Observation(**about, shown=right, difficulty=difficulty))
        result = scored(scoring, steps).model_dump() | {"session_id": f"s{number}"}
        results.append(result)
        rows.append(f"s{number},{result['score']},{ability:.0f}")
    (table := tmp_path / "export.csv").write_text("\n".join(rows))
    file, out = write_lines(tmp_path / "results.jsonl", results), tmp_path / "calibration.yaml"
    CliRunner().invoke(
        app,
        ["calibrate", str(table), "--out", str(out), "--steps", str(file)],
        catch_exceptions=False,
    )
    fitted = Calibration.read(out).applied(scoring).ability
    usual = (1 - fitted.ahead) * fitted.mean + fitted.ahead * (fitted.mean + 80)
    assert (usual, fitted.sd) == pytest.approx((900, 60), abs=12)
    assert fitted.follows == pytest.approx(0.6, abs=0.1)
    assert fitted.shift + fitted.stretch * 975 == pytest.approx(975 - 120, abs=15)
    assert fitted.width == pytest.approx(90, rel=0.15)
    write_lines(file, results[1:])
    with pytest.raises(InputError, match=r"row 2: .* no result"):
        CliRunner().invoke(
            app, ["calibrate", str(table), "--steps", str(file)], catch_exceptions=False
        )
