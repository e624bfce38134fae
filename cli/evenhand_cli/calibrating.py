"""Fitting a calibration from a user's table. No column of groups is ever read."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from evenhand.assessment import Assessment, scale
from evenhand.client import AsyncClient
from evenhand.errors import InputError
from evenhand.spreadsheets.reading import read_table
from evenhand.spreadsheets.table import Table
from evenhand.spreadsheets.writing import replacing
from evenhand_cli import api
from evenhand_cli.terminal import out, plain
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
    found = {result["session_id"]: result for result in _results(steps, sessions)}
    for index, (name, score) in enumerate(zip(sessions, scores, strict=True)):
        if found.get(name, {}).get("score") != score:
            raise InputError(f"{table.where(index)}: {steps} has no result with this score for it.")
    results = [Assessment.model_validate(found[name]) for name in sessions]
    return fit_to_steps(students, results, references, version)


def _results(source: str, ids: Sequence[str]) -> list[dict[str, Any]]:
    async def fetched() -> list[dict[str, Any]]:
        async with AsyncClient(*api.credentials(source, None)) as client:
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


def write(calibration: Calibration, path: Path, source: Path) -> None:
    if path.exists() and path.samefile(source):
        raise InputError(f"--out would overwrite the table {source}.")
    with replacing(path) as file:
        file.write(
            yaml.safe_dump(calibration.model_dump(exclude_none=True), sort_keys=False).encode()
        )


def show(calibration: Calibration, path: Path) -> None:
    line, excess = calibration.line, calibration.mean_excess
    grader = calibration.grader or "any grader, as the table names no version"
    for said in (
        f"Fitted on {calibration.students} students (r = {calibration.correlation:.2f}).",
        f"It is for {grader}.",
        f"Scores ran {abs(excess):.0f} points too {'high' if excess > 0 else 'low'}.",
        f"Their spread was {1 / line.slope:.2f} times that of the test scores.",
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
    if wanted and CALIBRATED in wanted:
        raise InputError(
            "These scores are calibrated already. Fit uncalibrated ones: those of an earlier "
            "version (`evenhand export --all-versions`), or of a shadow grader."
        )
    return table, wanted or None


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
