"""The shipped NATS cluster and database roles, with each real service under its own user."""

import asyncio
import json
import os
import re
import shlex
from contextlib import AsyncExitStack, asynccontextmanager, closing

import nats
import psycopg
import pytest
from pydantic import SecretStr

from evenhand.bus import topology
from evenhand.bus.connection import Bus
from evenhand.errors import SetupError
from evenhand.local import web
from evenhand.local.children import child, free_port
from evenhand.local.nats import NATS_SERVER, version
from evenhand.local.programs import obtain
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand.store import Store, migrate, roles
from evenhand.store.schema import metadata
from evenhand_cli import serving
from tests.support import manifests
from tests.support.alerting import DEPLOY, ROOT, run
from tests.support.events import described, scored, session, write_lines
from tests.support.reports import appeal
from tests.support.servers import postgres_server
from tests.support.stack import COMMAND, TOKEN, Client, evenhand, eventually

ABOUT_THE_GRADER = {"candidates", "rollouts", "incidents"}
PRIVATE = (topology.PEOPLE, topology.FEEDBACK, topology.INBOX, topology.DEAD)


def read_secrets(folder):
    return {
        file.stem: dict(line.split("=", 1) for line in file.read_text().splitlines())
        for file in folder.glob("*.env")
    }


@asynccontextmanager
async def cluster(folder, passwords):
    """Three nodes, configured as shipped but for their addresses; gives each one's client port."""
    program = await obtain(NATS_SERVER, Settings().cache)
    shipped = (DEPLOY / "k8s/base/nats/server.conf").read_text()
    assert "sync_interval: always" in shipped
    if version(program) < (2, 10):
        shipped = shipped.replace("sync_interval: always", "")
    (folder / "users.conf").write_text((DEPLOY / "k8s/base/nats/users.conf").read_text())
    nodes = [{port: free_port() for port in ("4222", "6222", "8222")} for _ in range(3)]
    variables = passwords | {"NATS_MAX_FILE_STORE": "1GB"}
    for number, node in enumerate(nodes):
        login = f"route:{passwords['NATS_ROUTE_PASSWORD']}"
        variables[f"NATS_ROUTE_{number}"] = f"nats://{login}@127.0.0.1:{node['6222']}"
    async with AsyncExitStack() as stack:
        for number, node in enumerate(nodes):
            config, log = folder / f"{number}.conf", folder / f"{number}.log"
            text = re.sub(r"0\.0\.0\.0:(\d+)", lambda at, n=node: f"127.0.0.1:{n[at[1]]}", shipped)
            config.write_text(text.replace('"/data"', f'"{folder}/{number}"'))
            named = variables | {"POD_NAME": f"evenhand-nats-{number}"}
            command = ["env", *(f"{k}={v}" for k, v in named.items()), program, "--config", config]

            async def is_ready(log=log):
                return "Server is ready" in log.read_text()

            await stack.enter_async_context(child(command, log, is_ready))
        yield [node["4222"] for node in nodes]


def violations(folder):
    lines = [line for log in folder.glob("?.log") for line in log.read_text().splitlines()]
    return [line for line in lines if "Violation" in line]


async def is_refused(url, user, attempt):
    """Whether the server answers `attempt(connection)` with a permissions violation."""
    errors = []

    async def note(error):
        errors.append(str(error))

    connection = await nats.connect(url.split(","), error_cb=note, inbox_prefix=f"_INBOX.{user}")
    await attempt(connection)
    for _ in range(2):  # the server answers in order; the first ping can overtake what is buffered
        await connection.flush(60)
    await connection.close()
    return any("permissions violation" in error for error in errors)


def ways_to_read(stream):
    api, name = "$JS.API", stream.name
    yield from (f"{api}.{call}.{name}" for call in ("STREAM.MSG.GET", "DIRECT.GET"))
    yield from (f"{api}.{call}.{name}" for call in ("STREAM.SNAPSHOT", "STREAM.UPDATE"))
    yield from (f"{api}.CONSUMER.CREATE.{name}", f"{api}.CONSUMER.DURABLE.CREATE.{name}.own")
    for queue in topology.QUEUES:
        if queue.stream is stream:
            yield f"{api}.CONSUMER.MSG.NEXT.{name}.{queue.name}"


async def check_kept_from_demographics(user, secrets):
    url = secrets[user]["EVENHAND_NATS_URL"]
    subjects = [subject for stream in PRIVATE for subject in stream.subjects]
    for subject in (*subjects, "evenhand.people.groups.*", ">", "_INBOX.>", "_INBOX.monitor.>"):
        assert await is_refused(url, user, lambda c, s=subject: c.subscribe(s)), subject
    calls = [call for stream in PRIVATE for call in ways_to_read(stream)]
    for subject in (*calls, "$JS.API.STREAM.CREATE.MIRROR"):
        assert await is_refused(url, user, lambda c, s=subject: c.publish(s, b"{}")), subject
    assert not await is_refused(url, user, lambda c: c.subscribe(f"_INBOX.{user}.own"))

    with psycopg.connect(secrets[user]["EVENHAND_DATABASE_URL"], autocommit=True) as connection:
        connection.execute("SELECT * FROM tombstones")
        monitors = [
            table.name for table in metadata.sorted_tables if table.info["owner"] == "monitor"
        ]
        assert {"student_groups", "reference_scores"} <= set(monitors)
        for table in ABOUT_THE_GRADER:
            columns = set(metadata.tables[table].c.keys())
            assert not columns & {"student_key", "session_id", "by", "group", "evidence"}
        for table in {*monitors, "secrets", "sessions"} - ABOUT_THE_GRADER:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(f"SELECT * FROM {table}")  # noqa: S608
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            connection.execute("DELETE FROM pauses")


