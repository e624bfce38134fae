"""The Kubernetes overlays as kustomize builds them, and a real API server to offer them to."""

import os
import sys
from contextlib import asynccontextmanager
from functools import cache
from ssl import create_default_context

import yaml

from evenhand.local.children import free_port
from evenhand.local.programs import Program, obtain
from evenhand.settings import Settings
from tests.support.alerting import DEPLOY, run, serving

OVERLAYS = sorted(path.name for path in (DEPLOY / "k8s/overlays").iterdir())
DATABASE_URL = "postgresql://owner:secret@db/evenhand"
_PLURALS = {"NetworkPolicy": "networkpolicies"}


async def program(name, package=None):
    return await obtain(Program(name, package or name, None, {}), Settings().cache)


@cache
def _parsed(text):
    return list(yaml.load_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


async def built(folder):
    return _parsed(await run(await program("kustomize"), "build", folder))


async def overlay(name):
    return await built(DEPLOY / "k8s/overlays" / name)


def of_kind(resources, *kinds):
    return [resource for resource in resources if resource["kind"] in kinds]


def one(resources, kind, name=""):
    (found,) = [r for r in of_kind(resources, kind) if r["metadata"]["name"].startswith(name)]
    return found


def pods(resources):
    """Each workload's pod template, by the workload's name."""
    workloads = of_kind(resources, "Deployment", "StatefulSet", "Job")
    return {workload["metadata"]["name"]: workload["spec"]["template"] for workload in workloads}


def is_custom(resource):
    groups = "monitoring.coreos.com", "keda.sh", "gateway.networking.k8s.io"
    return resource["apiVersion"].partition("/")[0] in groups


async def credentials(target, folder, database_url=DATABASE_URL, **variables):
    """Runs the operator's script; gives the folder that it wrote."""
    script = [sys.executable, "-I", DEPLOY / "credentials.py", target, "--model", "simulator"]
    environment = {"PATH": os.environ["PATH"], "EVENHAND_DATABASE_URL": database_url}
    await run(*script, "--folder", folder, env=environment | variables)
    return folder


def selects(selector, labels):
    among = selector.get("matchExpressions", ())
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(term["key"]) in term["values"] for term in among
    )


def may_connect(resources, source, target, port):
    """Whether the NetworkPolicies let one workload's pods reach another's."""
    labels = {name: pod["metadata"]["labels"] for name, pod in pods(resources).items()}

    def admits(rule, side, peer):
        peers = [own.get("podSelector") for own in rule.get(side, [{"podSelector": {}}])]
        ports = [own["port"] for own in rule.get("ports", [{"port": port}])]
        return port in ports and any(own is not None and selects(own, peer) for own in peers)

    def allows(own, way, side, peer):
        return any(
            admits(rule, side, labels[peer])
            for policy in of_kind(resources, "NetworkPolicy")
            if selects(policy["spec"]["podSelector"], labels[own])
            for rule in policy["spec"].get(way, ())
        )

    return allows(source, "egress", "to", target) and allows(target, "ingress", "from", source)


@asynccontextmanager
async def api_server(folder):
    """A kube-apiserver and its etcd, on loopback. It has no nodes, so nothing can run on it."""
    store, peers, port = free_port(), free_port(), free_port()
    store_url, peer_url = f"http://127.0.0.1:{store}", f"http://127.0.0.1:{peers}"
    etcd = [
        await program("etcd"),
        f"--data-dir={folder / 'etcd'}",
        f"--listen-client-urls={store_url}",
        f"--advertise-client-urls={store_url}",
        f"--listen-peer-urls={peer_url}",
        f"--initial-advertise-peer-urls={peer_url}",
        f"--initial-cluster=default={peer_url}",
        "--unsafe-no-fsync",
    ]
    key, certificate, token = folder / "server.key", folder / "server.crt", os.urandom(16).hex()
    await run(
        *("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=test"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate),
    )
    (folder / "tokens.csv").write_text(f"{token},tester,1,system:masters\n")
    server = [
        await program("kube-apiserver", "kubernetes-server"),
        f"--etcd-servers={store_url}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        f"--secure-port={port}",
        f"--tls-cert-file={certificate}",
        f"--tls-private-key-file={key}",
        f"--token-auth-file={folder / 'tokens.csv'}",
        "--authorization-mode=RBAC",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
        "--service-account-issuer=test",
        "--service-cluster-ip-range=10.96.0.0/24",
        "--disable-admission-plugins=ServiceAccount",  # no controller is there to make one
    ]
    client_options = {
        "base_url": f"https://127.0.0.1:{port}",
        "headers": {"Authorization": f"Bearer {token}"},
        "verify": create_default_context(cafile=certificate),
    }
    async with (
        serving(etcd, store, folder / "etcd.log", "/health"),
        serving(server, port, folder / "api.log", "/readyz", **client_options) as client,
    ):
        yield client


async def offer(client, resource, *, dry_run=True):
    """The request that `kubectl create --dry-run=server --validate=strict` makes."""
    version, kind = resource["apiVersion"], resource["kind"]
    path = f"/apis/{version}" if "/" in version else f"/api/{version}"
    if kind != "Namespace":
        path += f"/namespaces/{resource['metadata']['namespace']}"
    options = {"fieldValidation": "Strict"} | ({"dryRun": "All"} if dry_run else {})
    plural = _PLURALS.get(kind, f"{kind.lower()}s")
    return await client.post(f"{path}/{plural}", params=options, json=resource)
