"""Explaining a gap in a table, and judging a repair."""

import json
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from typer.testing import CliRunner

import evenhand
from benchmarks.explain import DAY, GROUP, START, SUBJECTS, Term
from evenhand.fairness.explaining import slices
from evenhand.fairness.explaining.explanation import inquire
from evenhand.fairness.explaining.repair import paired
from evenhand.fairness.explaining.sides import Sides, Target
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.table import Labels
from evenhand_cli.main import app

SETTINGS, TARGET = FairnessSettings(), Target("race", GROUP)
ASKED = {"score": "score", "reference": "test", "by": "race", "student": "id", "time": "when"}


def frame(term, seed=1):
    table, columns, began, _ = term.draw(seed)
    named = {"race": table.groups["race"], **columns}
    rows = {"id": table.student, "score": table.score, "test": table.reference}
    rows["when"] = [datetime.fromtimestamp(at, UTC).isoformat() for at in table.ended_at]
    rows |= {name: np.array(own.names)[own.codes] for name, own in named.items()}
    return pl.DataFrame(rows), START.date() + timedelta(days=began)


def explained(rows, **options):
    options = ASKED | {"slice": ["subject", "tutor", "device"]} | options
    found = evenhand.audit(rows, explain=True, **options)["explanations"]
    return next(own for own in found if own["group"].startswith(GROUP))


def named(explanation):
    return [(own["column"], own["value"]) for own in explanation["slices"]]


def in_order(term, seed):
    table, columns, began, lost = term.draw(seed)
    order = np.argsort(table.ended_at, kind="stable")
    columns = {name: own.take(order) for name, own in columns.items()}
    return table.tidied(SETTINGS)[0].take(order), columns, began, lost[order]


def test_the_subject_and_the_day_are_named_though_students_take_several_subjects():
    rows, began = frame(Term())
    found = explained(rows)
    assert named(found) == [("subject", "Geometry")]
    assert abs(date.fromisoformat(found["since"]) - began).days <= 3
    assert found["slices"][0]["gap"]["estimate"] == pytest.approx(-1.6, abs=0.2)
    assert found["confined_to"] == {"subject": ["Geometry"]}
    harmed = rows.filter(pl.col("when") >= found["since"], race=GROUP, subject="Geometry")
    assert found["touched"]["sessions"] == pytest.approx(len(harmed), abs=3)
    assert found["touched"]["students"] == pytest.approx(harmed["id"].n_unique(), abs=3)
    assert explained(rows.sample(fraction=1, shuffle=True, seed=0))["since"] == found["since"]


def test_two_harmed_subjects_are_listed_worst_first():
    rows, _ = frame(Term(0.6, subjects=SUBJECTS[:2], late=False))
    worse = (pl.col("race") == GROUP) & (pl.col("subject") == "Geometry")
    found = explained(rows.with_columns(score=pl.col("score") - worse * 0.8))
    assert named(found) == [("subject", "Geometry"), ("subject", "Algebra")]
    assert found["since"] is None


def test_what_happens_to_everyone_explains_nothing():
    rows, _ = frame(Term(0.5, subjects=SUBJECTS, late=False))
    hard, later = pl.col("subject") == "Algebra", pl.col("when") > "2026-12"
    found = explained(rows.with_columns(score=pl.col("score") - hard * 1.0 - later * 0.7))
    assert (found["since"], found["onset"], found["slices"]) == (None, None, [])


def test_a_gap_that_only_widened_has_no_start():
    rows, began = frame(Term(0.8, subjects=SUBJECTS))
    found = explained(rows.with_columns(score=pl.col("score") - (pl.col("race") == GROUP) * 0.5))
    assert found["since"] is None
    assert abs(date.fromisoformat(found["onset"]["likeliest"]) - began).days <= 10


def test_a_version_is_named_and_a_subject_that_merely_came_with_it_is_not():
    rows, began = frame(Term(0.8, subjects=SUBJECTS))
    late, moved = pl.col("when") >= began.isoformat(), pl.col("subject") == "Statistics"
    rows = rows.with_columns(
        version=pl.when(late).then(pl.lit("v2")).otherwise(pl.lit("v1")),
        subject=pl.when(late & moved).then(pl.lit(" geometry")).otherwise("subject"),
    )
    found = explained(rows, slice=["subject", "version"])
    assert named(found) == [("version", "v2")]
    shifted = [own for own in found["changes"] if own["what"].lower().endswith("geometry")]
    assert [own["after"] for own in shifted] == [pytest.approx(2 / 3, abs=0.08)]


