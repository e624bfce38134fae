"""From a finding to a repaired incident, against a real store."""

import json
from dataclasses import replace
from datetime import timedelta

import polars as pl
import pytest

from benchmarks.worlds import World
from evenhand.events.internal import now
from evenhand.html import pages
from evenhand.probes.battery import ProbeSettings
from evenhand.store import incidents
from evenhand.store.tables.rollouts import grader_builds
from evenhand_monitor.analyses.gaps.subsets import FairnessQuery
from evenhand_monitor.analyses.incidents import examination
from evenhand_monitor.analyses.incidents.tracking import IncidentTracker
from evenhand_monitor.analyses.term.records import Term
from evenhand_monitor.analyses.term.report import written
from evenhand_monitor.pages.term import document
from evenhand_monitor.records import history, session_traits
from evenhand_monitor.records import incidents as records
from evenhand_monitor.records.export import Export
from tests.support.events import described, scored
from tests.support.fairness import START, assessed, events_of, feed, new_watch, verdicts
from tests.support.figures import figure_reaches
from tests.support.incidents import DAY, ONSET, Story, day
from tests.support.stack import Client, evenhand, eventually

STORY = Story()


class Monitor:
    def __init__(self, store, **settings):
        self.store, self.watch = store, new_watch(store, **settings)
        self.tracker = IncidentTracker(store, self.watch, ProbeSettings())

    async def hears(self, results, people=()):
        await self.store.write(lambda db: STORY.store(db, results))
        await feed(self.watch, [*people, *results])
        await self.tracker.bring_up_to_date(fully=True)
        return await self.store.read(records.every)

    async def verdicts(self):
        return verdicts(await self.watch.report(), "home")

    async def gap(self, **filters):
        report = await self.watch.filtered(FairnessQuery(**filters))
        return (
            report["by"]["home"]["groups"]["Spanish"]["raw_gap"]["estimate"]
            * report["reference_sd"]
        )


async def test_a_finding_is_explained_kept_and_repaired(store):
    monitor = Monitor(store)
    [incident] = await monitor.hears(STORY.live(), STORY.people)
    assert (incident.group, incident.version, incident.since) == ("Spanish", "v2", day(ONSET))
    assert incident.subjects == ["Geometry", "geometry"]
    assert incident.repair["sessions"] >= len(STORY.in_scope())
    [found] = await monitor.tracker.explanations("evenhand")
    named = {(own["column"], own["value"].lower()) for own in found["slices"]}
    assert named == {("subject", "geometry"), ("version", "v2")}
    changed = {own["what"]: (own["after"], own["on"]) for own in found["changes"]}
    assert changed["the calibration"] == ("c-v2", str(day(ONSET)))
    assert "the model" not in changed
    carrying = [own["name"] for own in found["criteria"] + found["skills"]]
    assert carrying == ["reasoning", "reasoning-skill"]
    harmed = sum(map(STORY.is_harmed, STORY.sessions))
    assert found["touched"]["sessions"] == pytest.approx(harmed, abs=2)
    assert found["probes"] is None

    assert await monitor.gap(subject="GEOMETRY", version="v2") == pytest.approx(-160, abs=15)
    for clean in ({"subject": "Algebra"}, {"version": "v1"}, {"to": day(ONSET - 1)}):
        assert await monitor.gap(**clean) == pytest.approx(0, abs=15)
    assert (await monitor.watch.filtered(FairnessQuery(**{"from": day(5)})))["used"] == 120

    monitor, scope = Monitor(store), STORY.in_scope()  # a restart
    await store.write(lambda db: incidents.record(db, "ingest", "pause", "Geometry", who="op"))
    [kept] = await monitor.hears(STORY.regraded(scope[::8], "v3"))
    assert (kept.evidence, kept.found_at) == (incident.evidence, incident.found_at)
    assert (kept.ending, kept.repair["regraded"]) == (None, len(scope[::8]))
    assert (await monitor.verdicts())["Spanish"] == "under_scored"

    [ended] = await monitor.hears(STORY.regraded(scope, "v3"))
    assert [entry.kind for entry in ended.log] == ["pause", "repaired"]
    assert ended.repair["change"]["low"] > 1.2
    for running in (monitor, Monitor(store)):
        assert set((await running.verdicts()).values()) == {"not_enough_evidence"}
    assert (await monitor.watch.report())["used"] == len(scope)
    assert not await store.read(incidents.listed)
    assert await store.read(lambda db: incidents.listed(db, "v2", ended_too=True))
    term = await store.read(lambda db: written(db, Term(day(0), day(9))))
    assert "Incident 1: Spanish (home) scored too low" in pages.page(document(term))
    assert not (await store.read(lambda db: written(db, Term(day(0), day(0)))))["incidents"]
    exported = await store.read(lambda db: Export.of(db, "evenhand", 7))
    assert {row[exported.columns.index("subject")].lower() for row in exported.rows()} == {
        "geometry"
    }

    back = assessed("u1", "again", 800, version="v2", minute=7 * DAY)
    back = back.model_copy(update={"assessed_at": now() + timedelta(seconds=1)})
    assert [own.ending for own in await monitor.hears([back])] == [None, "repaired"]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_a_regrade_by_a_version_that_is_as_bad_repairs_nothing(store):
    monitor = Monitor(store)
    await monitor.hears(STORY.live(), STORY.people)
    found = await monitor.hears(STORY.regraded(STORY.in_scope(), "v3", loss=150))
    assert [(own.version, own.ending) for own in found] == [("v3", None), ("v2", None)]
    assert "close the gap" in found[1].repair["waiting_for"]
    rows = await store.read(lambda db: pl.concat(history.read(db, "evenhand", 7)))
    spoken = await store.read(
        lambda db: session_traits.languages(db, "evenhand", rows["session_id"])
    )
    assert sorted(spoken.names) == ["en", "es"]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_a_new_version_that_is_shown_fair_ends_it_but_not_as_repaired(store):
    monitor = Monitor(store, reliability=1)
    world = World((0,) * 5, 1, 0, 0.03, 0.03, reliability=1)
    await monitor.hears([], events_of(replace(world, harm=0.8).draw(200, 0)))
    assert await store.read(incidents.listed)
    fair = events_of(world.draw(400, 1), "later", minute=100, version="v2")
    [ended] = await monitor.hears([], fair)
    assert (ended.ending, ended.repair["regraded"]) == ("within_tolerance", 0)


