"""Running Evenhand in a test: inside the test's process, or as real processes."""

import asyncio
import inspect
import os
import signal
import subprocess
import sys
import time
from contextlib import AsyncExitStack, suppress

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from evenhand.local import web
from evenhand.local.children import free_port
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand_cli import serving

TOKEN = "test-token"
COMMAND = [sys.executable, "-m", "evenhand_cli"]
PATIENCE = 180


async def eventually(check, seconds=PATIENCE):
    """What `check` gives, once that is true. The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while True:
        found = check()
        if found := (await found if inspect.isawaitable(found) else found):
            return found
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.1)


class Client(httpx.AsyncClient):
    def __init__(self, url, token=TOKEN):
        headers = {"Authorization": f"Bearer {token}"}
        # Importing litellm can block a test's loop until the server drops a kept connection.
        limits = httpx.Limits(max_keepalive_connections=0)
        super().__init__(base_url=url, headers=headers, timeout=60, limits=limits, trust_env=False)

    async def post_events(self, *events):
        response = await self.post("/v1/events", json=list(events))
        assert response.status_code == 202, response.text
        return response.json()

    async def result(self, session_id):
        """The session's result, once it is no longer pending."""

        async def settled():
            found = (await self.get(f"/v1/sessions/{session_id}")).json()
            return found.get("status") not in (None, "pending") and found

        return await eventually(settled)

    async def metric(self, name, **labels):
        """The sum of the samples that have these labels, or None if there are none."""
        values = [
            sample.value
            for family in text_string_to_metric_families((await self.get("/metrics")).text)
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        ]
        return sum(values) if values else None

    async def metric_reaches(self, name, value, **labels):
        async def reached():
            return await self.metric(name, **labels) == value

        await eventually(reached)


@pytest.fixture
async def start(nats_url, scripted, tmp_path):
    """A function that runs the named services, by default all, in the test's process.

    It gives a `Client`, whose `running` holds their context.
    """
    async with AsyncExitStack() as stack:

        async def start_services(*names, **overrides):
            defaults = {
                "nats_url": nats_url,
                "database_url": f"sqlite:///{tmp_path}/store.db",
                "model": scripted.name,
                "api_base": scripted.url,
                "retry_delay": 0.05,
                "drain_seconds": 2,
            }
            running = await stack.enter_async_context(
                runtime.running(
                    "test",
                    serving.builders(names or serving.PARTS),
                    Settings(**defaults | overrides),
                    Tokens(token=TOKEN),
                    web.listen("127.0.0.1", 0),
                )
            )
            client = await stack.enter_async_context(Client(running.url))
            client.running = running
            return client

        yield start_services


def environment(**settings):
    named = {f"EVENHAND_{name.upper()}": str(value) for name, value in settings.items()}
    return {**os.environ, "EVENHAND_TOKEN": TOKEN, **named}


async def evenhand(*arguments, **settings):
    """Run the command to its end."""
    return await asyncio.to_thread(
        subprocess.run,
        [*COMMAND, *map(str, arguments)],
        env=environment(**settings),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )


class Process(subprocess.Popen):
    """A command that serves HTTP, in a process group of its own. `under` is a command to run it."""

    def __init__(self, log, *arguments, port=None, under=(), **settings):
        self.port, self.log = port or free_port(), log
        self.url = f"http://127.0.0.1:{self.port}"
        with log.open("ab") as output:
            super().__init__(
                [*under, *COMMAND, *map(str, arguments), "--port", str(self.port)],
                env=environment(**settings),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    async def ready(self, path="/readyz"):
        async with Client(self.url) as client:

            async def answers():
                assert self.poll() is None, self.log.read_text()
                with suppress(httpx.TransportError):
                    return (await client.get(path)).is_success

            await eventually(answers)
        return self

    async def exit_code(self):
        return await asyncio.to_thread(self.wait, PATIENCE)

    def kill_group(self):
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()


@pytest.fixture
def spawn(tmp_path):
    """`spawn("serve", "grader", **settings)` starts a `Process` that ends with the test."""
    started = []

    def spawn_process(*arguments, **settings):
        started.append(Process(tmp_path / f"process-{len(started)}.log", *arguments, **settings))
        return started[-1]

    yield spawn_process
    for process in started:
        process.kill_group()
