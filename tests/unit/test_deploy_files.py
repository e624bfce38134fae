import json
import re
import shlex

import pytest
import typer.main

from deploy.generate.files import generated
from evenhand_cli.main import app
from tests.support.alerting import DEPLOY, ROOT, read_yaml, rules

RUNBOOKS = sorted((ROOT / "docs/runbooks").glob("*.md"))
PAGES = [*RUNBOOKS, *(ROOT / f"docs/{name}.md" for name in ("deployment", "alerts", "metrics"))]
ALERTS = [rule for rule in rules() if "alert" in rule]
DASHBOARDS = [json.loads(path.read_text()) for path in sorted(DEPLOY.glob("grafana/dashboards/*"))]


def test_generated_files_are_current():
    stale = [name for name, text in generated().items() if (DEPLOY / name).read_text() != text]
    assert not stale, "Run scripts/generate."


def test_every_alert_has_a_runbook_and_a_row_in_the_manual():
    linked = {ROOT / alert["annotations"]["runbook_url"] for alert in ALERTS}
    assert linked == {path for path in RUNBOOKS if path.name != "README.md"}
    listed = re.findall(
        r"^\| \[?`(Evenhand\w+)`", (ROOT / "docs/runbooks/README.md").read_text(), re.MULTILINE
    )
    assert set(listed) == {alert["alert"] for alert in ALERTS}


def test_every_alert_is_tested_firing_and_quiet():
    firing, quiet = set(), set()
    for path in (DEPLOY / "prometheus/tests").iterdir():
        for case in read_yaml(path)["tests"]:
            for check in case.get("alert_rule_test", ()):
                name, expected = check["alertname"], check["exp_alerts"]
                firing |= {(name, alert["exp_labels"]["severity"]) for alert in expected}
                quiet |= set() if expected else {name}
    assert firing == {(alert["alert"], alert["labels"]["severity"]) for alert in ALERTS}
    assert quiet == {alert["alert"] for alert in ALERTS} - {"EvenhandHeartbeat"}


def commands_in(text):
    """Each `evenhand ...` on a line of a code block, or between backticks."""
    blocks = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    return re.findall(r"^ *evenhand (.+)", blocks, re.MULTILINE) + re.findall(
        r"`evenhand ([a-z][^`]*)`", text
    )


def check_exists(words):
    command = typer.main.get_command(app)
    while hasattr(command, "commands"):
        assert words[0] in command.commands, f"no command {words[0]}"
        command, words = command.commands[words[0]], words[1:]
    known = {name for parameter in command.params for name in parameter.opts}
    assert {word for word in words if word.startswith("--")} <= known
    if words:  # a bare name in a sentence is not a whole command line
        context = command.context_class(command)
        given, extra, _ = command.make_parser(context).parse_args(words)
        assert not extra
        assert all(given.get(p.name) for p in command.params if p.required), (
            "an argument is missing"
        )


@pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)
def test_every_command_and_link_exists(page):
    text = page.read_text()
    assert commands_in(text) or page not in RUNBOOKS
    for line in commands_in(text):
        check_exists(shlex.split(line.partition(" > ")[0], comments=True))
    for target in re.findall(r"\]\(([^)#]+)", text):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("line", ["unpause", "pause --why x", "send --wait", "resume a b"])
def test_a_wrong_command_would_be_noticed(line):
    with pytest.raises(AssertionError):
        check_exists(line.split())


def test_every_setting_that_is_named_exists():
    code = "".join(
        path.read_text()
        for top in ("shared", "services", "cli")
        for path in (ROOT / top).rglob("*.py")
    )
    texts = [*PAGES, *DEPLOY.glob("k8s/**/kustomization.yaml"), DEPLOY / "compose/compose.yaml"]
    for name in {
        name for path in texts for name in re.findall(r"EVENHAND_(\w+)", path.read_text())
    }:
        assert re.search(rf"^    {name.lower()}: |\"EVENHAND_{name}\"", code, re.MULTILINE), name


@pytest.mark.parametrize("dashboard", DASHBOARDS, ids=lambda dashboard: dashboard["uid"])
def test_every_panel_is_explained_and_green_only_for_a_pass(dashboard):
    assert dashboard["templating"]["list"][0]["type"] == "datasource"
    panels = [panel for panel in dashboard["panels"] if panel["type"] not in ("row", "text")]
    for panel in panels:
        assert len(panel["description"]) > 20
        assert panel["datasource"]["uid"] == "${datasource}"
        assert panel["gridPos"]["x"] + panel["gridPos"]["w"] <= 24
        assert panel["fieldConfig"]["defaults"]["thresholds"]["steps"][0]["color"] != "green"
    text = json.dumps(dashboard, sort_keys=True)
    green = re.findall(r'"color": "green", "index": \d+, "text": "(.*?)"', text)
    assert len(green) == text.count('green"')
    assert set(green) <= {"Within tolerance", "Clear"}


def test_the_image_is_given_every_package():
    packages = re.findall(r'^    "(\w+)/.*",$', (ROOT / "pyproject.toml").read_text(), re.MULTILINE)
    assert packages
    for top in set(packages):
        assert f"COPY {top} {top}\n" in (ROOT / "Dockerfile").read_text()
        assert f"!{top}\n" in (ROOT / ".dockerignore").read_text()
