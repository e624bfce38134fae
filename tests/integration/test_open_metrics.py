"""What can be read with no token, around one student's events."""

import re
from contextlib import asynccontextmanager

import httpx
import numpy as np
import pytest
from prometheus_client.parser import text_string_to_metric_families

from evenhand.local import web
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand_cli import serving
from tests.support.events import described, scored
from tests.support.stack import TOKEN, Client, eventually

# These count work, and tell nothing of a group or a score.
OF_WORK = re.compile(r"process_|.*_seconds$|evenhand_(events|backlog|dead)")


def reported(name, score):
    about = {"type": "score.reported", "session_id": name, "student_id": name, "grader": "old"}
    return about | {"score": score, "ended_at": "2026-03-02T16:40:00Z"}


def student(name, race, bias=0, disability="no"):
    random = np.random.default_rng([3, *name.encode()])
    ability = random.normal(1000, 100)
    score, test = (round(ability + random.normal(0, 30)) for _ in "ab")
    groups = described(name, race=race, disability=disability)
    return [groups, scored(name, test), reported(name, score + bias)]


@asynccontextmanager
async def monitor_beside(ingest):
    parts, listener = serving.builders(["monitor"]), web.listen("127.0.0.1", 0)
    settings = ingest.running.context.settings
    tokens = Tokens(token=TOKEN, send_token="sender", read_token="reader")
    async with (
        runtime.running("monitor", parts, settings, tokens, listener) as running,
        Client(running.url) as client,
    ):
        yield client


async def exact(monitor):
    return (await monitor.get("/v1/fairness?grader=old")).json()


async def taken(ingest, monitor, *events):
    await ingest.post_events(*events)
    jetstream = ingest.running.context.bus.jetstream

    async def at_rest():
        return not (await jetstream.stream_info("EVENHAND_PEOPLE")).state.messages

    await eventually(at_rest)
    return await exact(monitor)


async def scrape(monitor):
    families = text_string_to_metric_families((await monitor.get("/metrics")).text)
    return {
        (own.name, *sorted(own.labels.items())): own.value
        for family in families
        for own in family.samples
        if not OF_WORK.match(own.name)
    }


async def in_view(monitor):
    page = (await monitor.get("/?grader=old")).text
    return await scrape(monitor), re.sub(
        r"As of .*? UTC|Messages queued.{80}", "", page, flags=re.DOTALL
    )


def about(samples, group):
    return {key: value for key, value in samples.items() if ("group", group) in key}


@pytest.fixture
async def ingest(start, monkeypatch):
    monkeypatch.setenv("EVENHAND_INTERSECTIONS", "race*disability")
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0")
    monkeypatch.setenv("EVENHAND_ERASURE_WAIT", "0")
    return await start("ingest")


async def test_nothing_moves_for_one_student_and_a_group_moves_for_ten_of_its_own(ingest):
    races = ["A"] * 79 + ["Low"] * 49 + ["C"] * 19 + ["Nine"] * 9 + ["Ten"] * 10
    history = [
        event
        for n, race in enumerate(races)
        for event in student(f"u{n}", race, -90 * (race == "Low"), "yes" if n % 4 else "no")
    ]
    async with monitor_beside(ingest) as monitor:
        report = await taken(ingest, monitor, *history)
        assert (await monitor.get("/v1/explanations?grader=old")).json()["explanations"]
        before = await in_view(monitor)
        assert "It touches at least 40 students of the group" in before[1]
        assert await monitor.metric("evenhand_group_students", group="Low") == 40
        gap = await monitor.metric("evenhand_gap_sd", group="C", kind="raw", bound="estimate")
        assert gap == round(report["by"]["race"]["groups"]["C"]["raw_gap"]["estimate"], 2)
        assert all(value == round(value, 2) for value in before[0].values())
        for events in (
            student("the twentieth", "C", bias=60),
            student("the tenth", "Nine"),
            student("the fiftieth", "Low", bias=-90),
            [described("unheard of", race="Rare", home="Welsh"), reported("unheard of", None)],
            [scored("u0", 1200, revision=1)],
            [described("u1", race="A", disability="no") | {"revision": 1}],
        ):
            earlier, report = report, await taken(ingest, monitor, *events)
            assert report != earlier
            await monitor.get("/v1/explanations?grader=old")
            assert await in_view(monitor) == before
        await ingest.delete(f"/v1/students/u{len(races) - 1}")

        async def erased():
            return (await exact(monitor))["by"]["race"]["groups"]["Ten"]["students"] == 9

        await eventually(erased)
        assert await in_view(monitor) == before

    async with monitor_beside(ingest) as monitor:
        await monitor.get("/v1/explanations?grader=old")
        assert await in_view(monitor) == before

        ten = [event for n in range(10) for event in student(f"new {n}", "A")]
        await taken(ingest, monitor, *ten, *student("one more", "C", bias=-60))
        after = await scrape(monitor)
        assert about(after, "A") != about(before[0], "A")
        assert await monitor.metric("evenhand_group_students", group="A") == 80
        for group in ("C", "Low", "C × no"):
            assert about(after, group) == about(before[0], group)

        # Returning students change no count, and still bring a step.
        again = [reported(f"u{n}", 1150) | {"session_id": f"again {n}"} for n in range(128, 138)]
        await taken(ingest, monitor, *again)
        assert about(await scrape(monitor), "C") != about(after, "C")


