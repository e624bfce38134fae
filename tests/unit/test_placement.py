"""Placement moves a score, so the monitor must find a group that is given easier work."""

import numpy as np
import polars as pl
import pytest

import evenhand
from tests.support.reports import RUBRIC, attempted, worked


@pytest.mark.parametrize("grades_below", [0, 2])
def test_students_of_one_enrolled_grade_are_compared(tmp_path, grades_below):
    """Group B is the younger, and as able for its grade as group A."""
    chance, rows = np.random.default_rng(0), []
    for student in range(900):
        group = "B" if student % 3 == 0 else "A"
        enrolled = chance.choice((4, 7), p=(0.7, 0.3) if group == "B" else (0.3, 0.7))
        ability = chance.normal(RUBRIC.typical_score(enrolled), 85)
        grade = enrolled - grades_below * (group == "B")
        score = worked(attempted(chance, ability, grade, steps=5), grade).score
        rows.append((group, int(enrolled), score, chance.normal(ability, 30)))
    file = tmp_path / "scores.csv"
    pl.DataFrame(rows, ["group", "enrolled", "score", "test"], orient="row").write_csv(file)

    report = evenhand.audit(file, score="score", reference="test", by=["group"], within="enrolled")
    verdict = report["by"]["group"]["groups"]["B"]["verdict"]
    assert (verdict == "under_scored") == bool(grades_below)
