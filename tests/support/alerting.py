"""Real Prometheus and Alertmanager on loopback, running the shipped rules and routes."""

import asyncio
import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
import pytest
import yaml
from fastapi import FastAPI, Request, Response

from evenhand.local import web
from evenhand.local.children import child, free_port
from evenhand.local.programs import Program, obtain
from evenhand.settings import Settings

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"

# Each tool comes in the package of its server, which has the same name.
_PACKAGES = {"promtool": "prometheus", "amtool": "prometheus-alertmanager"}


async def tool(name):
    return await obtain(Program(name, None, _PACKAGES[name], {}), Settings().cache)


async def server_beside(name):
    """The server that comes with a tool. Upstream's Alertmanager has a shorter name."""
    folder = (await tool(name)).parent
    names = (_PACKAGES[name], _PACKAGES[name].removeprefix("prometheus-"))
    return next(path for path in (folder / found for found in names) if path.exists())


async def run(*command, **options):
    """What the command printed. It must succeed."""
    done = await asyncio.to_thread(
        subprocess.run, command, capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def read_yaml(path):
    return yaml.safe_load((DEPLOY / path).read_text(encoding="utf-8"))


def rules():
    return [
        rule for group in read_yaml("prometheus/rules.yaml")["groups"] for rule in group["rules"]
    ]


@asynccontextmanager
async def serving(command, port, log, ready="/-/ready", **client_options):
    """Runs a server, and gives a client for it."""
    client_options = {"base_url": f"http://127.0.0.1:{port}", **client_options}
    async with httpx.AsyncClient(timeout=60, trust_env=False, **client_options) as client:

        async def is_ready():
            with suppress(httpx.TransportError):
                return (await client.get(ready)).is_success
            return False

        async with child(command, log, is_ready):
            yield client


class Receivers:
    """Stands in for PagerDuty, Slack and both webhooks, and keeps what each was sent."""

    def __init__(self):
        self.got = defaultdict(list)
        self.app = FastAPI()

        @self.app.post("/{receiver}")
        async def receive(receiver: str, request: Request):
            self.got[receiver].append(await request.json())
            return Response("ok")

    def alerts(self, **labels):
        """The firing alerts with these labels that reached the webhook."""
        return [
            alert
            for message in self.got["webhook"]
            for alert in message["alerts"]
            if alert["status"] == "firing" and labels.items() <= alert["labels"].items()
        ]


def _redirected(config, url, folder):
    """The shipped configuration, with every receiver at `url` and shorter waits."""
    (folder / "pagerduty-key").write_text("made-up")
    (folder / "slack-url").write_text(f"{url}/slack")
    config["global"] = {"pagerduty_url": f"{url}/pagerduty"}
    for route in (config["route"], *config["route"]["routes"]):
        route |= {"group_wait": "1s", "group_interval": "1s"}
    for receiver in config["receivers"]:
        if receiver.keys() == {"name"}:
            receiver["webhook_configs"] = [{"url": f"{url}/{receiver['name']}"}]
    text = json.dumps(config).replace("/etc/alertmanager/secrets", str(folder))
    assert set(re.findall(r"https?://[^/\"]+", text)) == {url}
    kinds = {key for receiver in config["receivers"] for key in receiver}
    assert kinds == {"name", "pagerduty_configs", "slack_configs", "webhook_configs"}
    return text


def _place_templates(program):
    """Debian's Alertmanager reads its stock templates from one fixed folder, wherever it is."""
    wanted = Path("/usr/share/prometheus/alertmanager")
    unpacked = program.parents[1] / "share/prometheus/alertmanager"
    if (wanted / "default.tmpl").exists() or not unpacked.exists():
        return
    try:
        wanted.mkdir(parents=True, exist_ok=True)
        for name in ("email.tmpl", "default.tmpl"):
            if not (wanted / name).exists():
                shutil.copy(unpacked / name, wanted)
    except PermissionError:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"Alertmanager needs {wanted}: sudo apt-get install prometheus-alertmanager")


@asynccontextmanager
async def alertmanager(folder):
    """Gives a client, whose `receivers` holds what was delivered."""
    receivers, port, program = Receivers(), free_port(), await server_beside("amtool")
    _place_templates(program)
    async with web.serving(receivers.app, web.listen("127.0.0.1", 0)) as url:
        config = folder / "alertmanager.json"
        config.write_text(_redirected(read_yaml("prometheus/alertmanager.yaml"), url, folder))
        command = [
            program,
            f"--config.file={config}",
            f"--storage.path={folder / 'alertmanager'}",
            f"--web.listen-address=127.0.0.1:{port}",
            "--cluster.listen-address=",
        ]
        async with serving(command, port, folder / "alertmanager.log") as client:
            client.receivers = receivers
            yield client


@asynccontextmanager
async def prometheus(folder, target, alertmanager_url):
    """Scrapes `target`. The rules are as shipped, but findings wait seconds and not minutes."""
    quick = {"2m": {"for": "2s"}, "10m": {"for": "10s"}}
    hurried = [rule | quick.get(rule.get("for"), {}) for rule in rules()]
    (folder / "rules.json").write_text(json.dumps({"groups": [{"name": "all", "rules": hurried}]}))

    def at(url):
        return {"static_configs": [{"targets": [httpx.URL(url).netloc.decode()]}]}

    config = {
        "global": {"scrape_interval": "3s", "evaluation_interval": "2s"},
        "rule_files": ["rules.json"],
        "alerting": {"alertmanagers": [at(alertmanager_url)]},
        "scrape_configs": [{"job_name": "evenhand-monitor", **at(target)}],
    }
    (folder / "prometheus.json").write_text(json.dumps(config))
    port = free_port()
    command = [
        await server_beside("promtool"),
        f"--config.file={folder / 'prometheus.json'}",
        f"--storage.tsdb.path={folder / 'prometheus'}",
        f"--web.listen-address=127.0.0.1:{port}",
        "--rules.alert.resend-delay=5s",
    ]
    async with serving(command, port, folder / "prometheus.log") as client:
        yield client


async def query(client, expression):
    answer = (await client.post("/api/v1/query", data={"query": expression})).json()
    assert answer["status"] == "success", (expression, answer)
    return answer["data"]["result"]
