"""The groups that a table puts each student in."""

import re
from collections.abc import Sequence
from typing import Any

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import spelling
from evenhand_ingest.importers import columns
from evenhand_ingest.importers.columns import Mapped

_HISPANIC, _SEVERAL = "Hispanic or Latino", "Two or More Races"
_RACES = {
    "American Indian or Alaska Native": r"(?:americanindian|nativeamerican|amind)\w*",
    "Asian": "asian(?:american)?",
    "Black or African American": r"black(?:(?:or)?african\w*)?|africanamerican\w*",
    "Native Hawaiian or Other Pacific Islander": r"(?:native)?hawaiian\w*|pacificislander",
    "Middle Eastern or North African": r"middleeastern\w*|mena",
    "White": "white|caucasian",
    "Other": "other|someother",
    _SEVERAL: "twoormore(?:races)?|multiracial",
    _HISPANIC: "hispanic(?:or)?(?:latin[oaex]{1,2})?|latin[oaex]",
}
_AROUND = "(?:student|demographic|is|race|ethnicity|flag|indicator|yn)*"
_YES = frozenset(("y", "yes", "true", "t", "1", "1.0", "x", "✓", "si", "sí", "checked"))
_NO = frozenset(("n", "no", "false", "f", "0", "0.0", "unchecked"))
_NEVER_SENT = re.compile(r"birth(?:date|day)|dateofbirth|^(?:student)?dob$|address|street")
_GRADE = re.compile(
    r"(?:grade )?(?:[pt]?kg?|kindergarten|0?\d|1[0-3])(?:\.0|st|nd|rd|th)?", re.IGNORECASE
)


def groups(table: Mapped, named: Sequence[str]) -> dict[str, Sequence[Any]]:
    """Only known or `named` columns become groups, so that a column of names never does."""
    chosen = {
        name.removeprefix(columns.GROUP_PREFIX): table.every(name)
        for name in table.hints.columns
        if name.startswith(columns.GROUP_PREFIX)
    }
    known = {
        name: table.every(name, *columns.OTHER_SPELLINGS.get(name, ()))[
            : None if name in table.hints.columns else 1
        ]
        for name in columns.DEMOGRAPHICS
        if name != "grade_level" or table.find(name)
    }
    asked = {name: [table.require(name)] for name in named}
    known = {name: found for name, found in known.items() if found not in asked.values()}
    by = {name: found for name, found in (known | chosen | asked).items() if found}
    cells: dict[str, Sequence[Any]] = {}
    for name, found in by.items():
        if private := next((c for c in found if _NEVER_SENT.search(spelling(c))), None):
            raise InputError(
                f"{private!r} cannot be a group: birth dates and addresses are never sent."
            )
        table.read_as.update(dict.fromkeys(found, f"groups.{name}"))
        several = len(found) > 1
        cells[name] = _ticked(table, found) if several else table.text(found[0], na=True)
    return _from_flags(table, cells) | cells


def enrolment(table: Mapped) -> dict[str, Sequence[str | None]]:
    """A column `grade` may hold marks, so it is taken unasked only if it holds school years."""
    found = {"school_id": columns.optional_ids(table, "school_id")}
    if grade := columns.find(table, "grade_level"):
        sure = "grade_level" in table.hints.columns or spelling(grade) != "grade"
        if sure or all(_GRADE.fullmatch(cell) for cell in table.text(grade, na=True) if cell):
            found["grade_level"] = columns.optional_ids(table, "grade_level")
    return found


def _from_flags(table: Mapped, taken: dict[str, Sequence[Any]]) -> dict[str, Sequence[Any]]:
    """Race as a yes/no column for each, and Hispanic origin, which is asked apart from race."""
    flags = {c: race for c in table.columns if c not in table.read_as and (race := _race_of(c))}
    races = [column for column, race in flags.items() if race != _HISPANIC]
    found: dict[str, Sequence[Any]] = {}
    if len(races) > 1 and "race" not in taken and "race" not in table.hints.columns:
        found["race"] = _ticked(table, races)
        table.read_as.update(dict.fromkeys(races, "groups.race"))
    if hispanic := next((column for column in flags if column not in races), None):
        name = "hispanic" if "ethnicity" in taken else "ethnicity"
        if table.hints.columns.get(name) != [""]:
            labels = {True: _HISPANIC, False: f"Not {_HISPANIC}", None: None}
            found[name] = [labels[said] for said in _answers(table, hispanic)]
            table.read_as[hispanic] = f"groups.{name}"
    return found


def _race_of(column: str) -> str | None:
    plain = spelling(column)
    found = (
        r for r, form in _RACES.items() if re.fullmatch(f"{_AROUND}(?:{form}){_AROUND}", plain)
    )
    return next(found, None)


def _ticked(table: Mapped, flags: Sequence[str]) -> list[list[str]]:
    labels = [_race_of(column) or column for column in flags]
    rows = zip(*(_answers(table, column) for column in flags), strict=True)
    ticked = ([label for label, yes in zip(labels, row, strict=True) if yes] for row in rows)
    return [[race for race in races if race != _SEVERAL] or races for races in ticked]


def _answers(table: Mapped, column: str) -> list[bool | None]:
    """A form writes a ticked box as its own label."""
    answers: list[bool | None] = []
    for row, cell in enumerate(table.text(column, na=True)):
        said = (cell or "").casefold()
        if said in ("", "u", "unknown", "declined", "not reported"):
            answers.append(None)
        elif said in _NO or said.startswith(("not ", "non")):
            answers.append(False)
        elif said in _YES or (_race_of(said) or spelling(said)) in (
            _race_of(column),
            spelling(column),
        ):
            answers.append(True)
        else:
            raise InputError(
                f"{table.where(row)}: {cell!r} in column {column!r} is neither yes nor no. "
                "--column race= or --column ethnicity= leaves such columns out."
            )
    return answers