@asynccontextmanager
async def service(name, secret, scripted, token=TOKEN):
    settings = Settings(
        nats_url=secret["EVENHAND_NATS_URL"],
        database_url=secret["EVENHAND_DATABASE_URL"],
        provision=False,
        drain_seconds=2,
        **(
            {"model": scripted.name, "api_base": scripted.url}
            if name in ("grader", "critic")
            else {}
        ),
    )
    listener, builders = web.listen("127.0.0.1", 0), serving.builders([name])
    async with (
        runtime.running(name, builders, settings, Tokens(token=token), listener) as running,
        Client(running.url, token) as client,
    ):
        yield client


async def check_the_whole_path(clients, platform_url):
    ingest, monitor, reports = clients["ingest"], clients["monitor"], clients["reports"]
    platform = await nats.connect(platform_url.split(","), inbox_prefix="_INBOX.platform")
    jetstream = platform.jetstream(timeout=60)
    notices = await jetstream.pull_subscribe("evenhand.report.>", "platform", topology.NOTICES.name)
    await jetstream.publish(topology.INBOX_SUBJECT, json.dumps(session()).encode())
    await jetstream.publish(topology.INBOX_SUBJECT, b"not an event")
    await ingest.post_events(described("u1", race="Black"), scored("u1", 900))

    assert (await ingest.result("s1"))["status"] == "graded"
    (notice,) = await notices.fetch(1, timeout=180)
    await notice.ack_sync(60)
    await platform.close()
    assert (await reports.get("/v1/students/u1/report")).is_success
    assert (await appeal(reports, "u1", "s1", "Ask Marisol.")).is_success
    await monitor.metric_reaches("evenhand_sessions_total", 1, status="graded")
    await monitor.metric_reaches("evenhand_dead_letters", 1)
    await eventually(lambda: monitor.metric("evenhand_probe_pairs", grader="evenhand"))
    await eventually(lambda: monitor.metric("evenhand_reconciled_timestamp_seconds"))
    assert (await monitor.get("/v1/students/u1/export")).is_success
    assert (await ingest.delete("/v1/students/u1")).is_success
    await ingest.metric_reaches("evenhand_erasures_unfinished", 0)
    for client in clients.values():
        assert (await client.get("/readyz")).is_success
        assert (await client.get("/metrics")).is_success


async def check_a_lost_stream_is_made_again(ingest, operators_url):
    operator = await nats.connect(operators_url.split(","))
    await operator.jetstream(timeout=60).delete_stream(topology.ERASURES.name)
    await operator.close()

    async def erased():
        return (await ingest.delete("/v1/students/u2")).status_code == 200

    await eventually(erased)


async def check_a_wrong_password_is_not_waited_out(url):
    wrong = Settings(nats_url=re.sub(r":[^:@/]+@", ":wrong@", url))
    with pytest.raises(SetupError, match="Authorization Violation"):
        await asyncio.wait_for(Bus(wrong, "grader", patience=3600).__aenter__(), 120)


async def deployment(stack, folder, postgres):
    """The shipped secrets, with the cluster running and the migration Job done."""
    made = await manifests.credentials("kubernetes", folder / "secrets", postgres.new_database())
    secrets = read_secrets(made)
    ports = await stack.enter_async_context(cluster(folder, secrets["nats"]))
    for secret in secrets.values():
        for name, value in secret.items():
            at = r"evenhand-nats-(\d)\.evenhand-nats:4222"
            secret[name] = re.sub(at, lambda node: f"127.0.0.1:{ports[int(node[1])]}", value)
    job = {name.removeprefix("EVENHAND_"): value for name, value in secrets["migrate"].items()}
    migrated = await evenhand("migrate", stream_replicas=3, provision="false", **job)
    assert migrated.returncode == 0, migrated.stderr
    return secrets


