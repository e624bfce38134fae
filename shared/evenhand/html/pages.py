"""Rendering a document or a template inside the shell that every page shares."""

import re
from datetime import date
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined

from evenhand.document import Document, Section, Verdict
from evenhand.html.verdicts import tone, wording
from evenhand.spreadsheets.writing import replacing

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]+")


def page(document: Document) -> str:
    """One file, with no scripts and no outside assets."""
    sections = [Section("Summary", document.summary, "summary"), *document.sections]
    html = render("evenhand.html", "document.html", document=document, sections=sections)
    # HTML does not escape control codes, and a file may be printed in a terminal.
    return _CONTROL.sub(" ", html)


def write(document: Document, path: Path) -> None:
    with replacing(path) as file:
        file.write(page(document).encode(errors="replace"))


def render(package: str, template: str, /, **context: Any) -> str:
    """Render `templates/<template>` of a package. Every value is escaped.

    The template extends "evenhand/page.html", and may import "evenhand/parts.html".
    """
    return _environment(package).get_template(template).render(context)


def number(value: float | None, form: str = ".2f") -> str:
    """A figure in a format such as "+.2f" or ".0%", or a dash where there is none."""
    return "–" if value is None else format(value, form)


def day(moment: date) -> str:
    return f"{moment.day} {moment:%b %Y}"


@cache
def _environment(package: str) -> Environment:
    shell = PrefixLoader({"evenhand": PackageLoader("evenhand.html")})
    environment = Environment(
        loader=ChoiceLoader([shell, PackageLoader(package)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, day=day, tone=tone, wording=wording)
    environment.tests.update(verdict=lambda cell: isinstance(cell, Verdict))
    return environment
