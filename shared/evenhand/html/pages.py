"""Rendering a template inside the shell that every report shares."""

from datetime import date
from functools import cache
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined

from evenhand.html.verdicts import tone, wording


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
    return environment