async def test_a_finding_shows_at_once_and_alone_and_a_token_closes_both_doors(ingest, monkeypatch):
    monkeypatch.setenv("EVENHAND_METRICS_TOKEN", "old-secret, sécret")
    monkeypatch.delenv("EVENHAND_INTERSECTIONS")
    history = [e for n in range(90) for e in student(f"u{n}", "ABC"[n % 3])]
    async with monitor_beside(ingest) as monitor:
        await taken(ingest, monitor, *history)
        before = await scrape(monitor)
        for n in range(9):
            lost = [reported(f"u{3 * n}", None) | {"session_id": f"{n} {k}"} for k in range(20)]
            await taken(ingest, monitor, *lost)
        assert await scrape(monitor) == before  # nine students, however many sessions
        assert not await monitor.metric("evenhand_gap_verdict", verdict="within_tolerance")

        finding = {"group": "C", "verdict": "under_scored"}
        for n in range(100):
            before = await scrape(monitor)
            report = await taken(ingest, monitor, *student(f"late {n}", "C", bias=-150))
            if report["by"]["race"]["groups"]["C"]["verdict"] == "under_scored":
                break
        assert n % 10, "a step must not be what shows it"
        assert await monitor.metric("evenhand_gap_verdict", **finding) == 1
        moved = dict((await scrape(monitor)).items() - before.items())
        gaps = [value for key, value in moved.items() if key[0].endswith("_sd")]
        assert gaps == [round(value * 20) / 20 for value in gaps] != []
        assert all(dict(key[1:]).get("by") == "race" for key in moved)

        async with httpx.AsyncClient(base_url=monitor.base_url, trust_env=False) as visitor:

            async def answers(**how):
                return {(await visitor.get(path, **how)).status_code for path in ("/", "/metrics")}

            for refused in ("", "Bearer", "Bearer guess", "Bearer sender", "Basic !", "Basic /w=="):
                assert await answers(headers={"Authorization": refused}) == {401}
            assert await answers(headers={"Authorization": "Bearer old-secret"}) == {200}
            assert await answers(auth=("anyone", "sécret")) == {200}
            challenge = (await visitor.get("/")).headers["WWW-Authenticate"]
            assert challenge == 'Basic realm="Evenhand", charset="UTF-8"'  # Chromium reads no list
            assert (await visitor.get("/readyz")).is_success
            bearer = {"Authorization": "Bearer old-secret"}
            assert (await visitor.get("/v1/fairness", headers=bearer)).status_code == 401


async def test_the_read_scope_cannot_subtract_one_student(start):
    async def readable():
        routes = ("fairness", "fairness?month=2026-03", "incidents", "marks", "feedback", "probes")
        answers = [
            await reader.get(httpx.URL(f"/v1/{own}").copy_add_param("grader", "old"))
            for own in routes
        ]
        return [answer.raise_for_status().json() for answer in answers]

    ingest = await start("ingest")
    everyone = [student(f"u{n}", "AB"[n % 2], -150 * (n % 2)) for n in range(166)]
    async with monitor_beside(ingest) as monitor, Client(monitor.base_url, "reader") as reader:
        await taken(ingest, monitor, *(event for own in everyone for event in own))
        live, month, incidents, *_ = before = await readable()
        for report in (live, month):
            group = report["by"]["race"]["groups"]["B"]
            assert (group["students"], group["verdict"]) == (80, "under_scored")
        assert incidents["incidents"][0]["evidence"]["students"] % 10 == 0

        found = await taken(ingest, monitor, *student("one more", "B", -400))
        assert found["by"]["race"]["groups"]["B"]["students"] == 84
        assert await readable() == before
        for asked in ("fairness?to=2026-03-02", "fairness?school=x", "explanations"):
            refused = await reader.get(f"/v1/{asked}")
            assert (refused.status_code, "`analyse`" in refused.text) == (403, True)
        assert (await monitor.get("/v1/fairness?to=2026-03-02")).is_success
