"""The rules and Alertmanager's configuration as the Prometheus Operator's resources."""

import re
from typing import Any

NAMESPACE = "evenhand"

_MATCHER = re.compile(r'(\w+)(=~|!~|!=|=)"(.*)"')
_RENAMED = {"source_matchers": "sourceMatch", "target_matchers": "targetMatch"}
_SECRETS = {"routing_key_file": "routingKey", "api_url_file": "apiURL"}


def prometheus_rule(groups: list[dict[str, Any]]) -> dict[str, Any]:
    """The operator gives an AlertmanagerConfig only the alerts that carry its namespace."""

    def placed(rule: dict[str, Any]) -> dict[str, Any]:
        if "alert" not in rule:
            return rule
        return rule | {"labels": rule["labels"] | {"namespace": NAMESPACE}}

    spec = {"groups": [group | {"rules": list(map(placed, group["rules"]))} for group in groups]}
    return _resource("v1", "PrometheusRule", spec)


def alertmanager_config(plain: dict[str, Any]) -> dict[str, Any]:
    spec = _converted(plain)
    for receiver in spec["receivers"]:
        if receiver.keys() == {"name"}:
            name = receiver["name"]
            webhook = {"urlSecret": _secret(f"{name}-url"), "sendResolved": name != "heartbeat"}
            receiver["webhookConfigs"] = [webhook]
    return _resource("v1alpha1", "AlertmanagerConfig", spec)


def _resource(version: str, kind: str, spec: dict[str, Any]) -> dict[str, Any]:
    return {
        "apiVersion": f"monitoring.coreos.com/{version}",
        "kind": kind,
        "metadata": {"name": "evenhand"},
        "spec": spec,
    }


def _converted(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_converted, value))
    if isinstance(value, dict):
        return dict(_field(key, inner) for key, inner in value.items())
    return value


def _field(key: str, value: Any) -> tuple[str, Any]:
    if key.endswith("matchers"):
        return _RENAMED.get(key, key), list(map(_matcher, value))
    if key in _SECRETS:
        return _SECRETS[key], _secret(value.rpartition("/")[2])
    if key == "details":
        return key, [{"key": name, "value": text} for name, text in value.items()]
    return re.sub(r"_(\w)", lambda found: found[1].upper(), key), _converted(value)


def _matcher(text: str) -> dict[str, str]:
    if not (found := _MATCHER.fullmatch(text)):
        raise SystemExit(f'Write the matcher {text} as name="value".')
    matcher = {"name": found[1], "value": found[3]}
    # Equality is the default, and a bare `=`, as kustomize prints it, trips some YAML parsers.
    return matcher if found[2] == "=" else matcher | {"matchType": found[2]}


def _secret(key: str) -> dict[str, str]:
    return {"name": "evenhand-alerting", "key": key}
