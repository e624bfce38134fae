"""Elements and axes, from which the charts are drawn."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup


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


def picture(label: str, width: int, height: int, parts: Iterable[Markup]) -> Markup:
    box = f"0 0 {width} {height}"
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
