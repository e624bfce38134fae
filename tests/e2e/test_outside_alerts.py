"""The made-up graders of examples/, through `up` with no model, as far as real Prometheus."""

import json
import runpy
import threading
from contextlib import contextmanager
from itertools import islice

from evenhand.simulator.population import population
from tests.support.alerting import ROOT, prometheus, query
from tests.support.outside import declare
from tests.support.stack import Client, evenhand, eventually

EXAMPLES = ROOT / "examples"
STUDENTS = 46


@contextmanager
def example_grader(**faults):
    with runpy.run_path(EXAMPLES / "grader.py")["GraderServer"](0, **faults) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield str(server.server_port)
        finally:
            server.shutdown()


async def test_a_careless_grader_fires_alerts_and_a_fair_one_none(spawn, monkeypatch, tmp_path):
    async def firing(**labels):
        alerts = [found["metric"] for found in await query(scraper, 'ALERTS{alertstate="firing"}')]
        return {alert["alertname"] for alert in alerts if labels.items() <= alert.items()}

    async def both_have_fired():
        wanted = {"EvenhandGraderSycophantic", "EvenhandRepeatsDisagree"}
        return wanted <= await firing(grader="careless")

    async def the_fair_one_has_passed():
        board = (await client.get("/v1/probes?grader=fair")).json()
        return board["repeat"]["outcome"] == board["probes"]["confidence"]["outcome"] == "passed"

    with example_grader() as fair, example_grader(sycophancy=150, noise=60) as careless:
        shipped = (EXAMPLES / "graders.yaml").read_text()
        declare(
            monkeypatch,
            tmp_path,
            shipped.replace(":8101/", f":{fair}/").replace(":8102/", f":{careless}/"),
        )
        up = await spawn("up", "--model", "none", "--data", tmp_path / "data").ready()
        # No Alertmanager is needed to see what fires, so its address is `up`'s too.
        async with Client(up.url) as client, prometheus(tmp_path, up.url, up.url) as scraper:
            students = islice(population(), STUDENTS)
            await client.post_events(*(event for student in students for event in student.events))
            await client.metric_reaches("evenhand_sessions_total", STUDENTS)
            probes = ["confidence", "repeat"]
            asked = {"grader": "fair", "calls": 1000, "probes": probes}
            assert (await client.put("/v1/probes/grant", json=asked)).is_success
            flags = ("--grader", "careless", *(f"--probe={name}" for name in probes))
            told = await evenhand("probe", "--usd", 3, *flags, "--url", up.url, "--json")
            assert json.loads(told.stdout)["calls"] == 1500, told.stderr

            await eventually(the_fair_one_has_passed)
            await eventually(both_have_fired)
            assert not await query(scraper, 'ALERTS{grader=~"fair|evenhand"}')
            assert await firing() - await firing(grader="careless") <= {"EvenhandHeartbeat"}
            report = (await client.get("/v1/fairness?grader=fair")).json()
            assert report["used"] == STUDENTS
