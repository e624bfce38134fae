import copy
import json
import os
import re
import shutil
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from deploy.credentials import ALERTING
from evenhand.assessment.graders import declared_graders
from evenhand.bus.topology import QUEUES, STREAMS
from evenhand.service.access import MetricsAccess
from evenhand.store import Store
from tests.support import manifests
from tests.support.alerting import DEPLOY, read_yaml, rules, run, tool
from tests.support.manifests import OVERLAYS, of_kind, offer, one, pods, selects

SERVICES = ("ingest", "grader", "critic", "monitor", "reports")


@pytest.fixture(params=OVERLAYS)
async def resources(request):
    return await manifests.overlay(request.param)


@pytest.fixture
async def secrets(tmp_path):
    return await manifests.built(await manifests.credentials("kubernetes", tmp_path / "secrets"))


def selected(selector, resources):
    found = pods(resources).items()
    return {name for name, pod in found if selects(selector, pod["metadata"]["labels"])}


async def test_every_overlay_passes_a_server_side_dry_run(tmp_path, secrets):
    small = await manifests.overlay("small")
    async with manifests.api_server(tmp_path) as server:
        assert (await offer(server, one(small, "Namespace"), dry_run=False)).is_success
        overlays = [await manifests.overlay(name) for name in OVERLAYS]
        offered = []
        for resources in (*overlays, await with_every_component(tmp_path), secrets):
            for resource in [own for own in resources if own not in offered]:
                offered.append(resource)
                if resource["kind"] != "Namespace" and not manifests.is_custom(resource):
                    answer = await offer(server, resource)
                    # A warning is how the server says that a pod breaks the `restricted` standard.
                    assert (answer.status_code, answer.headers.get("Warning")) == (201, None), (
                        answer.text
                    )

        misspelt, as_root = (
            copy.deepcopy(one(small, "Deployment", "evenhand-grader")) for _ in "ab"
        )
        misspelt["spec"]["replica"] = 2
        assert "unknown field" in (await offer(server, misspelt)).text
        as_root["spec"]["template"]["spec"]["securityContext"] = {}
        assert "runAsNonRoot" in (await offer(server, as_root)).headers["Warning"]


def test_every_container_is_read_only_and_limited_and_every_server_probed(resources):
    assert {f"evenhand-{service}" for service in SERVICES} < set(pods(resources))
    for pod in pods(resources).values():
        (container,) = pod["spec"]["containers"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert set(container["resources"]["limits"]) == {"cpu", "memory"}
        if "ports" in container:
            assert {"startupProbe", "livenessProbe", "readinessProbe"} < set(container)


def test_each_service_gets_its_own_secret_and_graders_get_no_token(resources, secrets):
    made = {secret["metadata"]["name"] for secret in secrets}
    given = {
        name.removeprefix("evenhand-"): {
            source["secretRef"]["name"]
            for source in pod["spec"]["containers"][0]["envFrom"]
            if "secretRef" in source
        }
        for name, pod in pods(resources).items()
    }
    assert set().union(*given.values()) <= made
    for service in SERVICES:
        other = "model" if service in ("grader", "critic") else "tokens"
        closed = "authorization" in one(resources, "ServiceMonitor")["spec"]["endpoints"][0]
        assert given[service] == {
            f"evenhand-{own}" for own in (service, other, *["metrics"] * closed)
        }


def test_every_selector_finds_what_it_is_named_for(resources):
    for found in of_kind(resources, "Service"):
        selector = {"matchLabels": found["spec"]["selector"]}
        assert selected(selector, resources) == {found["metadata"]["name"]}
    for found in of_kind(resources, "PodDisruptionBudget"):
        assert selected(found["spec"]["selector"], resources) == {found["metadata"]["name"]}
    for found in of_kind(resources, "NetworkPolicy"):
        assert selected(found["spec"]["podSelector"], resources)
    closed = one(resources, "NetworkPolicy", "evenhand-only-dns")["spec"]
    assert selected(closed["podSelector"], resources) == set(pods(resources))


def test_full_streams_fit_in_the_volume(resources):
    settings = next(
        found["data"]
        for found in of_kind(resources, "ConfigMap")
        if "EVENHAND_HOST" in found["data"]
    )
    cluster = one(resources, "StatefulSet")["spec"]
    (container,) = cluster["template"]["spec"]["containers"]
    store = next(v["value"] for v in container["env"] if v["name"] == "NATS_MAX_FILE_STORE")
    volume = cluster["volumeClaimTemplates"][0]["spec"]["resources"]["requests"]["storage"]
    streams = len(STREAMS) * int(settings["EVENHAND_STREAM_MAX_BYTES"]) / 2**30
    assert streams < int(store.removesuffix("GB")) < int(volume.removesuffix("Gi"))
    assert cluster["replicas"] == int(settings["EVENHAND_STREAM_REPLICAS"]) == 3


def test_the_service_monitor_scrapes_each_service(resources):
    spec = one(resources, "ServiceMonitor")["spec"]
    scraped = {
        service["metadata"]["name"]: [port["name"] for port in service["spec"]["ports"]]
        for service in of_kind(resources, "Service")
        if selects(spec["selector"], service["metadata"]["labels"])
    }
    assert scraped == {f"evenhand-{name}": [spec["endpoints"][0]["port"]] for name in SERVICES}


async def test_production_gives_prometheus_the_metrics_token(secrets):
    (endpoint,) = one(await manifests.overlay("production"), "ServiceMonitor")["spec"]["endpoints"]
    credentials = endpoint["authorization"]["credentials"]
    (setting,) = MetricsAccess.model_fields
    assert credentials["key"] == f"EVENHAND_{setting.upper()}"
    assert set(one(secrets, "Secret", credentials["name"])["data"]) == {credentials["key"]}


def test_the_image_has_the_projects_version(resources):
    version = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())["project"]["version"]
    images = {pod["spec"]["containers"][0]["image"] for pod in pods(resources).values()}
    assert {image for image in images if "nats" not in image} == {f"evenhand:{version}"}
    for page in ("compose/compose.yaml", "../docs/deployment.md"):
        assert set(re.findall(r"evenhand:(\d\S*)", (DEPLOY / page).read_text())) == {version}


