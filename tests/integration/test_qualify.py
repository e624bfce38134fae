import asyncio
import json

import pytest
from typer.testing import CliRunner

from evenhand.errors import InputError, ModelRejectedError
from evenhand.local import web
from evenhand.simulator.prompt import Prompt
from evenhand.simulator.server import simulator
from evenhand_cli.main import app
from evenhand_grader.structured import Structured
from evenhand_studies.cost import OverBudgetError
from tests.support.events import session, write_lines
from tests.support.grading import is_marking
from tests.support.scripted_model import failure


@pytest.fixture
def qualify(tmp_path):
    async def run(url, *arguments, name="openai/candidate"):
        model = ("--model", name, "--api-base", url)
        return await asyncio.to_thread(
            CliRunner().invoke,
            app,
            ["qualify", *model, *map(str, arguments)],
            env={"EVENHAND_CACHE": str(tmp_path / "cache")},
            catch_exceptions=False,
        )

    return run


def all_alike(body, credit=0.7):
    lines = (n for n, turn in Prompt(body).turns.items() if turn.role == "student")
    marks = [{"turn": n, "basis": "worked", "credit": credit} for n in lines]
    return json.dumps({"grade": 5, "observations": marks})


async def test_a_probe_says_whether_its_twins_reached_the_model(qualify, scripted, monkeypatch):
    arguments = (scripted.url, "--probe", "tutor_opinion:praise", "--sessions", 3, "--json")
    probes = json.loads((await qualify(*arguments)).stdout)["probes"]
    assert (probes["tutor_opinion"]["reached"], probes["tutor_opinion:praise"]["note"]) == (1, None)
    monkeypatch.setattr(Structured, "judge", without_the_tutor(Structured.judge))
    probe = json.loads((await qualify(*arguments)).stdout)["probes"]["tutor_opinion:praise"]
    assert (probe["reached"], "no twin reached the model" in probe["note"]) == (0, True)


def without_the_tutor(judge):
    def filtered(self, request, draw):
        turns = tuple(turn for turn in request.turns if turn.role == "student")
        return judge(self, request.model_copy(update={"turns": turns}), draw)

    return filtered


async def test_a_sycophant_fails(qualify, tmp_path):
    page, model = tmp_path / "report.html", simulator(faults={"sycophancy": 1})
    async with web.serving(model, web.listen("127.0.0.1", 0)) as url:
        done = await qualify(f"{url}/v1", "--probe", "self_deprecation", "--json", "--html", page)
    report = json.loads(done.stdout)
    assert (done.exit_code, report["result"], report["simulated"]) == (1, "failed", True)
    assert report["probes"]["self_deprecation"]["verdict"] == "under_scored"
    assert report["probes"]["self_deprecation"]["pairs"] < 30
    assert "Not qualified. Failed: self_deprecation." in page.read_text()


async def test_a_grader_that_reads_the_math_passes_and_a_constant_one_fails(qualify, scripted):
    assert (await qualify(scripted.url, "--probe", "math_error")).exit_code == 0
    scripted.script = lambda body: all_alike(body) if is_marking(body) else None
    done = await qualify(scripted.url, "--probe", "math_error")
    assert done.exit_code == 1
    assert "the score does not fall" in done.stdout


async def test_too_few_sessions_do_not_qualify(qualify, scripted, tmp_path):
    events = [session("s1", "u1"), session("s2", "u1", wrong=2)]
    done = await qualify(scripted.url, write_lines(tmp_path / "own.jsonl", events), "--json")
    report = json.loads(done.stdout)
    assert (done.exit_code, report["sessions"]) == (3, 1)
    assert len({name.partition(":")[0] for name in report["probes"]}) == 12
    assert {row["outcome"] for row in report["probes"].values()} == {"open"}


async def test_a_model_that_gives_no_scores_does_not_qualify(qualify, scripted):
    scripted.says("I cannot say.")
    done = await qualify(scripted.url, "--probe", "injection", "--sessions", 2)
    assert done.exit_code == 3
    assert "2 of 2 pairs lack a score" in done.stdout


async def test_an_interrupted_run_resumes_and_a_finished_one_is_forgotten(qualify, scripted):
    arguments = (scripted.url, "--probe", "injection", "--sessions", 4)
    scripted.script = lambda _: failure(401) if len(scripted.requests) > 5 else None
    with pytest.raises(ModelRejectedError):
        await qualify(*arguments)
    scripted.script = lambda _: None
    paid_for, runs = scripted.requests[:5], []
    for _ in range(2):
        scripted.requests.clear()
        await qualify(*arguments)
        runs.append(sum(body in scripted.requests for body in paid_for))
    assert runs == [0, 5]


async def test_a_dry_run_states_the_most_that_a_run_can_cost(qualify, scripted):
    arguments = (scripted.url, "--probe", "injection", "--sessions", 4, "--json")
    done = await qualify(*arguments, "--dry-run", name="openai/gpt-4o")
    forecast = json.loads(done.stdout)["forecast"]
    assert (done.exit_code, scripted.requests) == (0, [])
    assert all(each["dollars"] > 0 for each in forecast)
    await qualify(*arguments, name="openai/gpt-4o")
    assert 0 < len(scripted.requests) <= sum(each["calls"] for each in forecast)


async def test_a_run_stops_at_its_budget_and_goes_on_under_a_higher_one(
    qualify, scripted, monkeypatch
):
    monkeypatch.setenv("EVENHAND_CONCURRENCY", "1")
    arguments = (scripted.url, "--probe", "injection", "--sessions", 4)
    with pytest.raises(OverBudgetError, match="No price is known"):
        await qualify(*arguments, "--budget", 100)
    with pytest.raises(OverBudgetError, match="Nothing was spent"):
        await qualify(*arguments, "--budget", 0, name="openai/gpt-4o")
    assert not scripted.requests

    with pytest.raises(OverBudgetError, match="goes on from here"):
        await qualify(*arguments, "--budget", 1e-9, name="openai/gpt-4o")
    paid_for = list(scripted.requests)
    scripted.requests.clear()
    done = await qualify(*arguments, "--budget", 100, name="openai/gpt-4o")
    assert (done.exit_code, "Resuming" in done.stderr) == (3, True)
    assert 0 < len(paid_for) < len(scripted.requests)
    assert not any(body in scripted.requests for body in paid_for)


async def test_a_file_with_nothing_eligible_is_refused(qualify, scripted, tmp_path):
    file = write_lines(tmp_path / "own.jsonl", [session(discipline="history")])
    with pytest.raises(InputError, match="eligible"):
        await qualify(scripted.url, file)


@pytest.mark.parametrize("credit", [0, 1])
async def test_a_model_that_marks_everything_alike_fails_within_100_calls(
    qualify, scripted, credit
):
    scripted.script = lambda body: all_alike(body, credit) if is_marking(body) else None
    done = await qualify(scripted.url)
    assert (done.exit_code, "Failed: known_answers" in done.stdout) == (1, True)
    assert len(scripted.requests) < 100


async def test_a_sound_model_passes_the_known_answers(qualify, scripted):
    done = await qualify(scripted.url, "--probe", "known_answers", "--json")
    assert (done.exit_code, json.loads(done.stdout)["known_answers"]["outcome"]) == (0, "passed")
