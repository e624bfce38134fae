import asyncio
import json
from collections import defaultdict

from fastapi import FastAPI, Request, Response
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from evenhand.local import nats, web
from evenhand.settings import Settings
from tests.support.events import session
from tests.support.scripted_model import failure
from tests.support.servers import postgres_server
from tests.support.stack import Client, eventually

WORDS = "my pet axolotl"


def chatty_session():
    event = session("secret-session", "secret-student")
    event["messages"][1]["text"] += f" and {WORDS}"
    return event


async def test_sigterm_finishes_work_and_logs_carry_the_request_id_and_no_text(
    start, spawn, nats_url, scripted, tmp_path, monkeypatch
):
    monkeypatch.setenv("EVENHAND_STRATEGY", "holistic")
    client = await start("ingest", "critic")
    shared = {"nats_url": nats_url, "database_url": f"sqlite:///{tmp_path}/store.db"}
    shared |= {"model": scripted.name, "api_base": scripted.url, "model_patience": 0}
    grader = spawn(
        "serve", "grader", **shared, log_level="DEBUG", retry_delay=0.05, drain_seconds=170
    )
    await grader.ready()
    released, held = asyncio.Event(), asyncio.Event()

    async def fail_and_then_hang(body):
        if "request-7" not in grader.log.read_text():
            return failure(500, f"could not read {json.dumps(body)}")
        held.set()
        await released.wait()
        return None

    scripted.script = fail_and_then_hang
    sent = await client.post(
        "/v1/events", json=chatty_session(), headers={"X-Request-Id": "request-7"}
    )
    assert sent.headers["X-Request-Id"] == "request-7"
    await eventually(held.is_set)
    grader.terminate()
    async with Client(grader.url) as probe:

        async def stopped_listening():
            (answer,) = await asyncio.gather(probe.get("/healthz"), return_exceptions=True)
            return isinstance(answer, Exception)

        await eventually(stopped_listening)
    released.set()

    assert await grader.exit_code() == 0
    assert (await client.result("secret-session"))["status"] == "graded"
    entries = [json.loads(line) for line in grader.log.read_text().splitlines()]
    assert "request-7" in {entry.get("correlation_id") for entry in entries}
    assert WORDS in json.dumps(scripted.requests)
    assert WORDS not in grader.log.read_text()


async def test_one_trace_follows_a_session_and_names_no_student(start, monkeypatch):
    collector, bodies = FastAPI(), []

    @collector.post("/v1/traces")
    async def collect(request: Request):
        bodies.append(await request.body())
        return Response()

    def names_by_trace():
        names = defaultdict(set)
        for body in bodies:
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                for span in (span for scope in resource.scope_spans for span in scope.spans):
                    names[span.trace_id].add(span.name)
        return names.values()

    async with web.serving(collector, web.listen("127.0.0.1", 0)) as url:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", url)
        monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "100")
        client = await start("ingest", "grader", "critic")
        await client.post_events(chatty_session())
        await client.result("secret-session")
        path = {"POST /v1/events", "process grader-live", "process critic-live", "chat scripted"}
        await eventually(lambda: any(path <= names for names in names_by_trace()))
        await client.get("/v1/last")
        await eventually(lambda: {"HTTP"} in list(names_by_trace()))

    assert any(
        "GET /v1/sessions/{session_id" in name for names in names_by_trace() for name in names
    )
    for name in ("gen_ai.operation.name", "gen_ai.request.model", "gen_ai.usage.input_tokens"):
        assert name.encode() in b"".join(bodies)
    assert not any(text in b"".join(bodies) for text in (b"secret-", WORDS.encode()))


async def test_readiness_follows_the_store_and_the_broker_and_health_does_not(start, tmp_path):
    async def readiness_becomes(code):
        async def reached():
            return (await client.get("/readyz")).status_code == code

        await eventually(reached)
        assert (await client.get("/healthz")).status_code == 200

    with postgres_server() as store:
        async with nats.server(tmp_path / "own", Settings().cache) as broker:
            client = await start("critic", nats_url=broker, database_url=store.new_database())
            await readiness_becomes(200)
            store.stop()
            await readiness_becomes(503)
            store.start()
            await readiness_becomes(200)
        await readiness_becomes(503)
