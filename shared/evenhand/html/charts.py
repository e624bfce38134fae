"""Charts as inline SVG, from plain data. Their colours come from the page's style sheet."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

from markupsafe import Markup

from evenhand.html.verdicts import tone, wording

_WIDTH, _HEIGHT = 440, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 410, 10, 234
_DAY = 86_400


def element(name: str, *children: str, **attributes: str | float) -> Markup:
    """An element whose text and attributes are escaped. `class_` and `text_anchor` lose the _."""
    written = Markup("").join(
        Markup(' {}="{}"').format(
            key.rstrip("_").replace("_", "-"), value if isinstance(value, str) else f"{value:.1f}"
        )
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, Markup("").join(children))


def text(words: str, x: float, y: float, anchor: str = "start", style: str = "") -> Markup:
    return element("text", words, x=x, y=y, text_anchor=anchor, class_=style)


def line(start: tuple[float, float], end: tuple[float, float], style: str) -> Markup:
    return element("line", x1=start[0], y1=start[1], x2=end[0], y2=end[1], class_=style)


def picture(label: str, parts: Iterable[Markup]) -> Markup:
    box = f"0 0 {_WIDTH} {_HEIGHT}"
    return element("svg", *parts, viewBox=box, role="img", aria_label=label, class_="chart")


def known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None and math.isfinite(value)]


@dataclass(frozen=True)
class Axis:
    """Maps values from `low` to `high` onto pixels from `start` to `end`, clipping at both."""

    low: float
    high: float
    start: float
    end: float

    @classmethod
    def around(cls, values: Iterable[float | None], start: float, end: float) -> "Axis":
        found = known(values) or [0.0]
        low, high = min(found), max(found)
        margin = (high - low) * 0.04 or abs(high) * 0.01 or 1.0
        return cls(low - margin, high + margin, start, end)

    def __call__(self, value: float) -> float:
        share = min(max((value - self.low) / (self.high - self.low), 0), 1)
        return self.start + share * (self.end - self.start)

    def ticks(self, most: int = 7) -> list[float]:
        rough = (self.high - self.low) / most
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(size * power for size in (1, 2, 5, 10, 20) if size * power >= rough)
        first, last = math.ceil(self.low / step), math.floor(self.high / step)
        return [count * step for count in range(first, last + 1)]


@dataclass(frozen=True)
class ForestRow:
    label: str
    estimate: float | None
    low: float | None
    high: float | None
    verdict: str | None = "not_enough_evidence"
    """Without one, the row's colour judges nothing."""
    remark: str | None = None
    """Shown in place of the verdict."""


@dataclass(frozen=True)
class BandPoint:
    x: float
    estimate: float | None
    low: float | None = None
    high: float | None = None


def forest(  # noqa: PLR0913
    rows: Sequence[ForestRow],
    *,
    label: str,
    tolerance: float | None = None,
    axis: str = "",
    limits: tuple[float, float] | None = None,
    form: str = "+g",
) -> Markup:
    """An estimate and its interval on each row, over the band of what is tolerated.

    An interval that runs off the chart ends in an arrow. `label` is for screen readers. Names and
    verdicts are HTML and positions are percentages, so it fits any width and cuts no word.
    """
    extent = _extent([(row.estimate, row.low, row.high) for row in rows], tolerance)
    x = Axis(*(limits or (-extent, extent)), 0, 100)
    behind, ticks = [], []
    if tolerance:
        wide = f"{x(tolerance) - x(-tolerance):.1f}%"
        behind.append(
            element("rect", x=_at(x, -tolerance), width=wide, height="100%", class_="band")
        )
    for tick in x.ticks(6):
        at = _at(x, tick)
        behind.append(element("line", x1=at, x2=at, y2="100%", class_="grid" if tick else "zero"))
        named = format(tick, form) if tick else "0"
        ticks.append(element("text", named, x=at, y=16, text_anchor="middle"))
    return element(
        "div",
        *(_forest_row(row, x, behind) for row in rows),
        element("div", _plot(ticks)),
        element("div", element("span", axis, class_="axis")),
        role="img",
        aria_label=label,
        class_="forest",
    )


