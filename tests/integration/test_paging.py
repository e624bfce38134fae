"""From a simulated grader's bias to a page, through real Prometheus and real Alertmanager."""

import json
import re
import time
from contextlib import asynccontextmanager
from itertools import islice

import pytest
from prometheus_client.parser import text_string_to_metric_families

from evenhand.client import AsyncClient
from evenhand.local import web
from evenhand.simulator.population import DIMENSION, TEXTING_GROUP, population
from evenhand.simulator.server import simulator
from tests.support.alerting import DEPLOY, ROOT, alertmanager, prometheus, query, rules
from tests.support.figures import figure_reaches
from tests.support.stack import eventually
from tests.support.studies import published_result

STUDENTS = 120
VARIABLES = {
    "$grader": "evenhand",
    "$by": DIMENSION,
    "$group": TEXTING_GROUP,
    "$probe": "self_deprecation",
    "$study": "regard",
    "$model": "m",
    "$variant": "bold",
    "$__rate_interval": "30m",
}


@pytest.fixture
def drill(start, tmp_path, monkeypatch):
    """Grades a population under these faults, until Prometheus has seen every student."""
    monkeypatch.setenv("EVENHAND_PROBE_BUDGET", "0.3")
    monkeypatch.setenv("EVENHAND_PROBE_ONLY", "self_deprecation,repeat")

    @asynccontextmanager
    async def run(**faults):
        async with web.serving(simulator(faults=faults), web.listen("127.0.0.1", 0)) as model:
            evenhand = await start(model="openai/simulator", api_base=f"{model}/v1")
            async with (
                alertmanager(tmp_path) as alerts,
                prometheus(tmp_path, evenhand.base_url, alerts.base_url) as metrics,
            ):
                await eventually(lambda: query(metrics, "up == 1"))
                for student in islice(population(seed=1), STUDENTS):
                    await AsyncClient(evenhand).send(student.events)  # it waits out a 503
                graded = f"sum(evenhand_sessions_total) == {STUDENTS}"
                await eventually(lambda: query(metrics, graded), seconds=400)
                sizes = f"sum(by.{DIMENSION}.groups.*.students)"
                await figure_reaches(evenhand, "/v1/fairness", sizes, STUDENTS)
                scraped = f"evenhand_monitor_updated_timestamp_seconds > {time.time()}"
                await eventually(lambda: query(metrics, scraped))
                yield evenhand, metrics, alerts.receivers

    return run


async def test_a_fair_grader_pages_nobody(drill):
    async with drill() as (_, metrics, receivers):
        # The rules have run on the final figures once they have run after now.
        ((now, _),) = (found["value"] for found in await query(metrics, "vector(1)"))
        await eventually(
            lambda: query(metrics, f"timestamp(evenhand:gap_verdict:held) > {now} + 5")
        )
        await eventually(lambda: receivers.got["heartbeat"])
        # No finding was even pending, so waiting longer would deliver none.
        assert await query(metrics, 'count_over_time(ALERTS{grader!=""}[1h])') == []
        assert not receivers.got["pagerduty"]
        assert not receivers.alerts()


async def test_a_planted_bias_pages_and_every_dashboard_query_has_data(drill):
    async with drill(group_bias=1) as (evenhand, metrics, receivers):
        await evenhand.post("/v1/studies", json=published_result())
        await check_the_page(receivers)
        await check_the_dashboards(metrics)
        check_the_names((await evenhand.get("/metrics")).text)


async def check_the_page(receivers):
    await eventually(lambda: receivers.alerts(severity="critical") and receivers.got["pagerduty"])
    pages = receivers.alerts(severity="critical")
    assert {(page["labels"]["alertname"], page["labels"].get("group")) for page in pages} == {
        ("EvenhandGroupUnderScored", TEXTING_GROUP)
    }
    said = pages[0]["annotations"]["description"]
    figures = r"(-\d\.\d\d) SD .* \(interval (-\d\.\d\d) to (-\d\.\d\d), from \d+ students\)"
    estimate, low, high = map(float, re.search(rf'district "East" {figures}', said).groups())
    assert low < estimate < high < 0
    assert TEXTING_GROUP in receivers.got["pagerduty"][0]["payload"]["summary"]


def queries_of(dashboard):
    for variable in dashboard["templating"]["list"]:
        if found := re.fullmatch(r"label_values\((.*), (\w+)\)", variable["query"]):
            yield f"count by ({found[2]}) ({found[1]})"
    yield from (t["expr"] for panel in dashboard["panels"] for t in panel.get("targets", ()))


async def check_the_dashboards(metrics):
    waiting = set()
    for path in DEPLOY.glob("grafana/dashboards/*.json"):
        for expression in queries_of(json.loads(path.read_text())):
            waiting.add(re.sub(r"\$\w+", lambda name: VARIABLES[name[0]], expression))
    assert len(waiting) > 50

    async def all_have_data():
        for expression in list(waiting):
            if any(found["value"][1] != "NaN" for found in await query(metrics, expression)):
                waiting.remove(expression)
        return not waiting

    try:
        await eventually(all_have_data)
    except AssertionError as error:
        raise AssertionError(f"No data for {sorted(waiting)}") from error


def check_the_names(exposed):
    """The rules read no metric that the services lack, and the manual lists just what they have."""
    names = {
        family.name + "_total" * (family.type == "counter")
        for family in text_string_to_metric_families(exposed)
        if family.name.startswith("evenhand_") and not family.name.endswith("_created")
    }
    names |= {"evenhand_outside_gradings_total"}  # only with an outside grader
    assert set(re.findall(r"evenhand_\w+", json.dumps(rules()))) <= names
    manual = (ROOT / "docs/metrics.md").read_text()
    listed = set(re.findall(r"^\| `(evenhand_\w+)`", manual, re.MULTILINE))
    assert listed == names | {"evenhand_webhook_deliveries_total"}  # only with a webhook
