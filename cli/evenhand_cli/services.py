"""The services, and the modules that each is built from."""

import importlib
from collections.abc import Iterable

from evenhand.service import Builder

PARTS = {
    "ingest": ("service", "students", "items", "pausing", "outbox"),
    "grader": ("service", "answers.service"),
    "critic": ("service", "answers.service"),
    "monitor": (
        "singleton",
        "gaps.service",
        "probes.service",
        "answer_probes.service",
        "feedback.service",
        "students",
        "pipeline",
        "reconciliation",
        "page.service",
    ),
    "reports": ("service",),
}


def builders(names: Iterable[str]) -> dict[str, list[Builder]]:
    return {name: [b for part in PARTS[name] for b in _builder(name, part)] for name in names}


def _builder(service: str, part: str) -> list[Builder]:
    module = f"evenhand_{service}.{part}"
    try:
        return [importlib.import_module(module).build]
    except ModuleNotFoundError as error:
        if not module.startswith(str(error.name)):
            raise
        return []