def scatter(  # noqa: PLR0913
    xs: Sequence[float],
    ys: Sequence[float],
    *,
    label: str,
    x_axis: str,
    y_axis: str,
    marked: Sequence[bool] | None = None,
) -> Markup:
    """Dots about the line on which x equals y. `marked` ones stand out from the rest."""
    x, y = Axis.around([*xs, *ys], _LEFT, _RIGHT), Axis.around([*xs, *ys], _BOTTOM, _TOP)
    parts = _frame(x, y, x_axis, y_axis, _tick)
    layers: dict[str, list[Markup]] = {"dots" if marked is None else "dots rest": [], "dots on": []}
    for i in range(len(xs)):
        layer = "dots" if marked is None else "dots on" if marked[i] else "dots rest"
        layers[layer].append(element("circle", cx=x(xs[i]), cy=y(ys[i]), r=2.2))
    parts.extend(element("g", *dots, class_=style) for style, dots in layers.items())
    parts.append(line((_LEFT, _BOTTOM), (_RIGHT, _TOP), "zero"))
    return picture(label, parts)


def band(  # noqa: PLR0913
    points: Sequence[BandPoint],
    *,
    label: str,
    x_axis: str = "",
    y_axis: str = "",
    tolerance: float | None = None,
    verdict: str = "not_enough_evidence",
    x_tick: Callable[[float], str] | None = None,
) -> Markup:
    """A line inside its interval, broken where there is no estimate.

    With a `tolerance` the chart is centred on 0, and the widest intervals run off it.
    """
    x = Axis.around((point.x for point in points), _LEFT, _RIGHT)
    figures = [(point.estimate, point.low, point.high) for point in points]
    if tolerance:
        extent = _extent(figures, tolerance)
        y = Axis(-extent, extent, _BOTTOM, _TOP)
    else:
        y = Axis.around((value for three in figures for value in three), _BOTTOM, _TOP)
    parts = _frame(x, y, x_axis, y_axis, x_tick or _tick)
    if tolerance:
        size = {"width": _RIGHT - _LEFT, "height": y(-tolerance) - y(tolerance)}
        parts.insert(0, element("rect", x=_LEFT, y=y(tolerance), class_="band", **size))
        parts.append(line((_LEFT, y(0)), (_RIGHT, y(0)), "zero"))
    for has_estimate, run in groupby(points, lambda point: bool(known([point.estimate]))):
        if has_estimate:
            parts.append(element("g", *_stretch(list(run), x, y), class_=tone(verdict)))
    return picture(label, parts)


def numbered(points: Sequence[BandPoint], *, label: str, x_axis: str, y_axis: str) -> Markup:
    """Each point on its interval, with its number from 1. Names are too long to fit beside it."""
    x = Axis.around([0, *(point.x for point in points)], _LEFT, _RIGHT)
    y = Axis.around((end for point in points for end in (point.low, point.high)), _BOTTOM, _TOP)
    parts = _frame(x, y, x_axis, y_axis, _tick)
    for place, point in enumerate(points, start=1):
        low, middle, high = (y(value or 0) for value in (point.low, point.estimate, point.high))
        marks = (
            line((x(point.x), low), (x(point.x), high), "interval"),
            element("circle", cx=x(point.x), cy=middle, r=4, class_="mark"),
            text(str(place), x(point.x) + (8 if place % 2 else -16), middle + 4),
        )
        parts.append(element("g", *marks, class_="neutral"))
    return picture(label, parts)


def date_ticks(days: float) -> Callable[[float], str]:
    """Labels for an axis that counts days since 1970 and spans this many."""
    form = "%H:%M" if days < 1 else "%d %b %Hh" if days < 3 else "%d %b" if days < 365 else "%b %Y"  # noqa: PLR2004

    def date(day: float) -> str:
        try:
            return format(datetime.fromtimestamp(day * _DAY, UTC), form)
        except (ValueError, OverflowError, OSError):
            return ""

    return date


