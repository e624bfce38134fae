"""A disk that is really full, and memory that the kernel really caps."""

import gzip
import os
import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.events import session
from tests.support.stack import Client, eventually

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and mounts")

MIB = 2**20


@pytest.fixture
def small_disk(tmp_path):
    """A folder, and a command under which a program finds a disk of 32 MiB there."""
    (folder := tmp_path / "disk").mkdir()
    script = 'mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"'
    command = ("unshare", "--map-root-user", "--mount", "sh", "-c", script, str(folder))
    if subprocess.run([*command, "true"], capture_output=True, check=False).returncode:
        pytest.skip("This user may not mount a disk of their own.")
    return folder, command


def fill(path):
    with suppress(OSError), path.open("ab", buffering=0) as file:
        while True:
            file.write(os.urandom(4096))


@pytest.mark.parametrize("store", ["disk/data/store.db", "elsewhere.db"])
async def test_a_full_disk_loses_nothing_and_work_goes_on_once_there_is_room(
    spawn, small_disk, scripted, tmp_path, store
):
    folder, under = small_disk
    settings = {"model": scripted.name, "api_base": scripted.url, "probe_budget": 0}
    settings |= {"database_url": f"sqlite:///{tmp_path / store}"}
    settings |= {"ack_wait": 3, "retry_delay": 0.2, "reconcile_seconds": 1}
    up = await spawn("up", "--data", folder / "data", under=under, **settings).ready()
    ballast = Path(f"/proc/{up.pid}/root{folder}/ballast")
    events = [session(f"s{n}", f"u{n}") for n in range(30)]
    async with Client(up.url) as client:
        await client.post_events(*events[:10])
        fill(ballast)  # with those ten in hand
        await eventually(lambda: "is full" in up.log.read_text())

        async def refusal():
            fill(ballast)
            events.append(session(f"s{len(events)}"))
            response = await client.post("/v1/events", json=events[10:])
            return response.status_code != 202 and response

        refused = await eventually(refusal)
        assert (refused.status_code, "Retry-After" in refused.headers) == (503, True)
        assert (await client.get("/readyz")).status_code == 503, refused.text
        ballast.unlink()

        async def taken():
            assert up.poll() is None, up.log.read_text()
            return (await client.post("/v1/events", json=events[10:])).status_code == 202

        await eventually(taken)
        await up.ready()
        for event in events:
            assert (await client.result(event["session_id"]))["status"] == "graded"
        await client.metric_reaches("evenhand_events", len(events), state="finished")
        await client.metric_reaches("evenhand_sessions_total", len(events))


async def endless(megabytes):
    for _ in range(megabytes):
        yield b" " * MIB


async def test_bodies_past_the_default_limits_are_refused_under_a_memory_cap(
    spawn, nats_url, tmp_path
):
    store = f"sqlite:///{tmp_path}/store.db"
    ingest = await spawn("serve", "ingest", nats_url=nats_url, database_url=store).ready()
    async with Client(ingest.url) as client:
        await client.post_events(session("before"))
        cap = psutil.Process(ingest.pid).memory_info().data + 256 * MIB
        resource.prlimit(ingest.pid, resource.RLIMIT_DATA, (cap, cap))
        bomb = gzip.compress(b" " * 50 * MIB) * 20
        for request, status in [
            ({"content": bomb, "headers": {"Content-Encoding": "gzip"}}, 413),
            ({"content": endless(400)}, 413),
            ({"content": b"[" + b"{}," * 10**7 + b"{}]"}, 413),
            ({"content": b"{}\n" * 10**7}, 413),
            ({"content": b"[" * 10**6}, 422),
            ({"json": session(messages=None, transcript="Student: 1\n" * 10**6)}, 422),
        ]:
            response = await client.post("/v1/events", **request)
            assert response.status_code == status, response.text
        long = session("three hours", messages=session()["messages"] * 125)
        assert (await client.post_events(long))["accepted"] == 1
