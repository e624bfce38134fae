"""The HTTPRoute, against the routes that the services really have."""

import re

import pytest

from evenhand_cli import serving
from tests.support import manifests
from tests.support.alerting import read_yaml

NOT_ROUTED = ("/", "/healthz", "/readyz", "/metrics", "/openapi.json")
RULES = read_yaml("k8s/base/routes.yaml")["spec"]["rules"]


def fits(match, method, path):
    """As the Gateway API defines it: a prefix is of whole parts of the path."""
    kind, value = match["path"]["type"], match["path"]["value"]
    pattern = {"PathPrefix": f"{re.escape(value)}(/.*)?", "RegularExpression": value}[kind]
    return match.get("method", method) == method and re.fullmatch(pattern, path)


def backends(method, path):
    return [
        backend["name"]
        for rule in RULES
        if any(fits(match, method, path) for match in rule["matches"])
        for backend in rule["backendRefs"]
    ]


def requests_to(routers):
    """Pages too, which the OpenAPI document leaves out."""
    for router in routers:
        for route in router.routes:
            if hasattr(route, "original_router"):
                yield from requests_to([route.original_router])
                continue
            for value in ("x", "a/report", "a/export") if ":path}" in route.path else ("x",):
                path = re.sub(r"/?{[^}]*:path}", f"/{value}", route.path)
                yield from ((method, re.sub(r"{.*?}", "x", path)) for method in route.methods)


async def test_each_route_fits_one_rule_which_leads_to_its_service(start, monkeypatch):
    routers = {}

    def recording(name, build):
        async def built(context):
            service = await build(context)
            routers.setdefault(name, []).extend(service.routers)
            return service

        return built

    parts = serving.builders(serving.PARTS).items()
    parts = {name: [recording(name, build) for build in own] for name, own in parts}
    monkeypatch.setattr(serving, "builders", lambda _: parts)
    await start()
    asked = {(*one, name) for name, own in routers.items() for one in requests_to(own)}
    assert {("POST", "/review/blind/x", "reports"), ("GET", "/report/x", "reports")} < asked
    for method, path, service in asked:
        assert backends(method, path) == [f"evenhand-{service}"] * (path not in NOT_ROUTED), path
    assert not any(backends("GET", path) for path in NOT_ROUTED)
    for match in (match for rule in RULES for match in rule["matches"]):
        assert any(fits(match, method, path) for method, path, _ in asked), match


@pytest.mark.parametrize("overlay", manifests.OVERLAYS)
async def test_the_route_names_ports_that_exist_and_the_public_host(overlay):
    resources = await manifests.overlay(overlay)
    spec = manifests.one(resources, "HTTPRoute")["spec"]
    for rule in spec["rules"]:
        (backend,) = rule["backendRefs"]
        ports = manifests.one(resources, "Service", backend["name"])["spec"]["ports"]
        assert backend["port"] in [own["port"] for own in ports]
    settings = [own["data"] for own in manifests.of_kind(resources, "ConfigMap")]
    assert f"https://{spec['hostnames'][0]}" in [own.get("EVENHAND_PUBLIC_URL") for own in settings]
