"""What the last release's manual showed still works, or has its upgrade step in the changelog."""

import importlib
import re
from pathlib import Path

import typer
import yaml

from evenhand_cli.main import app
from evenhand_cli.specifications import openapi

ROOT = Path(__file__).parents[2]
RELEASED = yaml.safe_load((ROOT / "tests/fixtures/released/0.3.0.yaml").read_bytes())


def named_in(page):
    return set(re.findall(r"`([\w.]+)", (ROOT / page).read_text(encoding="utf-8")))


def test_every_python_name_is_still_there():
    lost = {
        f"{module}.{name}"
        for module, names in RELEASED["names"].items()
        for name in names.split()
        if not hasattr(importlib.import_module(module), name)
    }
    assert not lost - named_in("CHANGELOG.md")


def test_every_flag_is_still_taken():
    for path, flags in RELEASED["flags"].items():
        command = typer.main.get_command(app)
        for word in path.split():
            command = command.commands[word]
        taken = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert taken >= set(flags.split()), path


async def test_every_route_is_still_served():
    served = (await openapi())["paths"]
    for path, methods in RELEASED["routes"].items():
        assert served[path].keys() >= set(methods.split()), path


def test_every_metric_and_setting_is_still_on_its_page():
    """Other tests hold those two pages to what the services really have."""
    for kind, page in (("metrics", "metrics.md"), ("settings", "configuration.md")):
        assert not set(RELEASED[kind]) - named_in(f"docs/{page}") - named_in("CHANGELOG.md")
