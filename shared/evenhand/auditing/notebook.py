"""`evenhand.audit`, whose report also gives a data frame and draws itself in a notebook."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec

from typing_extensions import override

from evenhand.auditing import analysis, tables
from evenhand.document import Chart, Document, Section
from evenhand.fairness.report import FairnessReport
from evenhand.html import charts
from evenhand.html.notebook import Displayed

P = ParamSpec("P")
_NO_GAP = dict.fromkeys(("estimate", "low", "high"))
_KEY = "A negative gap means scored too low. Grey is not enough evidence, and never means fair."


class AuditReport(dict[str, Any], Displayed):
    """A `FairnessReport`. Its data frame has a row for each group, or with none, each figure."""

    @override
    def _rows(self) -> list[dict[str, Any]]:
        if not self["by"]:
            figures = self["accuracy"]["figures"].items()
            return [{"figure": name, **(own or _NO_GAP)} for name, own in figures]
        return [
            {
                "by": by,
                "group": name,
                "students": group["students"],
                **{gap: group[gap] or _NO_GAP for gap in ("raw_gap", "adjusted_gap")},
                "verdict": group["verdict"],
            }
            for by, dimension in self["by"].items()
            for name, group in dimension["groups"].items()
        ]

    @override
    def _document(self) -> Document:
        sections = []
        for by in self["by"]:
            rows = [
                charts.ForestRow(row["group"], **_ends(row["adjusted_gap"]), verdict=row["verdict"])
                for row in self._rows()
                if row["by"] == by
            ]
            axis = "Adjusted gap, in SD of the reference"
            drawing = charts.forest(rows, label=axis, axis=axis, tolerance=self.get("tolerance"))
            sections.append(Section(by, [Chart(drawing, _KEY)]))
        used = f"{self['used']:,} of {self['rows']:,} rows were used."
        return Document("Fairness audit", used, [tables.accuracy(self), *self["notes"]], sections)


def _ends(figure: dict[str, Any]) -> dict[str, Any]:
    return {end: figure[end] for end in _NO_GAP}


def _displayed(make: Callable[P, FairnessReport]) -> Callable[P, AuditReport]:
    @wraps(make)
    def displayed(*arguments: P.args, **options: P.kwargs) -> AuditReport:
        return AuditReport(make(*arguments, **options))

    return displayed


audit = _displayed(analysis.audit)
