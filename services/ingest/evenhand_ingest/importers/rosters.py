"""The groups that a table puts each student in."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from evenhand.errors import InputError
from evenhand.spreadsheets.headers import spelling
from evenhand.terminal import notes, plain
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
# The finer groups that states ask about. Some are also languages, so they count only beside a race.
_ORIGINS = re.compile(
    r"filipin[oax]|chinese|japanese|korean|vietnamese|(?:asian)?indian|laotian|lao|cambodian|hmong"
    r"|thai|burmese|pakistani|bangladeshi|nepal(?:i|ese)|taiwanese|indonesian|samoan|tongan|fijian"
    r"|tahitian|guamanian\w*|chamorro|marshallese|micronesian|arab|somali|haitian|indigenous|maori"
    r"|aboriginal|roma|(?:\w*)(?:asian|african|islander|native|caribbean)"
)
_OF_RACE = re.compile(
    r"^(?i:(?:student[\W_]*)?race)(?:[\W_]+(?:choice=\W*)?|(?=[A-Z][a-z]))(?=\w)"
    r"|(?:[\W_]+(?i:race)|Race)$"
)
_AROUND = "(?:student|demographic|is|race|ethnicity|flag|indicator|yn|choice)*"
_NO_RACE = re.compile(
    r"^(?:el|lep|sped|male|female|active)$|504|gifted|homeless|foster|military|title|lunch|status"
    r"|declin|refus|unknown|missing|prefer|notapplicable|notre(?:ported|corded)"
)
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
        cells[name] = _ticked(table, found) if several else table.identifiers(found[0], na=True)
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
    is_wanted = races and "race" not in taken and "race" not in table.hints.columns
    if is_wanted and len(every := _with_other_races(table, races)) > 1:
        found["race"] = _ticked(table, every)
        table.read_as.update(dict.fromkeys(every, "groups.race"))
    if hispanic := next((column for column in flags if column not in races), None):
        name = "hispanic" if "ethnicity" in taken else "ethnicity"
        if table.hints.columns.get(name) != [""]:
            labels = {True: _HISPANIC, False: f"Not {_HISPANIC}", None: None}
            found[name] = [labels[said] for said in _answers(table, hispanic)]
            table.read_as[hispanic] = f"groups.{name}"
    return found


def _with_other_races(table: Mapped, races: Sequence[str]) -> list[str]:
    """Also the yes/no columns that are headed as races, or that stand among them."""
    found, doubtful = set(races), []
    for is_flag, run in groupby(table.columns, lambda c: c in races or _is_flag(table, c)):
        flags = [c for c in run if is_flag and c not in table.read_as and _race_of(c) != _HISPANIC]
        found.update(c for c in flags if _OF_RACE.search(c) and not _NO_RACE.search(spelling(c)))
        if found.intersection(flags):
            sure = [n for n, c in enumerate(flags) if c in found or _ORIGINS.fullmatch(spelling(c))]
            found.update(
                c for c in flags[sure[0] : sure[-1] + 1] if not _NO_RACE.search(spelling(c))
            )
            doubtful += [column for column in flags if column not in found]
    if doubtful:
        notes.print(
            plain(
                f"Not taken for races: {', '.join(doubtful)}. If one is, name every race's column "
                "with --column race=HEADER."
            )
        )
    return [column for column in table.columns if column in found]


def _is_flag(table: Mapped, column: str) -> bool:
    if table.columns.count(column) > 1:
        return False
    try:
        _answers(table, column)
    except InputError:
        return False
    return True


def _race_of(column: str) -> str | None:
    bare = spelling(column)
    found = (r for r, form in _RACES.items() if re.fullmatch(f"{_AROUND}(?:{form}){_AROUND}", bare))
    return next(found, None)


def _own_name(column: str) -> str:
    """`Race [Hmong]` and `Race (choice=Hmong)` are both Hmong."""
    name = _OF_RACE.sub("", column)
    return name if "(" in name else name.rstrip("')]") or column


def _ticked(table: Mapped, flags: Sequence[str]) -> list[list[str]]:
    labels = [_race_of(column) or _own_name(column) for column in flags]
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
            spelling(_own_name(column)),
            spelling(column),
        ):
            answers.append(True)
        else:
            raise InputError(
                f"{table.where(row)}: {cell!r} in column {column!r} is neither yes nor no. "
                "--column race= or --column ethnicity= leaves such columns out."
            )
    return answers
