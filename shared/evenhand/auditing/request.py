"""What the user asked for."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evenhand.errors import InputError
from evenhand.fairness.sessions import fold
from evenhand.fairness.settings import FairnessSettings, OneLookSettings
from evenhand.spreadsheets.numerals import Mark
from evenhand.spreadsheets.table import Table

_MARKS: dict[str, Mark] = {"point": ".", ".": ".", "comma": ",", ",": ","}


@dataclass(frozen=True, kw_only=True)
class Request:
    """Columns are named as the user typed them, and keep those names in the report."""

    file: Path
    table: Table | None = None
    """In place of the file, which then only names it."""
    scores: Sequence[str]
    reference: str
    by: Sequence[str] = ()
    student: str | None = None
    second_reference: str | None = None
    repeats: Sequence[str] = ()
    time: str | None = None
    status: str | None = None
    draft: str | None = None
    within: str | None = None
    clusters: Sequence[str] = ()
    test: str | None = None
    test_age: str | None = None
    guess: bool = True
    """Use the student, cluster and grade columns that the table plainly has."""
    covariates: Sequence[str] = ()
    reliability: float | None = None
    tolerance: float | None = None
    reference_groups: Sequence[str] = ()
    intersections: Sequence[str] = ()
    standardise: bool = False
    level_cuts: Sequence[float] = ()
    classic: bool = False
    backtest: bool = False
    watching: bool = False
    explain: bool = False
    slices: Sequence[str] = ()
    sheet: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    missing: Sequence[float] = ()

    def __post_init__(self) -> None:
        if self.reliability is not None and not 0 < self.reliability <= 1:
            raise InputError("--reliability must be above 0 and at most 1.")
        if self.tolerance is not None and not 0 < self.tolerance < math.inf:
            raise InputError("--tolerance must be above 0.")
        if self.decimal is not None and self.decimal.lower() not in _MARKS:
            raise InputError("--decimal must be point or comma.")

        if not self.scores:
            raise InputError("An audit needs at least one --score column.")
        if self.reference_groups and not self.dimensions:
            raise InputError("--reference-group needs a --by column.")

    @property
    def decimal_mark(self) -> Mark | None:
        return _MARKS[self.decimal.lower()] if self.decimal else None

    @property
    def dimensions(self) -> list[str]:
        """Each once, with any that only an intersection names."""
        found: dict[str, str] = {}
        for by in (*self.by, *(by for crossed in self.crossings for by in crossed)):
            found.setdefault(fold(by), by.strip())
        return list(found.values())

    @property
    def crossings(self) -> list[list[str]]:
        crossings = [re.split(r"\s*[*×+,]\s*", wanted.strip()) for wanted in self.intersections]
        if not all(len(set(map(fold, crossed))) > 1 and all(crossed) for crossed in crossings):
            raise InputError("--intersect takes two or more columns, as in race+gender.")
        return crossings

    @property
    def compared_with(self) -> dict[str, str]:
        """The reference group of each dimension that has one."""
        found = {}
        for wanted in self.reference_groups:
            by, equals, group = wanted.partition("=")
            if not equals and len(self.dimensions) == 1:
                by, group = self.dimensions[0], wanted
            known = [name for name in self.dimensions if fold(name) == fold(by)]
            if not known or not group.strip():
                raise InputError(
                    f"--reference-group takes a --by column and its group, as in "
                    f"{self.dimensions[0]}=GROUP, not {wanted!r}."
                )
            found[known[0]] = group.strip()
        return found

    @property
    def columns(self) -> list[str]:
        single = (self.student, self.second_reference, self.time, self.status, self.draft)
        several = (*self.dimensions, *self.repeats, *self.covariates, *self.clusters, *self.slices)
        design = (self.within, self.test, self.test_age)
        return [
            *self.scores,
            self.reference,
            *several,
            *(c for c in (*single, *design) if c is not None),
        ]

    def settings(self) -> FairnessSettings:
        """The monitor's settings from the environment, under what the options say."""
        kind = FairnessSettings if self.watching or self.backtest else OneLookSettings
        return kind.load(
            reliability=self.reliability,
            gap_tolerance=self.tolerance,
            reference_groups=self.compared_with or None,
            intersections=self.crossings or None,
            standardise=self.standardise or None,
        )
