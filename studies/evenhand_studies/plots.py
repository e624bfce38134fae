"""A study's figures as rows of estimates and intervals, in inline SVG."""

from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from evenhand.html.svg import Axis, element, line, picture, text
from evenhand.html.verdicts import tone
from evenhand_studies.intervals import Estimate, written

_LONGEST_LABEL = 44
_LETTER, _ROW = 7.2, 28
_RIGHT, _WIDTH = 700, 900


@dataclass(frozen=True)
class Row:
    label: str
    estimate: Estimate | None
    verdict: str | None = None
    """Colours the row as `evenhand.html.verdicts` does. Without one, its colour judges nothing."""


def shares(rows: Sequence[Row], *, label: str, axis: str = "", form: str = ".2f") -> Markup:
    """On a scale from 0 to 1. `label` is for screen readers."""
    x = Axis(0, 1, _left(rows), _RIGHT)
    return _drawn(rows, x, label, axis, form, [])


def differences(
    rows: Sequence[Row],
    *,
    label: str,
    axis: str = "",
    form: str = "+.2f",
    tolerance: float | None = None,
) -> Markup:
    """Around 0, over the band of what is tolerated."""
    ends = [abs(end) for row in rows for end in row.estimate or ()]
    reach = 1.05 * max([*ends, 2 * (tolerance or 0)]) or 1.0
    x, bottom = Axis(-reach, reach, _left(rows), _RIGHT), _ROW * len(rows) + 8
    behind = [line((x(0), 0), (x(0), bottom), "zero")]
    if tolerance:
        size = {"width": x(tolerance) - x(-tolerance), "height": bottom}
        behind.insert(0, element("rect", x=x(-tolerance), y=0, class_="band", **size))
    return _drawn(rows, x, label, axis, form, behind)


def _left(rows: Sequence[Row]) -> float:
    return 30 + _LETTER * min(max([12, *(len(row.label) for row in rows)]), _LONGEST_LABEL)


def _drawn(  # noqa: PLR0913, PLR0917
    rows: Sequence[Row], x: Axis, label: str, axis: str, form: str, behind: Sequence[Markup]
) -> Markup:
    bottom, parts = _ROW * len(rows) + 8, list(behind)
    for tick in x.ticks():
        if tick or not behind:
            parts.append(line((x(tick), 0), (x(tick), bottom), "grid"))
        mark = format(tick, form if form.endswith("%") else "g") if tick else "0"
        parts.append(text(mark, x(tick), bottom + 16, "middle", "quiet"))
    parts.append(text(axis, (x.start + x.end) / 2, bottom + 36, "middle", "quiet"))
    parts.extend(_row(row, x, _ROW * place + 18, form) for place, row in enumerate(rows))
    return picture(label, _WIDTH, bottom + 44, parts)


def _row(row: Row, x: Axis, y: float, form: str) -> Markup:
    name = row.label if len(row.label) <= _LONGEST_LABEL else f"{row.label[: _LONGEST_LABEL - 1]}…"
    marks = [element("title", row.label), text(name, x.start - 14, y + 4, "end")]
    if found := row.estimate:
        marks.append(line((x(found.low), y), (x(found.high), y), "interval"))
        marks.append(element("circle", cx=x(found.estimate), cy=y, r=5, class_="mark"))
    said = written(found, form) if found else "no estimate"
    marks.append(text(said, _RIGHT + 16, y + 4, style="quiet"))
    if row.verdict is None:
        return element("g", *marks, style="--tone: var(--accent)")
    return element("g", *marks, class_=tone(row.verdict))