def _extent(figures: Sequence[tuple[float | None, ...]], tolerance: float | None) -> float:
    """Far enough for every estimate and the usual interval, so one vast interval hides nothing."""
    estimates = [abs(value) for value in known(three[0] for three in figures)]
    ends = sorted(max(map(abs, found)) for three in figures if (found := known(three)))
    usual = min(ends[-1], 2 * ends[(len(ends) - 1) // 2]) if ends else 0.0
    return 1.1 * max(*estimates, usual, 2.5 * (tolerance or 0), 0.0) or 1.0


def _at(x: Axis, value: float) -> str:
    return f"{x(value):.1f}%"


def _plot(parts: Sequence[Markup]) -> Markup:
    return element("span", element("svg", *parts), class_="plot")


def _forest_row(row: ForestRow, x: Axis, behind: Sequence[Markup]) -> Markup:
    marks = list(behind)
    if row.estimate is not None and known([row.estimate]):
        (low,), (high,) = known([row.low]) or [-1e300], known([row.high]) or [1e300]
        ends = {"x1": _at(x, low), "x2": _at(x, high), "y1": "50%", "y2": "50%"}
        marks.append(element("line", **ends, class_="interval"))
        for beyond, edge, back in ((low < x.low, "0", 1), (high > x.high, "100%", -1)):
            if beyond:
                arrow = element("path", d=f"M{-3 * back},0l{8 * back},-5v10z", class_="mark")
                marks.append(element("svg", arrow, x=edge, y="50%"))
        marks.append(element("circle", cx=_at(x, row.estimate), cy="50%", r=5, class_="mark"))
    return element(
        "div",
        element("span", row.label, class_="name"),
        _plot(marks),
        element("span", row.remark or wording(row.verdict or ""), class_="verdict"),
        class_="neutral" if row.verdict is None else tone(row.verdict),
    )


def _stretch(points: Sequence[BandPoint], x: Axis, y: Axis) -> list[Markup]:
    def path(pairs: Sequence[tuple[float, float | None]]) -> str:
        return " ".join(f"{x(a):.1f},{y(value):.1f}" for a, b in pairs for value in known([b]))

    outline = [(p.x, p.high) for p in points] + [(p.x, p.low) for p in reversed(points)]
    last = points[-1]
    return [
        element("polygon", points=path(outline), class_="spread"),
        element("polyline", points=path([(p.x, p.estimate) for p in points]), class_="course"),
        element("circle", cx=x(last.x), cy=y(last.estimate or 0), r=3.5, class_="mark"),
    ]


def _tick(value: float) -> str:
    return f"{value:,.10g}"


def _frame(
    x: Axis, y: Axis, x_axis: str, y_axis: str, x_tick: Callable[[float], str]
) -> list[Markup]:
    parts = [line((_LEFT, _BOTTOM), (_RIGHT, _BOTTOM), "grid")]
    for tick in x.ticks(5):
        parts.append(line((x(tick), _BOTTOM), (x(tick), _BOTTOM + 4), "grid"))
        parts.append(text(x_tick(tick), x(tick), _BOTTOM + 18, "middle", "quiet"))
    for tick in y.ticks():
        parts.append(line((_LEFT, y(tick)), (_RIGHT, y(tick)), "grid"))
        parts.append(text(_tick(tick), _LEFT - 6, y(tick) + 4, "end", "quiet"))
    upright = text(y_axis, -(_TOP + _BOTTOM) / 2, 13, "middle", "quiet")
    parts.append(element("g", upright, transform="rotate(-90)"))
    parts.append(text(x_axis, (_LEFT + _RIGHT) / 2, _HEIGHT - 6, "middle", "quiet"))
    return parts