async def with_every_component(folder):
    """The production overlay, and the components that it leaves out."""
    production = DEPLOY / "k8s/overlays/production"
    used = {Path(own).name for own in read_yaml(production / "kustomization.yaml")["components"]}
    unused = [own for own in (DEPLOY / "k8s/components").iterdir() if own.name not in used]
    assert all(
        f"`{own.name}`" in (DEPLOY.parent / "docs/deployment.md").read_text() for own in unused
    )
    paths = {"resources": [production], "components": unused}
    listed = {kind: [os.path.relpath(path, folder) for path in own] for kind, own in paths.items()}
    (folder / "kustomization.yaml").write_text(json.dumps(listed))
    return await manifests.built(folder)


async def test_the_optional_components_reach_the_services_that_need_them(tmp_path, monkeypatch):
    resources = await with_every_component(tmp_path)
    specs = {name: pods(resources)[f"evenhand-{name}"]["spec"] for name in SERVICES}
    containers = {name: spec["containers"][0] for name, spec in specs.items()}

    def holders(secret):
        source = {"secretRef": {"name": secret}}
        return {name for name, own in containers.items() if source in own["envFrom"]}

    assert holders("evenhand-outside-graders") == {"grader"}
    assert holders("evenhand-model") == {"grader", "critic", "ingest"}
    policy = one(resources, "NetworkPolicy", "evenhand-model")["spec"]
    assert "evenhand-ingest" in selected(policy["podSelector"], resources)
    declared = one(resources, "ConfigMap", "evenhand-graders")
    for name in ("grader", "monitor"):
        volumes = {own["name"]: own for own in specs[name]["volumes"]}
        assert volumes["graders"]["configMap"]["name"] == declared["metadata"]["name"]
        mounts = {own["name"]: own["mountPath"] for own in containers[name]["volumeMounts"]}
        assert mounts.keys() == volumes.keys()
        file = {"name": "EVENHAND_GRADERS_FILE", "value": f"{mounts['graders']}/graders.yaml"}
        assert file in containers[name]["env"]
    (tmp_path / "graders.yaml").write_text(declared["data"]["graders.yaml"])
    monkeypatch.setenv("EVENHAND_GRADERS_FILE", str(tmp_path / "graders.yaml"))
    assert list(declared_graders()) == ["theirs"]  # as in the monitor, which has no key


async def test_the_prometheus_rule_holds_the_rules_and_promtool_accepts_it(resources, tmp_path):
    spec = one(resources, "PrometheusRule")["spec"]
    assert [rule["expr"] for rule in spec["groups"][0]["rules"]] == [r["expr"] for r in rules()]
    (tmp_path / "rules.json").write_text(json.dumps(spec))
    await run(await tool("promtool"), "check", "rules", tmp_path / "rules.json")


