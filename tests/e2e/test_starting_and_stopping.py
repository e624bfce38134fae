import asyncio
import os
import signal

from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.local import nats
from evenhand.local.children import free_port
from evenhand.settings import Settings
from tests.support.events import session
from tests.support.stack import Client, eventually


async def test_a_service_that_starts_first_waits_for_nats_and_postgresql(spawn, postgres, tmp_path):
    port = free_port()
    places = {"nats_url": f"nats://127.0.0.1:{port}", "database_url": postgres.new_database()}
    postgres.stop()
    ingest = spawn("serve", "ingest", startup_wait=300, **places)
    await eventually(lambda: "NATS:" in ingest.log.read_text())
    async with nats.server(tmp_path / "broker", Settings().cache, port=port):
        try:
            await eventually(lambda: "Waiting to start" in ingest.log.read_text())
        finally:
            postgres.start()
        await ingest.ready()


async def test_ctrl_c_to_the_whole_group_lets_work_in_hand_finish(spawn, scripted, tmp_path):
    released, data = asyncio.Event(), tmp_path / "data"

    async def hang(_):
        await released.wait()

    scripted.script = hang
    settings = {"strategy": "holistic", "probe_budget": 0, "drain_seconds": 120}
    model = ("--model", scripted.name, "--api-base", scripted.url)
    up = await spawn("up", "--data", data, *model, **settings).ready()
    async with Client(up.url) as client:
        await client.post_events(session())
    await scripted.called.wait()
    os.killpg(up.pid, signal.SIGINT)
    await eventually(lambda: (data / "nats/server.log").read_text().count("Server is ready") > 1)
    released.set()
    assert await up.exit_code() == 0
    assert "Traceback" not in up.log.read_text()
    async with (
        nats.server(data / "nats", Settings().cache) as url,
        Bus(Settings(nats_url=url), "test") as bus,
    ):
        streams = [
            await bus.jetstream.stream_info(s.name) for s in (topology.GRADING, topology.DRAFTS)
        ]
    assert [info.state.messages for info in streams] == [0, 1]