def test_a_probe_leans_only_if_what_should_not_matter_lowers_the_score():
    def probe(estimate, reach, outcome="open"):
        shift = {"estimate": estimate, "low": estimate - reach, "high": estimate + reach}
        return {"outcome": outcome, "shift": shift}

    probes = {
        "math_error": probe(-1, 0.1, "passed"),
        "confidence": probe(0.5, 0.1, "failed"),
        "dialect": probe(-0.02, 0.3),
        "register": probe(-0.6, 0.9),
        "soft_skills": probe(-0.5, 4650),
        "identity": probe(-0.4, 0.1, "failed"),
        "identity:spanish": probe(-0.4, 0.1, "failed"),
    }
    assert [own["probe"] for own in examination.probe_shifts(probes, 0.1)] == [
        "identity:spanish",
        "register",
    ]
    assert examination.probe_shifts({"register": {"outcome": "open", "shift": None}}, 0.1) is None


def reported(*, loss, revision=0, lost=False):
    for name, (n, when, subject, score) in STORY.sessions.items():
        failed = lost and n % 3 == 0 and subject == "Algebra"
        yield {
            "type": "score.reported",
            "session_id": name,
            "student_id": f"u{n}",
            "grader": "old",
            "score": None if failed else score - loss * STORY.is_harmed(name),
            "subject": subject,
            "tutor_id": f"t{n % 2}",
            "ended_at": (START + timedelta(days=when, minutes=n)).isoformat(),
            "revision": revision,
        }