@pytest.mark.parametrize("given", [(), ("SLACK_URL", "HEARTBEAT_URL"), ALERTING])
async def test_only_receivers_with_a_secret_send(given, tmp_path):
    deploy = shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns("secrets"))
    variables = dict.fromkeys(given, "made-up") | {"EVENHAND_DATABASE_URL": manifests.DATABASE_URL}
    script = sys.executable, "-I", deploy / "credentials.py"
    for target in ("kubernetes", "compose"):
        await run(*script, target, "--model", "simulator", env=variables)
    resources = await manifests.built(deploy / "k8s/overlays/production")
    secrets = await manifests.built(deploy / "k8s/secrets")

    spec = one(resources, "AlertmanagerConfig")["spec"]
    keys = re.findall(r'"key": "([\w-]+)", "name": "evenhand-alerting"', json.dumps(spec))
    assert set(keys) == set(one(secrets, "Secret", "evenhand-alerting").get("data", ()))
    files = "compose/receivers.sh", "prometheus/alertmanager.yaml", "compose/secrets/alerting"
    in_compose = yaml.safe_load(await run("sh", *(deploy / name for name in files)))
    for config in (spec, in_compose):
        used = {route["receiver"] for route in config["route"]["routes"]}
        assert used == {receiver["name"] for receiver in config["receivers"]}
        sending = [receiver["name"] for receiver in config["receivers"] if len(receiver) > 1]
        assert sending == [name.partition("_")[0].lower() for name in given]
        assert ".invalid" not in json.dumps(config)


def test_the_console_and_no_grader_may_reach_the_routes_and_the_brokers_monitor(resources):
    for target, port in (("monitor", 8000), ("ingest", 8000), ("nats", 8222)):
        assert manifests.may_connect(resources, "evenhand-console", f"evenhand-{target}", port)
        assert not manifests.may_connect(resources, "evenhand-grader", f"evenhand-{target}", port)


def test_all_pods_together_fit_in_the_connections_that_postgresql_allows(resources):
    scaled = {
        own["spec"]["scaleTargetRef"]["name"]: own["spec"]["maxReplicaCount"]
        for own in of_kind(resources, "ScaledObject")
    }
    processes = 0
    for own in of_kind(resources, "Deployment"):
        replicas = scaled.get(own["metadata"]["name"]) or own["spec"].get("replicas", 1)
        surge = own["spec"].get("strategy", {}).get("rollingUpdate", {}).get("maxSurge")
        assert replicas == 1 or surge == 0
        processes += replicas
    with closing(Store(manifests.DATABASE_URL)) as store:
        each = store.engine.pool.size()
    monitors_lock, allowed, kept_for_superusers = 1, 100, 3
    assert processes * each + monitors_lock <= allowed - kept_for_superusers


async def test_keda_scales_the_grader_on_consumers_that_exist():
    production = await manifests.overlay("production")
    spec = one(production, "ScaledObject")["spec"]
    assert "replicas" not in one(production, "Deployment", spec["scaleTargetRef"]["name"])["spec"]
    broker = one(production, "Service", "evenhand-nats")
    (port,) = [port["port"] for port in broker["spec"]["ports"] if port["name"] == "monitor"]
    graders = {(queue.stream.name, queue.name) for queue in QUEUES if queue.service == "grader"}
    for trigger in (trigger["metadata"] for trigger in spec["triggers"]):
        assert (trigger["stream"], trigger["consumer"]) in graders
        assert trigger["natsServerMonitoringEndpoint"] == f"evenhand-nats.evenhand.svc:{port}"
        assert f"{trigger['account']} {{" in (DEPLOY / "k8s/base/nats/users.conf").read_text()


async def test_compose_accepts_its_file_and_all_that_it_mounts_exists(tmp_path):
    folder = tmp_path / "deploy/compose"
    await manifests.credentials("compose", folder / "secrets")
    for path in (*DEPLOY.iterdir(), *(DEPLOY / "compose").iterdir()):
        if not (link := tmp_path / "deploy" / path.relative_to(DEPLOY)).exists():
            link.symlink_to(path)
    (folder / "compose.yaml").unlink()
    (folder / "compose.yaml").write_text(json.dumps(read_yaml("compose/compose.yaml")))
    compose = await manifests.program("docker-compose")
    said = await run(compose, "--profile", "console", "config", "--format", "json", cwd=folder)

    services = json.loads(said)["services"]
    for service in services.values():
        for volume in service.get("volumes", ()):
            assert volume["type"] == "volume" or (folder / volume["source"]).exists(), volume
        assert {port["host_ip"] for port in service.get("ports", ())} <= {"127.0.0.1"}
    for name in SERVICES:
        assert services[name]["environment"]["EVENHAND_NATS_URL"].startswith(f"nats://{name}:")
    console = services["console"]["environment"]
    assert console["EVENHAND_TOKEN"] == services["monitor"]["environment"]["EVENHAND_TOKEN"]
    assert (console["EVENHAND_URL"], console["EVENHAND_INGEST_URL"]) == (
        "http://monitor:8000",
        "http://ingest:8000",
    )
    assert 'http: "0.0.0.0:8222"' in (folder / "nats.conf").read_text()
    roles = json.loads(services["migrate"]["environment"]["EVENHAND_ROLE_PASSWORDS"])
    assert roles["grader"] in services["grader"]["environment"]["EVENHAND_DATABASE_URL"]
    await run(
        await tool("promtool"), "check", "config", "--syntax-only", folder / "prometheus.yaml"
    )
