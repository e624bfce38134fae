"""Charts as inline SVG, from plain data. Their colours come from the page's style sheet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from evenhand.html.svg import Axis, element, known, line, picture, text
from evenhand.html.verdicts import tone, wording

_LONGEST_LABEL = 44
_LETTER, _ROW = 7.5, 30
_MOST_DOTS = 1500
_WIDTH, _HEIGHT = 440, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 424, 10, 234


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

    An interval that runs off the chart ends in an arrow. `label` is for screen readers.
    """
    reach = _reach([(row.estimate, row.low, row.high) for row in rows], tolerance)
    longest = min(max((len(row.label) for row in rows), default=0), _LONGEST_LABEL)
    x = Axis(*(limits or (-reach, reach)), 40 + _LETTER * max(longest, 12), 700)
    bottom = _ROW * len(rows) + 8
    parts = []
    if tolerance:
        wide = x(tolerance) - x(-tolerance)
        parts.append(
            element("rect", x=x(-tolerance), y=0, width=wide, height=bottom, class_="band")
        )
    for tick in x.ticks(9):
        parts.append(line((x(tick), 0), (x(tick), bottom), "grid" if tick else "zero"))
        parts.append(
            text(format(tick, form) if tick else "0", x(tick), bottom + 16, "middle", "quiet")
        )
    parts.append(text(axis, (x.start + x.end) / 2, bottom + 36, "middle", "quiet"))
    parts.extend(_forest_row(row, x, _ROW * place + 19) for place, row in enumerate(rows))
    return picture(label, 900, bottom + 44, parts)


def scatter(  # noqa: PLR0913
    xs: Sequence[float],
    ys: Sequence[float],
    *,
    label: str,
    x_axis: str,
    y_axis: str,
    marked: Sequence[bool] | None = None,
    diagonal: bool = True,
) -> Markup:
    """Dots, thinned evenly when there are very many. `marked` ones stand out from the rest."""
    every = range(0, len(xs), len(xs) // _MOST_DOTS + 1)
    shown = [i for i in every if known([xs[i]]) and known([ys[i]])]
    across, up = [xs[i] for i in shown], [ys[i] for i in shown]
    x = Axis.around(across + up if diagonal else across, _LEFT, _RIGHT)
    y = Axis.around(across + up if diagonal else up, _BOTTOM, _TOP)
    parts = _frame(x, y, x_axis, y_axis, _tick)
    layers: dict[str, list[Markup]] = {"dots" if marked is None else "dots rest": [], "dots on": []}
    for i in shown:
        layer = "dots" if marked is None else "dots on" if marked[i] else "dots rest"
        layers[layer].append(element("circle", cx=x(xs[i]), cy=y(ys[i]), r=2.2))
    parts.extend(element("g", *dots, class_=style) for style, dots in layers.items())
    if diagonal:
        parts.append(line((_LEFT, _BOTTOM), (_RIGHT, _TOP), "zero"))
    return picture(label, _WIDTH, _HEIGHT, parts)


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
        reach = _reach(figures, tolerance)
        y = Axis(-reach, reach, _BOTTOM, _TOP)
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
    return picture(label, _WIDTH, _HEIGHT, parts)


def _reach(figures: Sequence[tuple[float | None, ...]], tolerance: float | None) -> float:
    """Far enough for every estimate and the usual interval, so one vast interval hides nothing."""
    estimates = [abs(value) for value in known(three[0] for three in figures)]
    ends = sorted(max(map(abs, found)) for three in figures if (found := known(three)))
    usual = min(ends[-1], 2 * ends[(len(ends) - 1) // 2]) if ends else 0.0
    return 1.1 * max(*estimates, usual, 2.5 * (tolerance or 0), 0.0) or 1.0


def _forest_row(row: ForestRow, x: Axis, y: float) -> Markup:
    name = row.label
    if len(name) > _LONGEST_LABEL:
        name = name[: _LONGEST_LABEL - 1] + "…"
    said, style = (row.remark, "quiet") if row.remark else (wording(row.verdict or ""), "verdict")
    marks = [element("title", row.label), text(said, 720, y + 4, style=style)]
    if row.estimate is not None and known([row.estimate]):
        (low,), (high,) = known([row.low]) or [-1e300], known([row.high]) or [1e300]
        marks.append(line((x(low), y), (x(high), y), "interval"))
        for beyond, tip, back in ((low < x.low, x.start - 3, 8), (high > x.high, x.end + 3, -8)):
            if beyond:
                marks.append(element("path", d=f"M{tip},{y}l{back},-5v10z", class_="mark"))
        marks.append(element("circle", cx=x(row.estimate), cy=y, r=5, class_="mark"))
    marks.append(text(name, x.start - 18, y + 4, "end"))
    if row.verdict is None:
        return element("g", *marks, style="--tone: var(--accent)")
    return element("g", *marks, class_=tone(row.verdict))


def _stretch(points: Sequence[BandPoint], x: Axis, y: Axis) -> list[Markup]:
    def path(pairs: Sequence[tuple[float, float | None]]) -> str:
        return " ".join(f"{x(a):.1f},{y(value):.1f}" for a, b in pairs for value in known([b]))

    outline = [(p.x, p.high) for p in points] + [(p.x, p.low) for p in reversed(points)]
    last = points[-1]
    return [
        element("polygon", points=path(outline), class_="spread"),
        element("polyline", points=path([(p.x, p.estimate) for p in points]), class_="trend"),
        element("circle", cx=x(last.x), cy=y(last.estimate or 0), r=3.5, class_="mark"),
    ]


def _tick(value: float) -> str:
    return f"{value:,.10g}"


def _frame(
    x: Axis, y: Axis, x_axis: str, y_axis: str, x_tick: Callable[[float], str]
) -> list[Markup]:
    parts = [line((_LEFT, _BOTTOM), (_RIGHT, _BOTTOM), "grid")]
    for tick in x.ticks(6):
        parts.append(line((x(tick), _BOTTOM), (x(tick), _BOTTOM + 4), "grid"))
        parts.append(text(x_tick(tick), x(tick), _BOTTOM + 18, "middle", "quiet"))
    for tick in y.ticks():
        parts.append(line((_LEFT, y(tick)), (_RIGHT, y(tick)), "grid"))
        parts.append(text(_tick(tick), _LEFT - 6, y(tick) + 4, "end", "quiet"))
    upright = text(y_axis, -(_TOP + _BOTTOM) / 2, 13, "middle", "quiet")
    parts.append(element("g", upright, transform="rotate(-90)"))
    parts.append(text(x_axis, (_LEFT + _RIGHT) / 2, _HEIGHT - 6, "middle", "quiet"))
    return parts
