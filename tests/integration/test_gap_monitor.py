import json
import random
import shlex
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from benchmarks.worlds import World
from evenhand.bus.topology import MONITOR_PEOPLE
from evenhand.errors import UnavailableError
from evenhand.local import web
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand_cli import serving
from tests.support.events import described, scored
from tests.support.fairness import START, assert_same, points
from tests.support.figures import figure, figure_reaches
from tests.support.stack import TOKEN, Client, evenhand, eventually


@asynccontextmanager
async def monitor_beside(ingest):
    parts, listener = serving.builders(["monitor"]), web.listen("127.0.0.1", 0)
    settings, tokens = ingest.running.context.settings, Tokens(token=TOKEN)
    async with (
        runtime.running("monitor", parts, settings, tokens, listener) as running,
        Client(running.url) as client,
    ):
        yield client


def outside_events(table, *, in_schools):
    events, race = {}, table.groups["race"]
    for row, number in enumerate(table.student):
        student, group = f"u{number}", race.names[race.codes[row]]
        said = {"D": ["A", "=B"], "E": None}.get(group, group)
        events[student, "groups"] = described(student, race=said, status="xy"[number % 2])
        if number % 10:
            events[student, "test"] = scored(student, points(table.reference[row]))
        events[row] = {"type": "score.reported", "session_id": f"s{row}", "student_id": student}
        events[row] |= {"grader": "old", "score": points(table.score[row])}
        events[row] |= {"ended_at": (START + timedelta(minutes=row // 3)).isoformat()}
        if in_schools:
            events[student, "groups"] |= {
                "school_id": f"x{number % 23}",
                "grade_level": int(number % 3),
            }
            events[row] |= {"tutor_id": f"t{number % 41}", "subject": "Math"}
            events[student, "reading"] = scored(student, 300, subject="reading")
            if number % 70 == 1:
                events[student, "test"] = scored(student, 0)
    return list(events.values())


async def gap_lines(client):
    lines = (await client.get("/metrics")).text.splitlines()
    return {line for line in lines if line.startswith(("evenhand_gap_verdict", "evenhand_gap_rob"))}


async def test_scores_groups_and_tests_are_joined_in_any_order(start):
    events = []
    for n in range(40):
        student, reference, low = f"u{n}", 900 + 200 * (n % 2), n < 20
        reported = {"type": "score.reported", "session_id": f"s{n}", "student_id": student}
        reported |= {"grader": "old", "score": reference - 50 * low}
        events += [described(student, race="A" if low else "B"), scored(student, reference)]
        events += [reported | {"ended_at": "2026-03-02T16:40:00Z"}]
        events += [scored(student, 0, taken_at="2026-05-01")]  # too far from the session
    random.Random(0).shuffle(events)
    client = await start("ingest", "monitor")
    await client.post_events(*events)
    sizes = "by.race.groups.[A, B][].students"
    await figure_reaches(client, "/v1/fairness", sizes, [20, 20], grader="old")
    assert await client.metric("evenhand_group_students", grader="old") == 40
    labels = {"grader": "old", "group": "A", "kind": "raw", "bound": "estimate"}
    gap = await figure(client, "/v1/fairness", "by.race.groups.A.raw_gap.estimate", grader="old")
    assert gap == pytest.approx(-0.5, abs=0.01)
    assert await client.metric("evenhand_gap_sd", **labels) == round(gap, 2)


async def test_the_last_figures_are_served_while_the_store_is_away(start, monkeypatch):
    client = await start("monitor")
    undecided = {"probe": "confidence", "verdict": "not_enough_evidence"}
    assert await client.metric("evenhand_probe_verdict", **undecided) == 1

    def away(**_):
        raise UnavailableError("The store is away.")

    with monkeypatch.context() as patch:
        patch.setattr(client.running.context.store, "transaction", away)
        updated = await client.metric("evenhand_monitor_updated_timestamp_seconds")
        assert await client.metric("evenhand_probe_verdict", **undecided) == 1
        assert await client.metric("evenhand_monitor_updated_timestamp_seconds") == updated > 0
        assert (await client.get("/v1/fairness")).status_code == 503


async def test_with_no_data_nothing_reads_as_fair(start):
    client = await start("monitor")
    report = (await client.get("/v1/fairness")).json()
    assert (report["rows"], report["by"], report["agreement"]["qwk"]) == (0, {}, None)
    assert {failure["verdict"] for failure in report["failures"].values()} == {
        "not_enough_evidence"
    }
    assert await client.metric("evenhand_sessions_total") == 0
    assert await client.metric("evenhand_gap_verdict") is None


@pytest.mark.parametrize("in_schools", [False, True])
async def test_the_monitor_agrees_with_an_audit_of_its_export_and_with_itself_restarted(
    start, tmp_path, in_schools
):
    table = World(harm=1.5, clean_students=0 if in_schools else 200).draw(280, 1)
    events, ingest = outside_events(table, in_schools=in_schools), await start("ingest")
    random.Random(0).shuffle(events)
    async with monitor_beside(ingest) as monitor:
        for first in range(0, len(events), 500):
            await ingest.post_events(*events[first : first + 500])

        async def all_taken():
            jetstream = ingest.running.context.bus.jetstream
            info = await jetstream.consumer_info(MONITOR_PEOPLE.stream.name, MONITOR_PEOPLE.name)
            return info.ack_floor.stream_seq >= len(events)

        await eventually(all_taken)
        live = (await monitor.get("/v1/fairness?grader=old")).json()
        shown = await gap_lines(monitor)
    found = live["by"]["race"]["groups"]["C"]
    basis = "all" if in_schools else "recent"
    assert (found["verdict"], found["finding"]["basis"]) == ("under_scored", basis)
    assert live["design"]["clusters"] == [23, 41] * in_schools
    assert ("impossible reference" in live["dropped"]) == in_schools
    async with monitor_beside(ingest) as monitor:
        assert await gap_lines(monitor) == shown
        assert await monitor.metric("evenhand_gap_verdict", group="C", verdict="under_scored") == 1

    store = {"database_url": f"sqlite:///{tmp_path}/store.db"}
    exported = await evenhand("export", tmp_path / "joined.csv", "--grader", "old", **store)
    command = shlex.split(exported.stderr.partition("To analyse them: evenhand")[2])
    audited = json.loads((await evenhand(*command, "--json")).stdout)
    audited["by"]["status"] = audited["by"].pop("status (group)")
    for dimension in audited["by"].values():
        del dimension["fairness_measures"]
    shared = ("rows", "used", "dropped", "agreement", "repeat", "by", "failures", "reference_sd")
    assert_same(*({name: report[name] for name in shared} for report in (live, audited)))
