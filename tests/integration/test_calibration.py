import random
from statistics import fmean, stdev

import pytest
from typer.testing import CliRunner

from evenhand.errors import InputError, SetupError
from evenhand_cli.commands.calibrate import app
from evenhand_grader.calibration import Calibration, fit
from tests.support import grading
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
    CliRunner().invoke(app, [str(table), "--out", str(out), *options], catch_exceptions=False)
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
    assert final.score == round(line.intercept + line.slope * plain.score)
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