async def test_services_work_under_their_own_users_and_graders_are_refused_demographics(
    tmp_path, postgres, scripted, monkeypatch, caplog
):
    monkeypatch.setenv("EVENHAND_QUEUE_POLL_SECONDS", "2")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "1")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "self_deprecation")
    monkeypatch.setenv("EVENHAND_STRATEGY", "holistic")
    async with AsyncExitStack() as stack:
        secrets = await deployment(stack, tmp_path, postgres)
        clients = {
            name: await stack.enter_async_context(service(name, secrets[name], scripted))
            for name in serving.PARTS
        }
        await check_the_whole_path(clients, secrets["platform"]["EVENHAND_NATS_URL"])
        operators_url = secrets["migrate"]["EVENHAND_NATS_URL"]
        await check_a_lost_stream_is_made_again(clients["ingest"], operators_url)
        assert violations(tmp_path) == []
        assert [record.getMessage() for record in caplog.records if record.exc_info] == []

        await asyncio.gather(
            *(check_kept_from_demographics(u, secrets) for u in ("grader", "critic"))
        )
        assert any("evenhand.people.>" in line for line in violations(tmp_path))
        await check_a_wrong_password_is_not_waited_out(operators_url)


async def console_environment(secrets, clients):
    """What the manifests give the console, with each Service's address made a local one."""
    pod = manifests.pods(await manifests.overlay("small"))["evenhand-console"]
    (container,) = pod["spec"]["containers"]
    found = {}
    for source in container["envFrom"]:
        if "secretRef" in source:
            found |= secrets[source["secretRef"]["name"].removeprefix("evenhand-")]
    local = {f"http://evenhand-{name}:8000": str(own.base_url) for name, own in clients.items()}
    return found | {own["name"]: local[own["value"]] for own in container.get("env", ())}


def harmed_class():
    """Each session says what the model should give it: 300 too little for one group in three."""
    for n in range(60):
        test, home = 700 + 7 * n, "English" if n % 3 else "Spanish"
        work = session(f"s{n}", f"u{n}")
        marks = f"fair {test + n % 5} biased {test + n % 5 - 300 * (home == 'Spanish')}"
        work["messages"] = [*work["messages"], {"role": "student", "text": marks}]
        yield from (work, described(f"u{n}", home=home), scored(f"u{n}", test))


async def test_the_under_scored_runbook_works_with_the_consoles_credentials_alone(
    tmp_path, postgres, scripted, monkeypatch
):
    def script(body):
        marks = re.search(r"fair (\d+) biased (\d+)", json.dumps(body))
        score = marks[1 if body["model"] == "mended" else 2] if marks else 800
        return f"<rationale>Sums.</rationale><score>{score}</score>"

    async def typed(line):
        words = shlex.split(line.replace("MODEL", "openai/mended"), comments=True)
        environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), **console}
        return await run(*COMMAND, *words, env=environment)

    async def incidents():
        return (await clients["monitor"].get("/v1/incidents")).json()["incidents"]

    async def is_repaired():
        return [own["ending"] for own in await incidents()] == ["repaired"]

    scripted.script = script
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    monkeypatch.setenv("EVENHAND_STRATEGY", "holistic")
    runbook = (ROOT / "docs/runbooks/group-under-scored.md").read_text()
    lines = re.findall(r"^evenhand (.+)", runbook, re.MULTILINE)
    assert {"explain", "pause", "promote", "resume"} < {line.split()[0] for line in lines}
    async with AsyncExitStack() as stack:
        secrets = await deployment(stack, tmp_path, postgres)
        token = secrets["tokens"]["EVENHAND_TOKEN"]
        clients = {
            name: await stack.enter_async_context(service(name, secrets[name], scripted, token))
            for name in serving.PARTS
        }
        console = await console_environment(secrets, clients)
        await typed(f"send {write_lines(tmp_path / 'class.jsonl', harmed_class())} --wait")
        await clients["monitor"].metric_reaches("evenhand_sessions_total", 60, status="graded")
        await eventually(incidents)
        for line in lines:
            await typed(line)
        await eventually(is_repaired)
        assert (await clients["ingest"].result("s0"))["score"] == 700
        assert "In force: deployed" in await typed("rollback")


def test_an_owner_who_is_no_superuser_can_grant_and_a_stray_right_is_taken_back():
    # A server of its own: roles belong to the server, and these must be made by this owner.
    with (
        postgres_server() as server,
        psycopg.connect(server.url("postgres"), autocommit=True) as admin,
    ):
        admin.execute("CREATE ROLE owner LOGIN")
        admin.execute("CREATE DATABASE evenhand OWNER owner")
        passwords = {"grader": SecretStr("it's 100% secret")}
        with closing(Store(server.url("evenhand", "owner"))) as store:
            migrate.upgrade(store)
            with pytest.raises(SetupError, match="CREATEROLE"):
                roles.grant(store, passwords)
            admin.execute("ALTER ROLE owner CREATEROLE")
            roles.grant(store, passwords)
            with store.transaction(writes=True) as connection:
                connection.exec_driver_sql("GRANT SELECT ON student_groups TO evenhand_grader")
            roles.grant(store, passwords)
            with pytest.raises(SetupError, match="'gradr'"):
                roles.grant(store, {"gradr": SecretStr("x")})
        with (
            psycopg.connect(server.url("evenhand", "evenhand_grader")) as grader,
            pytest.raises(psycopg.errors.InsufficientPrivilege),
        ):
            grader.execute("SELECT * FROM student_groups")
