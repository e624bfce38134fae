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
        "studies.service",
        "students",
        "pipeline",
        "reconciliation",
        "page.service",
    ),
    "reports": ("service",),
}


def builders(names: Iterable[str]) -> dict[str, list[Builder]]:
    return {
        name: [importlib.import_module(f"evenhand_{name}.{part}").build for part in PARTS[name]]
        for name in names
    }
