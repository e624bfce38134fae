"""A report as plain data, which `terminal.show` prints and `html.pages.page` makes into a page.

Every string is text, whoever wrote it. A chart's drawing is the only markup.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from markupsafe import Markup


class Verdict(str):
    """A cell or a term that is coloured for its verdict."""

    __slots__ = ()


@dataclass(frozen=True)
class Aside:
    """A sentence in small print."""

    text: str
    link: str = ""
    """The anchor of a section that it leads to."""


@dataclass(frozen=True)
class Quotation:
    text: str


@dataclass(frozen=True)
class Bullets:
    sentences: Sequence[str]


@dataclass(frozen=True)
class Note:
    """What must stand out, in a tone of `html.verdicts`."""

    tone: str
    title: str = ""
    blocks: Sequence["Block"] = ()


@dataclass(frozen=True)
class Table:
    """The first cell of a row is its heading. With no rows, only the remarks are shown."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    remarks: Sequence[str] = ()
    optional_column: str | None = None
    """A terminal that is short of room leaves it out."""


@dataclass(frozen=True)
class Tiles:
    """A few figures, each with its name."""

    figures: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Glossary:
    meanings: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Chart:
    """A drawing from `html.charts`. A terminal leaves it out."""

    drawing: Markup
    caption: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]
    anchor: str = ""
    folded: bool = False
    """A page shows its blocks on a click, and a terminal leaves it out."""


@dataclass(frozen=True)
class SideBySide:
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class PageOnly:
    blocks: Sequence["Block"]


Sentences: TypeAlias = str | Aside | Quotation | Bullets | Note
Figures: TypeAlias = Table | Tiles | Glossary | Chart
Block: TypeAlias = Sentences | Figures | Section | SideBySide | PageOnly | None
"""A string is a paragraph. None shows nothing."""


@dataclass(frozen=True)
class Document:
    """A terminal opens with the summary, and leaves out the title and the footer."""

    title: str
    subtitle: str
    summary: Sequence[Block]
    sections: Sequence[Block] = ()
    footer: Sequence[str] = ()
