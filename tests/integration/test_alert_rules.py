import re

import pytest

from evenhand.events.internal import now
from tests.support.alerting import DEPLOY, alertmanager, read_yaml, rules, run, tool
from tests.support.stack import eventually

CONFIG = DEPLOY / "prometheus/alertmanager.yaml"


@pytest.mark.parametrize(
    "cases", sorted((DEPLOY / "prometheus/tests").iterdir()), ids=lambda path: path.stem
)
async def test_promtool_passes(cases):
    assert "SUCCESS" in await run(await tool("promtool"), "test", "rules", cases)


@pytest.mark.parametrize(
    ("labels", "receivers"),
    [
        ("severity=critical", "pagerduty,webhook,slack"),
        ("severity=warning", "webhook,slack"),
        ("severity=none alertname=EvenhandHeartbeat", "heartbeat"),
    ],
)
async def test_amtool_accepts_the_configuration_and_routes_by_severity(labels, receivers):
    amtool = await tool("amtool")
    await run(amtool, "check-config", CONFIG)
    said = await run(amtool, "config", "routes", "test", f"--config.file={CONFIG}", *labels.split())
    assert said.strip() == receivers


def alert(name, severity, by, group):
    labels = {"alertname": f"Evenhand{name}", "severity": severity, "grader": "g"}
    return {
        "labels": labels | {"by": by, "group": group},
        "annotations": {"summary": group, "description": f"about {group}", "runbook_url": "the.md"},
    }


async def test_a_page_inhibits_only_its_mirror_and_a_name_stays_text_in_slack(tmp_path):
    page = alert("GroupUnderScored", "critical", "race", "<!channel>")
    tickets = [
        alert("GroupScoredUnevenly", "warning", "race", "<!channel>"),
        alert("GroupOverScored", "warning", "race", "mirror"),
        alert("GroupOverScored", "warning", "gender", "unrelated"),
    ]
    async with alertmanager(tmp_path) as server:
        got = server.receivers.got
        await server.post("/api/v2/alerts", json=[page])
        await eventually(lambda: got["pagerduty"] and got["slack"])
        await server.post("/api/v2/alerts", json=tickets)
        await eventually(lambda: server.receivers.alerts(group="unrelated"))
        known = (await server.get("/api/v2/alerts")).json()

    inhibited = [found["labels"] for found in known if found["status"]["inhibitedBy"]]
    assert sorted(inhibited, key=str) == sorted((t["labels"] for t in tickets[:2]), key=str)
    assert not server.receivers.alerts(group="mirror")
    details = got["pagerduty"][0]["payload"]["custom_details"]
    assert (details["what"], details["runbook"]) == ("about <!channel>\n", "the.md")
    assert got["slack"][0]["attachments"][0]["text"] == "about &lt;!channel>\nRunbook: the.md"


async def test_each_harmed_group_has_a_page_of_its_own(tmp_path):
    first, second = (alert("GroupUnderScored", "critical", "race", name) for name in "AB")
    async with alertmanager(tmp_path) as server:

        def keys(action):
            sent = [
                own for own in server.receivers.got["pagerduty"] if own["event_action"] == action
            ]
            return {own["payload"]["summary"]: own["dedup_key"] for own in sent}

        await server.post("/api/v2/alerts", json=[first])
        await eventually(lambda: keys("trigger"))
        await server.post("/api/v2/alerts", json=[second])
        await eventually(lambda: len(server.receivers.got["pagerduty"]) > 1)
        assert len(set(keys("trigger").values())) == 2
        await server.post("/api/v2/alerts", json=[first | {"endsAt": now().isoformat()}])
        assert await eventually(lambda: keys("resolve")) == {"A": keys("trigger")["A"]}


def test_pages_whose_summaries_differ_are_never_grouped():
    routes = read_yaml(CONFIG)["route"]["routes"]
    (grouping,) = [own["group_by"] for own in routes if own["receiver"] == "pagerduty"]
    pages = [own for own in rules() if own.get("labels") == {"severity": "critical"}]
    summaries = " ".join(own["annotations"]["summary"] for own in pages)
    assert {"group"} < set(re.findall(r"\$labels\.(\w+)", summaries)) <= set(grouping)
