"""Prometheus rules from the files in alerts/."""

import re
from pathlib import Path
from typing import Any

import yaml

Rule = dict[str, Any]

_SOURCE = Path(__file__).with_name("alerts")
_TOPICS = ("fairness", "grader", "pipeline", "repair")
_PLACEHOLDER = re.compile(r"<([a-z_]+)(?:\.([a-z]+))?>")


def groups() -> list[dict[str, Any]]:
    """One group, because its rules run in order: each reads what was recorded just before."""
    shared, topics = _read("shared"), [_read(topic) for topic in _TOPICS]
    rules = [_held(name, labels) for name, labels in shared["held"].items()]
    for topic in topics:
        rules += [{"record": name, "expr": expr.strip()} for name, expr in topic["records"].items()]
        rules += [_alert(topic["defaults"] | alert, shared) for alert in topic["alerts"]]
    return [{"name": "evenhand", "rules": rules}]


def _read(name: str) -> Any:
    return yaml.safe_load((_SOURCE / f"{name}.yaml").read_text(encoding="utf-8"))


def _held(name: str, labels: list[str]) -> Rule:
    record = f"evenhand:{name}:held"
    # Dropping `instance` and `pod` is what makes a restarted monitor's series the same series.
    live = f"max by ({', '.join(labels)}) (evenhand_{name})"
    away = f"({record} unless on () (evenhand_monitor_updated_timestamp_seconds > 0))"
    return {"record": record, "expr": f"{live}\nor {away}"}


def _alert(source: dict[str, Any], shared: dict[str, Any]) -> Rule:
    def fill(found: re.Match[str]) -> str:
        if figure := shared["figures"].get(found[1]):
            return _figure(figure, found[2])
        return f"{{{{ $labels.{found[1]} }}}}"

    sentences = {key: _PLACEHOLDER.sub(fill, source[key]) for key in ("summary", "description")}
    if link := shared["incident_urls"].get(source["alert"]):
        sentences["incident_url"] = _PLACEHOLDER.sub(fill, link)
    expr = source["expr"].strip()
    return {
        "alert": source["alert"],
        "expr": f"({expr})\nunless {source['unless']}" if source.get("unless") else expr,
        **{key: source[key] for key in ("for", "keep_firing_for") if source[key]},
        "labels": {"severity": source["severity"]},
        "annotations": sentences | {"runbook_url": f"{shared['runbooks']}/{source['runbook']}.md"},
    }


def _figure(figure: dict[str, Any], bound: str | None) -> str:
    """A template that looks a figure up; the last one seen, if the monitor is away."""
    # %q quotes the label's value: a group's name is a user's text, and may hold anything.
    matchers = [f"{label}=%[{place}]q" for place, label in enumerate(figure["labels"], 1)]
    if bound:
        matchers.append(f"bound='{bound}'")
    series = f"evenhand_{figure['metric']}{{{','.join(matchers)}}}"
    values = " ".join(f"$labels.{label}" for label in figure["labels"])
    lookup = f'printf "{series} or on () last_over_time({series}[1d])" {values} | query'
    form = figure["format"]
    shown = "humanizePercentage" if form == "percent" else f'printf "{form}"'
    return (
        f"{{{{ with {lookup} }}}}{{{{ . | first | value | {shown} }}}}"
        "{{ else }}unknown{{ end }}"
    )
