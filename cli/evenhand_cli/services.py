"""The services, and the modules that each is built from."""

import importlib
from collections.abc import Iterable

from evenhand.service import Builder

PARTS = {
    "ingest": ("evenhand_ingest.service",),
    "grader": ("evenhand_grader.service",),
    "critic": ("evenhand_critic.service",),
    "monitor": ("evenhand_monitor.gaps.service",),
}


def builders(names: Iterable[str]) -> dict[str, list[Builder]]:
    return {name: [importlib.import_module(part).build for part in PARTS[name]] for name in names}
