"""Fitting a calibration to a user's table, or to the blind marks. The fit sees no group."""

import asyncio
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from evenhand.assessment import OUR_GRADER, Assessment, scale
from evenhand.client import AsyncClient
from evenhand.errors import InputError
from evenhand.fairness.settings import FairnessSettings
from evenhand.spreadsheets.reading import read_table
from evenhand.spreadsheets.table import Table
from evenhand.spreadsheets.writing import replacing
from evenhand.terminal import out, plain
from evenhand_cli import connections
from evenhand_grader.calibration import CALIBRATED, Calibration, fit, fit_to_steps


@dataclass(frozen=True)
class Columns:
    score: str
    reference: str
    student: str | None


def fitted(
    path: Path, columns: Columns, version: str | None, steps: str | None = None
) -> Calibration:
    table = read_table(path, expect=[columns.score, columns.reference])
    if table.require(columns.score) == table.require(columns.reference):
        raise InputError("--score and --reference name the same column.")
    table = table.without(table.missing(columns.score) | table.missing(columns.reference))
    table, version = _of_one_version(table, version)
    ids = table.require(columns.student) if columns.student else table.find("student", "student_id")
    named = table.text(ids) if ids else [None] * len(table)
    students = [name or table.where(index) for index, name in enumerate(named)]
    scores, references = _scores(table, columns.score), _scores(table, columns.reference)
    if steps is None:
        return fit(students, scores, references, version)
    sessions = [name or "" for name in table.text(table.require("session_id"))]
    return fit_to_steps(
        students, _judged(steps, sessions, scores, table.where), references, version
    )


def fitted_to_marks(data: Path | None, version: str | None, steps: str | None) -> Calibration:
    """Weighted by the recorded chances, as the draw favours some groups."""
    from evenhand.local.folder import located
    from evenhand_cli.connections import current_store
    from evenhand_monitor.records.marks import MarkedRows

    with current_store(located(data)) as store, store.transaction() as connection:
        stored = MarkedRows.read(connection)
    series = stored.series.get(OUR_GRADER, {})
    marked = [v for v, rows in series.items() if any(r.session_id in stored.marks for r in rows)]
    if not marked:
        raise InputError("No session that this grader scored has a blind mark. See /review/blind.")
    version = version or next((v for v in marked[::-1] if CALIBRATED not in v), marked[-1])
    if version not in marked:
        listed = ", ".join(map(repr, marked))
        raise InputError(f"Choose one with --grader-version: the marks cover {listed}.")
    _refuse_if_calibrated(version)
    sample = stored.sample(series[version], FairnessSettings.load())
    rows = [series[version][index] for index in sample.marked]
    students, scores = [row.student_key for row in rows], [row.score for row in rows]
    marks = sample.sessions.reference[sample.marked].tolist()
    weights = sample.weights(np.ones_like(sample.drawn))[1].tolist()
    if steps is None:
        return fit(students, scores, marks, version or None, weights)
    sessions = [row.session_id for row in rows]
    results = _judged(steps, sessions, scores, lambda index: f"Session {sessions[index]}")
    return fit_to_steps(students, results, marks, version or None, weights)


def _judged(
    source: str, sessions: Sequence[str], scores: Sequence[float], where: Callable[[int], str]
) -> list[Assessment]:
    found = {result["session_id"]: result for result in _results(source, sessions)}
    for index, (name, score) in enumerate(zip(sessions, scores, strict=True)):
        if found.get(name, {}).get("score") != score:
            raise InputError(f"{where(index)}: {source} has no result with this score for it.")
    return [Assessment.model_validate(found[name]) for name in sessions]


def _results(source: str, ids: Sequence[str]) -> list[dict[str, Any]]:
    async def fetched() -> list[dict[str, Any]]:
        async with AsyncClient(*connections.credentials(source, None)) as client:
            return [result async for result in client.results(ids)]

    if "://" in source:
        return asyncio.run(fetched())
    try:
        lines = Path(source).read_bytes().splitlines()
        results = [json.loads(line) for line in lines if line.strip()]
        return [result for result in results if result["session_id"]]
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError):
        raise InputError(f"{source} is not what `evenhand grade --json` prints.") from None


def write(calibration: Calibration, path: Path, source: Path | None) -> None:
    if source and path.exists() and path.samefile(source):
        raise InputError(f"--out would overwrite the table {source}.")
    with replacing(path) as file:
        file.write(
            yaml.safe_dump(calibration.model_dump(exclude_none=True), sort_keys=False).encode()
        )


def show(calibration: Calibration, path: Path, against: str = "test scores") -> None:
    line, excess = calibration.line, calibration.mean_excess
    grader = calibration.grader or "any grader, as the table names no version"
    for said in (
        f"Fitted on {calibration.students} students (r = {calibration.correlation:.2f}).",
        f"It is for {grader}.",
        f"Scores ran {abs(excess):.0f} points too {'high' if excess > 0 else 'low'}.",
        f"Their spread was {1 / line.slope:.2f} times that of the {against}.",
        f"calibrated = {line.intercept:.1f} + {line.slope:.3f} * score (SE {line.error:.0f})",
        f"Nothing is applied until the grader starts with EVENHAND_CALIBRATION_FILE={path}",
    ):
        out.print(plain(said), soft_wrap=True)


def _of_one_version(table: Table, wanted: str | None) -> tuple[Table, str | None]:
    if (column := table.find("version")) is not None and len(table):
        codes, versions = table.labels(column)
        if wanted is None and len(versions) == 1:
            wanted = versions[0]
        if wanted not in versions:
            listed = ", ".join(map(repr, versions))
            raise InputError(f"Choose one with --grader-version: {table.name} holds {listed}.")
        table = table.without(codes != versions.index(wanted))
    _refuse_if_calibrated(wanted)
    return table, wanted or None


def _refuse_if_calibrated(version: str | None) -> None:
    if version and CALIBRATED in version:
        raise InputError(
            "These scores are calibrated already. Fit uncalibrated ones: those of an earlier "
            "version (`evenhand export --all-versions`), or of a shadow grader."
        )


def _scores(table: Table, column: str) -> list[float]:
    low, high = scale.current().range
    values = table.numbers(column, near=(abs(low) + abs(high)) / 2)
    if len(outside := np.flatnonzero((values < low) | (values > high))):
        index = int(outside[0])
        raise InputError(
            f"{table.where(index)}: {values[index]:g} in column {column!r} is not between "
            f"{low:g} and {high:g}. EVENHAND_SCALE_FILE sets the range."
        )
    return [float(value) for value in values]