def test_harm_that_is_only_worse_in_a_subject_is_not_confined_to_it():
    rows, _ = frame(Term(1, late=False))
    found = explained(rows.with_columns(score=pl.col("score") - (pl.col("race") == GROUP) * 0.4))
    assert (named(found), found["confined_to"]) == ([("subject", "Geometry")], {})


def test_many_slices_invent_no_culprit():
    invented = 0
    for seed in range(30):
        sessions, _, _, _ = in_order(Term(0.5, 1500, SUBJECTS, late=False), seed)
        chance = np.random.default_rng(seed)
        columns = {f"c{n}": Labels.of(chance.integers(12, size=len(sessions))) for n in range(8)}
        invented += bool(inquire(sessions, columns, TARGET, SETTINGS).explanation["slices"])
    assert invented <= 2


def test_the_gap_and_its_error_are_welchs_with_one_session_a_student():
    sessions, _, _, _ = in_order(Term(students=400), 0)
    sides = Sides.of(sessions, TARGET, SETTINGS)
    sides = sides.take(np.isin(range(len(sides.rows)), np.unique(sides.student, True)[1]))
    found = slices.gap(replace(sides, slope=sides.slope._replace(variance=0)))
    own, rest = sides.residual[sides.member], sides.residual[~sides.member]
    assert found.estimate[0] == pytest.approx(own.mean() - rest.mean())
    welch = np.sqrt(own.var(ddof=1) / len(own) + rest.var(ddof=1) / len(rest))
    assert found.error[0] == pytest.approx(welch, rel=0.02)


def test_the_command_prints_it_and_bears_odd_columns(tmp_path):
    rows, _ = frame(Term(students=800, late=False))
    odd = {"same": pl.lit("x"), "empty": pl.lit(""), "own": pl.int_range(pl.len())}
    rows = rows.with_columns(pl.col("subject").replace("Geometry", "<b>[red]Geo"), **odd)
    rows.write_csv(file := tmp_path / "scores.csv")
    command = ["audit", str(file), "--score", "score", "--reference", "test", "--by", "race"]
    sliced = [word for name in ("subject", "race", *odd) for word in ("--slice", name)]
    said = CliRunner().invoke(app, [*command, *sliced, "--html", str(tmp_path / "a.html")]).stdout
    assert "surely worse in subject <b>[red]Geo" in said
    assert "Without --time" in said
    assert "surely worse in subject &lt;b&gt;[red]Geo" in (tmp_path / "a.html").read_text()
    bare = json.loads(CliRunner().invoke(app, [*command, "--explain", "--json"]).stdout)
    assert [(own["group"], own["slices"]) for own in bare["explanations"]] == [(GROUP, [])]
    assert "explanations" not in evenhand.audit(file, **ASKED)
    with pytest.raises(evenhand.InputError, match="course"):
        evenhand.audit(file, **ASKED, slice="course")


@pytest.mark.parametrize(
    ("new", "share", "waiting_for"),
    [
        (lambda old, lost: old + lost, 1, None),
        (lambda old, lost: old + lost, 0.8, "to be regraded"),
        (lambda old, lost: old + lost / 2, 1, "close the gap"),
        (lambda old, _: old + 1, 1, "close the gap"),
        (lambda old, _: 0 * old, 1, "follow ability"),
        (lambda old, _: np.nan * old, 1, "both an old and a new score"),
    ],
)
def test_only_a_whole_regrade_that_undoes_the_harm_is_a_repair(new, share, waiting_for):
    sessions, columns, began, lost = in_order(Term(students=600), 3)
    scope = columns["subject"].where("geometry")
    scope &= sessions.ended_at >= START.timestamp() + DAY * began
    regraded = scope & (np.random.default_rng(0).random(len(scope)) < share)
    change = np.where(regraded, new(sessions.score, lost) - sessions.score, np.nan)
    found = paired(Sides.of(sessions, TARGET, SETTINGS), scope, regraded, change, SETTINGS)
    assert waiting_for in found["waiting_for"] if waiting_for else found["waiting_for"] is None


def test_harm_left_outside_the_scope_is_no_repair():
    sessions, columns, _, lost = in_order(Term(subjects=SUBJECTS[:2], late=False), 3)
    scope = columns["subject"].where("geometry")
    change = np.where(scope, lost, np.nan)
    found = paired(Sides.of(sessions, TARGET, SETTINGS), scope, scope, change, SETTINGS)
    assert "a gap remains" in found["waiting_for"]