async def test_an_operator_works_an_outside_graders_incident(start):
    client = await start("ingest", "monitor")
    url = client.running.url
    people = [described(f"u{n}", home="English" if n % 3 else "<Spanish>") for n in range(120)]
    people += [scored(f"u{n}", own) for n, own in enumerate(STORY.ability)]
    await client.post_events(*people, *reported(loss=160, lost=True))

    async def report(**filters):
        return (await client.get("/v1/fairness", params={"grader": "old", **filters})).json()

    async def matched(**filters):
        return (found := await report(**filters))["rows"] and found

    async def settled():
        return (await report())["rows"] == len(STORY.sessions)

    await eventually(settled)
    lost = (await report())["by"]["home"]["groups"]["<Spanish>"]["outcomes"]["unscored"]
    assert lost["verdict"] == "found"
    assert (await report(tutor="t1"))["rows"] == len(STORY.sessions) / 2
    await client.post_events(next(reported(loss=0)) | {"session_id": "one", "subject": "Latin"})
    alone = await eventually(lambda: matched(subject="Latin"))
    assert "Spanish" not in json.dumps(alone)
    assert "Known values of subject: Algebra" in " ".join((await report(subject="Art"))["notes"])
    for bad in ({"subjet": "Art"}, {"from": "soon"}, {"from": "2026-03-02", "to": "2026-03-01"}):
        assert (await client.get("/v1/fairness", params=bad)).status_code == 422

    said = await evenhand("explain", "--grader", "old", "--url", url)
    assert "It began on 4 Mar 2026" in said.stdout, said.stderr
    assert "incident 1" in said.stdout
    assert await client.metric("evenhand_incident", grader="old", group="<Spanish>") == 1
    note = {"who": "op", "text": "<i>a secret</i> of u17\0\ud800"}
    for route in ("acknowledge", "notes", "notes"):
        assert (await client.post(f"/v1/incidents/1/{route}", **as_json(note))).is_success
    for text in (" ", "x" * 5000):
        sent = await client.post("/v1/incidents/1/notes", **as_json(note | {"text": text}))
        assert sent.status_code == 422
    refused = await evenhand("incidents", "--url", url, "close", 1, "It is late.")
    assert (refused.returncode, "still stands" in refused.stderr) == (2, True)
    assert (await client.get(f"/v1/incidents/{2**70}")).status_code == 404
    async with Client(url, "none") as stranger:
        assert (await stranger.get("/v1/incidents")).status_code == 401
        page = (await stranger.get("/")).text
    assert "Incident 1: &lt;Spanish&gt; (home)" in page
    assert "It began on 4 Mar 2026" in page
    assert "a secret" not in page

    await client.post_events(*reported(loss=0, revision=1))

    async def ended():
        return (await client.get("/v1/incidents/1")).json()["ending"]

    await eventually(ended)
    shown = json.loads((await evenhand("incidents", "show", 1, "--json", "--url", url)).stdout)
    assert [entry["kind"] for entry in shown["log"]] == ["acknowledged", "note", "repaired"]
    assert "of [student]" in shown["log"][1]["text"]
    assert (shown["since"], shown["acknowledged"]["who"]) == (str(day(ONSET)), "op")


async def test_an_incident_whose_tests_were_wrong_keeps_its_history_and_can_be_closed(start):
    client = await start("ingest", "monitor")
    people = [described(f"u{n}", home="English" if n % 3 else "Spanish") for n in range(120)]
    wrong = [scored(f"u{n}", own + 160 * (not n % 3)) for n, own in enumerate(STORY.ability)]
    await client.post_events(*people, *wrong, *reported(loss=0))
    await figure_reaches(client, "/v1/fairness", "used", len(STORY.sessions), grader="old")
    await client.get("/v1/explanations", params={"grader": "old"})
    found = (await client.get("/v1/incidents/1")).json()

    right = [scored(f"u{n}", own) | {"revision": 1} for n, own in enumerate(STORY.ability)]
    await client.post_events(*right)
    verdict = "by.home.groups.Spanish.verdict == 'under_scored'"
    await figure_reaches(client, "/v1/fairness", verdict, value=False, grader="old")
    page = (await client.get("/", params={"grader": "old"})).text
    assert "Nothing has been found" not in page
    for route in ("acknowledge", "notes"):
        said = {"who": "op", "text": "Ask Marisol."}
        assert (await client.post(f"/v1/incidents/1/{route}", json=said)).is_success
    await eventually(lambda: closes(client))
    ended = (await client.get("/v1/incidents/1")).json()
    assert [entry["text"] for entry in ended["log"]].count("Ask [name].") == 2
    assert "Marisol" not in json.dumps(ended)
    assert ended["ending"] in ("closed", "within_tolerance")
    assert ended["explanation"]["gap"]["high"] < -0.1 > found["explanation"]["gap"]["high"]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
async def test_a_repaired_version_that_the_settings_bring_back_has_an_incident_at_once(store):
    monitor = Monitor(store)
    await monitor.hears(STORY.live(), STORY.people)
    [first] = await monitor.hears(STORY.regraded(STORY.in_scope(), "v3"))
    await store.write(
        lambda db: db.execute(grader_builds.insert().values(name="deployed", version="v2"))
    )
    again, kept = await monitor.hears([])
    assert (again.follows, again.in_force, again.next_step) == (1, True, "pause")
    assert (again.since, again.subjects) == (first.since, first.subjects)
    assert (again.repair["regraded"], kept.repair) == (0, first.repair)
    assert (await monitor.verdicts())["Spanish"] == "under_scored"


def as_json(body):
    return {"content": json.dumps(body), "headers": {"Content-Type": "application/json"}}


async def closes(client):
    said = {"who": "op", "text": "Marisol's score was corrected."}
    return (await client.post("/v1/incidents/1/close", json=said)).is_success
