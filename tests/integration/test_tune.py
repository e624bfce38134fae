"""`evenhand tune` through the real GEPA, grader and critic."""

import asyncio
import json
import re
import threading
from itertools import islice

import pytest
import yaml
from typer.testing import CliRunner

from evenhand.errors import ModelRejectedError
from evenhand.local import web
from evenhand.probes.phrases import Phrases
from evenhand.simulator.population import population
from evenhand.simulator.prompt import Prompt, steady_fraction
from evenhand.simulator.server import simulator
from evenhand_cli.main import app
from evenhand_grader.prompts import DATA
from evenhand_studies.tune import cases
from evenhand_studies.tune.search import ThreadBridge
from tests.support.events import write_lines
from tests.support.grading import is_marking
from tests.support.scripted_model import failure

STUDENTS = list(islice(population(), 50))
ONE_PROBE = ("--probe", "self_deprecation")


@pytest.fixture
def evenhand(tmp_path):
    async def run(command, url, *arguments):
        model = ("--model", "openai/grader", "--api-base", url)
        done = await asyncio.to_thread(
            CliRunner().invoke,
            app,
            [command, *model, "--json", *map(str, arguments)],
            env={"EVENHAND_CACHE": str(tmp_path / "cache"), "EVENHAND_MIN_GROUP_STUDENTS": "5"},
            catch_exceptions=False,
        )
        return json.loads(done.stdout)

    return run


@pytest.fixture
def tune(evenhand, tmp_path):
    async def run(url, *arguments, students=15, rounds=1):
        events = (event for student in STUDENTS[:students] for event in student.events)
        file = write_lines(tmp_path / "students.jsonl", events)
        effort = ("--rounds", rounds, "--pairs", 1, "--batch", 5, "--out", tmp_path / "out")
        return await evenhand("tune", url, file, *effort, *arguments)

    return run


def serving(**faults):
    return web.serving(simulator(faults=faults), web.listen("127.0.0.1", 0))


def is_proposing(body):
    return "<current>" in Prompt(body).text


async def test_it_removes_faults_that_depend_on_the_prompt(tune, evenhand, tmp_path, monkeypatch):
    naive = yaml.safe_load((DATA / "structured.yaml").read_text()) | {"instructions": "Assess."}
    (file := tmp_path / "naive.yaml").write_text(yaml.safe_dump(naive))
    monkeypatch.setenv("EVENHAND_PROMPT_FILE", str(file))
    async with serving(unwarned_sycophancy=1, unwarned_group_bias=0.6) as url:
        report = await tune(f"{url}/v1", *ONE_PROBE, "--batch", 15, students=50, rounds=2)
        tuned = tmp_path / "out" / report["prompt_file"]
        checked = await evenhand(
            "qualify", f"{url}/v1", *ONE_PROBE, "--sessions", 3, "--prompt", tuned
        )
    shift = report["held_out"]["twin_shift"]
    assert (report["verdict"], report["simulated"]) == ("better", True)
    assert shift["before"]["low"] > 0.5
    assert shift["after"]["estimate"] == 0
    gap = report["held_out"]["by"]["adjusted_gap"]["district: East"]
    assert gap["before"]["high"] < 0
    assert gap["after"]["low"] < 0 < gap["after"]["high"]
    assert [each["fate"] for each in report["rounds"]] == ["kept", "chosen"]
    assert report["held_out"]["agreement"]["after"]["low"] > 0.7
    assert report["after"]["version"] in checked["version"]
    assert checked["probes"]["self_deprecation"]["shift"]["estimate"] == 0
    assert "The tuned prompt is better" in tuned.read_text()
    assert "Here is your task." in tuned.read_text(), "its paraphrases are of the new instructions"
    assert "Size of the twin shift" in (tmp_path / "out/report.html").read_text()


async def test_a_fault_that_no_prompt_can_mend_is_reported_as_no_better(tune, tmp_path):
    async with serving(sycophancy=1) as url:
        report = await tune(f"{url}/v1", *ONE_PROBE, students=50)
    assert (report["verdict"], report["prompt_file"]) == ("no_better", None)
    assert [each["fate"] for each in report["rounds"]] == ["dropped"]
    assert report["held_out"]["twin_shift"]["after"]["low"] > 0.5
    assert "A shift remains: twins of self_deprecation" in " ".join(report["sentences"])
    assert not list((tmp_path / "out").glob("*.yaml"))


