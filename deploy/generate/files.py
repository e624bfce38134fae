"""Every generated file, by its path under deploy/."""

import re
import tomllib
from pathlib import Path

import yaml

from deploy.generate import custom_resources, dashboards, nats_users, rules

DEPLOY = Path(__file__).parents[1]
_NAMING_THE_IMAGE = ("k8s/base/every-pod.yaml", "compose/compose.yaml", "../docs/deployment.md")


def generated() -> dict[str, str]:
    groups = rules.groups()
    alertmanager = yaml.safe_load((DEPLOY / "prometheus/alertmanager.yaml").read_text("utf-8"))
    monitoring = "k8s/components/monitoring"
    return {
        "prometheus/rules.yaml": _yaml({"groups": groups}, "deploy/generate/alerts/"),
        f"{monitoring}/prometheus-rule.yaml": _yaml(
            custom_resources.prometheus_rule(groups), "deploy/generate/alerts/"
        ),
        f"{monitoring}/alertmanager-config.yaml": _yaml(
            custom_resources.alertmanager_config(alertmanager),
            "deploy/prometheus/alertmanager.yaml",
        ),
        "k8s/base/nats/users.conf": _heading("evenhand/bus/permissions.py") + nats_users.config(),
        **{f"grafana/dashboards/{name}.json": text for name, text in dashboards.as_json().items()},
        **{name: _with_the_version(DEPLOY / name) for name in _NAMING_THE_IMAGE},
    }


def _with_the_version(path: Path) -> str:
    """Only the image's tag is generated in it."""
    project = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text("utf-8"))["project"]
    return re.sub(r"(?<=\bevenhand:)\d+\.\d+[\w.]*", project["version"], path.read_text("utf-8"))


class _Readable(yaml.SafeDumper):
    def ignore_aliases(self, _: object) -> bool:
        return True

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _yaml(document: object, source: str) -> str:
    return _heading(source) + yaml.dump(document, Dumper=_Readable, sort_keys=False, width=100)


def _heading(source: str) -> str:
    return f"# Do not edit. Written by scripts/generate from {source}\n"
