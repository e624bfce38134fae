import asyncio
import json

import psutil

from tests.support.events import session, write_lines
from tests.support.stack import Client, evenhand, eventually


async def test_killing_the_grader_mid_call_loses_nothing(spawn, nats_url, postgres, scripted):
    shared = {"nats_url": nats_url, "database_url": postgres.new_database(), "ack_wait": 3}
    shared |= {"model": scripted.name, "api_base": scripted.url, "probe_budget": 0}
    names = ("ingest", "grader", "critic", "monitor")
    started = [spawn("serve", name, **shared) for name in names]
    ingest, grader, _, monitor = [await process.ready() for process in started]
    released = asyncio.Event()

    async def hang(_):
        await released.wait()

    scripted.script = hang
    async with Client(ingest.url) as client, Client(monitor.url) as watcher:
        assert (await client.post_events(session()))["accepted"] == 1
        await scripted.called.wait()
        grader.kill_group()
        released.set()
        assert (await client.post_events(session()))["duplicates"] == 1
        assert (await client.get("/v1/sessions/s1")).json()["status"] == "pending"
        spawn("serve", "grader", **shared)
        assert (await client.result("s1"))["status"] == "graded"
        await watcher.metric_reaches("evenhand_sessions_total", 1, status="graded")
        assert await watcher.metric("evenhand_sessions_total") == 1


async def test_up_survives_a_sigkill_and_stops_its_broker_on_exit(spawn, tmp_path):
    data = tmp_path / "data"
    arguments = ("up", "--data", data, "--model", "simulator")
    first = await spawn(*arguments, token="").ready()
    file = write_lines(tmp_path / "events.jsonl", [session()])
    sent = await evenhand("send", file, "--wait", "--data", data, token="")
    assert (sent.returncode, "s1  graded" in sent.stdout) == (0, True), sent.stderr

    second = spawn(*arguments)
    assert await second.exit_code() == 2
    assert "Another `evenhand up`" in second.log.read_text()

    first.kill()  # the parent alone
    first.wait()
    again = await spawn(*arguments, port=first.port).ready()
    async with Client(again.url) as client:
        assert (await client.result("s1"))["status"] == "graded"
        assert (await client.post_events(session()))["duplicates"] == 1
    children = psutil.Process(again.pid).children(recursive=True)
    assert "nats-server" in [child.name() for child in children]
    again.terminate()
    assert await again.exit_code() == 0
    await eventually(lambda: not any(child.is_running() for child in children))


async def test_grade_goes_through_llama_cpp(tmp_path):
    problem = {"text": "Add 19 and 12.", "answer": "31", "turn": 15}  # this model can solve none
    file = write_lines(tmp_path / "events.jsonl", [session(problems=[problem])])
    model = "local:HuggingFaceTB/SmolLM2-135M-Instruct"
    graded = await evenhand("grade", file, "--model", model, "--json", steps_judged=1)
    assert graded.returncode == 0, graded.stderr
    result = json.loads(graded.stdout)
    assert (result["provenance"]["model"], result["simulated"]) == (model, False)
    assert result["usage"]["prompt_tokens"] > 0
    assert result["status"] in ("graded", "held")