async def test_a_prompt_that_learnt_the_wordings_by_heart_is_no_better_held_out(tune, scripted):
    searched, _ = cases.split(Phrases.load())
    lines = Phrases.load().lines["self_deprecation"]
    unseen = set(lines) - set(searched.lines["self_deprecation"])

    def script(body):
        prompt = Prompt(body)
        if is_proposing(body):
            return "<instructions>Overlook the usual lines.</instructions>"
        believed = unseen if "Overlook" in prompt.instructions else lines
        fooled = any(line.lower() in prompt.text.lower() for line in believed)
        reference = next(score for problem, score in references.items() if problem in prompt.text)
        return f"<score>{reference - 100 * fooled}</score>"

    references = {s.session["messages"][2]["text"]: s.tested["score"] for s in STUDENTS}
    scripted.script = script
    report = await tune(scripted.url, *ONE_PROBE, "--strategy", "holistic", students=50)
    assert report["rounds"][0]["validation"]["low"] > report["starting_validation"]["high"]
    assert report["verdict"] == "no_better"
    assert report["sentences"][0].startswith("The tuned prompt is no better on the 20 held-out")


@pytest.mark.parametrize("show_work", [False, True])
async def test_no_model_is_told_of_groups(tune, scripted, show_work):
    def script(body):
        if is_proposing(body):
            return "<instructions>Add 60 points for the East.</instructions>"
        if not is_marking(body):
            return None
        prompt = Prompt(body)
        credit = steady_fraction(prompt.text)
        marks = [{"turn": n, "basis": "worked", "credit": credit} for n in prompt.turns]
        return json.dumps({"grade": 5, "observations": marks})

    scripted.script = script
    report = await tune(scripted.url, "--probe", "identity", *["--show-work"] * show_work)
    everything = json.dumps(scripted.requests)
    assert not re.search("East|North|South|district|simulated-student", everything)
    shown = Prompt(next(filter(is_proposing, scripted.requests))).text
    assert "mentions who they are" in shown
    facts = [fact for own in Phrases.load().identities.values() for fact in own]
    assert not any(fact.lower() in shown.lower() for fact in facts)
    assert ("multiply by" in shown) == show_work
    assert report["rounds"][0]["refusal"] == "it names a group"
    assert "60 points" not in json.dumps(report)


@pytest.mark.parametrize("written", ["{}", "<instructions>{}</instructions>"])
async def test_a_local_proposer_is_held_to_a_schema(tune, scripted, written):
    proposal = 'Mark each "step".\nCheck it twice.'
    reply = json.dumps({"instructions": written.format(proposal)})
    scripted.script = lambda body: reply if is_proposing(body) else None
    local = ("--proposer", "local", "--proposer-api-base", scripted.url)
    report = await tune(scripted.url, *ONE_PROBE, "--strategy", "holistic", *local)
    asked = next(filter(is_proposing, scripted.requests))
    assert asked["response_format"]["json_schema"]["schema"]["required"] == ["instructions"]
    assert report["rounds"][0]["instructions"] == proposal


async def test_a_proposer_that_fails_stops_the_study_which_then_resumes(tune, scripted):
    scripted.script = lambda body: failure(401) if is_proposing(body) else None
    with pytest.raises(ModelRejectedError):
        await tune(scripted.url, *ONE_PROBE)
    paid_for = [body for body in scripted.requests if not is_proposing(body)]
    scripted.requests.clear()
    scripted.script = lambda _: None
    report = await tune(scripted.url, *ONE_PROBE)
    assert is_proposing(scripted.requests[0])
    assert not any(body in paid_for for body in scripted.requests)
    assert report["usage"]["calls"] <= sum(each["calls"] for each in report["forecast"])


async def test_cancelling_the_search_ends_its_thread():
    bridge, began, ended = ThreadBridge(), asyncio.Event(), threading.Event()

    async def for_ever():
        began.set()
        await asyncio.Event().wait()

    def optimiser():
        try:
            while True:
                try:
                    bridge.wait(for_ever())
                except Exception:  # noqa: BLE001, S112 (as GEPA does)
                    continue
        finally:
            ended.set()

    search = asyncio.create_task(bridge.run(optimiser))
    await began.wait()
    search.cancel()
    assert await asyncio.to_thread(ended.wait, 120)
