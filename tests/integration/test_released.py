"""Programs that were written against a release keep working."""

import importlib
import re
import subprocess
import sys
from pathlib import Path

import typer
import yaml

from evenhand_cli.main import app
from evenhand_cli.specifications import openapi

ROOT = Path(__file__).parents[2]
RELEASED = yaml.safe_load((ROOT / "tests/fixtures/released/0.2.0.yaml").read_bytes())
GONE = {
    # The vocabulary filter and the yes/no grader.
    "evenhand.math_talk",
    "evenhand_grader.evidence",
    "evenhand_grader.questions",
    "evenhand_critic.settings:YesNo",
    # Plumbing that was replaced.
    "evenhand.bus.pulling:PatientJetStream",
    "evenhand_cli.answers.notebook:notebook",
    "evenhand_monitor.analyses.gaps.watch:watch_of",
    "evenhand_monitor.service.probes:probe_with",
}


def test_every_name_whose_code_survives_is_imported_from_its_old_place():
    lost = [
        f"{module}:{name}"
        for module, names in RELEASED["names"].items()
        if module not in GONE and (found := importlib.import_module(module))
        for name in names.split()
        if not hasattr(found, name)
    ]
    assert sorted(lost) == sorted(name for name in GONE if ":" in name)


def test_an_old_import_needs_no_other_before_it():
    program = (
        "from evenhand_grader.answers.evidence import Evidence; from evenhand import scale;"
        "import evenhand.answers.evidence as now; assert Evidence is now.CriterionEvidence"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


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
        listed = re.findall(r"`(\w+)", (ROOT / "docs" / page).read_text(encoding="utf-8"))
        assert not set(RELEASED[kind]) - set(listed)
