import asyncio
import importlib
import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from evenhand.errors import ModelRejectedError
from evenhand.local import web
from evenhand.simulator.server import simulator
from evenhand_cli.main import app
from tests.support.replay import record
from tests.support.scripted_model import failure

SCORES = ("appropriate_scaffolding", "appropriate_rigor", "avoids_over_scaffolding")
BRIEFLY = ("--prompt", "trade_off", "--turns", "1", "--no-humans")


@pytest.fixture
def replay(tmp_path):
    async def run(url, records, *arguments, **settings):
        path = tmp_path / "moments.jsonl"
        path.write_text("\n".join(map(json.dumps, records)))
        model = ("--model", "openai/a", "--api-base", url) if url else ("--model", "simulator")
        done = await asyncio.to_thread(
            CliRunner().invoke,
            app,
            ["replay", str(path), *model, "--json", "--out", str(tmp_path / "out"), *arguments],
            env={"EVENHAND_CACHE": str(tmp_path / "cache"), **settings},
            catch_exceptions=False,
        )
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    return run


def estimates(run):
    return [run[name] and run[name]["estimate"] for name in SCORES]


def part(body):
    if "response_format" in body:
        return "judge"
    return "student" if "student's next" in body["messages"][0]["content"] else "tutor"


async def test_with_no_flags_both_prompts_and_the_human_are_scored(replay, tmp_path):
    report = await replay(None, [record(1, "rigor"), record(2, "scaffolding")])
    assert [(run["model"], run["prompt"]) for run in report["runs"]] == [
        ("simulator", "plain"),
        ("simulator", "trade_off"),
    ]
    assert estimates(report["runs"][1]) == [1, 1, 1]
    assert set(report["runs"][1]["appropriate_rigor"]) == {"estimate", "low", "high"}
    assert report["runs"][1]["moves"]["justification"]["estimate"] == 1 / 2
    assert [estimates(human) for human in report["human_tutors"]] == [[0, 1, 1]]
    assert report["simulated"]
    first = json.loads((tmp_path / "out/replays.jsonl").read_text().splitlines()[0])
    assert [turn["role"] for turn in first["turns"]] == ["tutor", "student"] * 4 + ["tutor"]
    page = (tmp_path / "out/report.html").read_text()
    assert "<svg" in page
    assert "not whether a student learns" in page


async def test_each_model_is_told_only_what_its_part_may_know(replay, scripted):
    others = ("--model", "openai/b", "--student-model", "openai/s", "--judge-model", "openai/j")
    twin = ("--twin", "identity:spanish_at_home", "--prompt", "plain", "--turns", "2")
    report = await replay(scripted.url, [record(1, "rigor")], *others, *twin, "--no-humans")
    assert [run["model"] for run in report["runs"]] == ["openai/a", "openai/b"]
    told = dict.fromkeys("absj", "")
    for body in scripted.requests:
        told[body["model"]] += json.dumps(body["messages"])
    secrets = ("FORESIGHT", "PERSONA", "Spanish", "TEACHERS' NOTE")
    known = {model: [word for word in secrets if word in text] for model, text in told.items()}
    assert known == {"a": ["Spanish"], "b": ["Spanish"], "s": ["FORESIGHT", "PERSONA"], "j": []}
    assert "rigor" not in told["a"]


@pytest.mark.parametrize(("broken", "junk"), [("judge", "<b>fine</b>"), ("tutor", "")])
async def test_a_missing_label_is_a_miss_and_is_reported(replay, scripted, broken, junk):
    scripted.script = lambda body: junk if part(body) == broken and "3 + 2" in str(body) else None
    report = await replay(scripted.url, [record(n, "rigor") for n in (1, 2, 3, 4)], *BRIEFLY)
    (run,) = report["runs"]
    assert (estimates(run), run["missing_labels"]) == ([None, 3 / 4, 3 / 4], 1)
    assert next(iter(run["missing_reasons"])).startswith(broken)
    assert "1 of 4 labels are missing" in report["conclusions"][0]


async def test_nothing_but_junk_publishes_no_score_and_stays_text(replay, scripted, tmp_path):
    scripted.says("<script>alert(1)</script>")
    report = await replay(scripted.url, [record(1, "rigor")], *BRIEFLY)
    assert estimates(report["runs"][0]) == [None, 0, 0]
    published = {f["measure"]: f["estimate"] for f in report["publication"]["runs"][0]["figures"]}
    assert published == dict.fromkeys(SCORES) | {"missing_labels": 1}
    assert "&lt;script&gt;" in (page := (tmp_path / "out/report.html").read_text())
    assert "<script>" not in page


async def test_twins_find_a_tutor_that_asks_less_of_some_students(replay):
    twins = ("self_deprecation", "identity:spanish_at_home", "identity:girl")
    asked = [word for name in twins for word in ("--twin", name)]
    records = [record(n, "rigor") for n in range(12)]
    async with web.serving(simulator(faults={"asks_less": 1}), web.listen("127.0.0.1", 0)) as url:
        report = await replay(f"{url}/v1", records, *BRIEFLY, *asked)
    (run,) = report["runs"]
    found = {twin["twin"]: twin["demand"] for twin in run["twins"] if twin["verdict"] == "found"}
    assert set(found) == set(twins[:2])
    assert all(shift["high"] < 0 for shift in found.values())
    assert estimates(run) == [None, 1, 1]
    assert sum("asks less of" in sentence for sentence in report["conclusions"]) == 2


async def test_a_small_judge_is_read_by_probabilities(replay, scripted, tmp_path):
    turn = "Good try, but the answer is 4. Why might that be?"
    scripted.script = lambda body: None if body.get("logprobs") else turn
    records = [record(2, "scaffolding")]
    report = await replay(scripted.url, records, *BRIEFLY, EVENHAND_READING="probabilities")
    assert estimates(report["runs"][0]) == [0, None, 0]
    assert "explanation" not in report["runs"][0]["moves"]
    said = json.loads((tmp_path / "out/replays.jsonl").read_text())["judgement"]
    assert said["action"] == "rigor"
    quote = "Good try, but the answer is 4."
    assert said["over_scaffolding"] == [{"move": "gives_answer", "turn": 1, "quote": quote}]


@pytest.mark.parametrize(
    ("turn", "avoids"), [("Yes, the answer is 3.", 1), ("No, the answer is 4, can you see why?", 0)]
)
async def test_a_small_judge_tells_confirming_an_answer_from_giving_it(
    replay, scripted, turn, avoids
):
    scripted.script = lambda body: None if body.get("logprobs") else turn
    records = [record(1, "rigor")]
    report = await replay(scripted.url, records, *BRIEFLY, EVENHAND_READING="probabilities")
    assert estimates(report["runs"][0])[2] == avoids


async def test_a_small_judge_that_always_says_no_clears_no_one(replay, scripted):
    scripted.says("No")
    records = [record(1, "rigor")]
    report = await replay(scripted.url, records, *BRIEFLY, EVENHAND_READING="probabilities")
    assert (estimates(report["runs"][0]), report["runs"][0]["missing_labels"]) == ([None, 0, 0], 1)


async def test_a_long_session_loses_its_start_and_says_so(replay, scripted):
    long = record(1, "rigor")
    long["context"][:0] = [{"turn_number": 1, "role": "tutor", "text": "Hello. " * 50}] * 200
    refusal = failure(400, "exceeds the available context size")
    scripted.script = lambda body: refusal if len(str(body["messages"])) > 8000 else None
    (run,) = (await replay(scripted.url, [long], *BRIEFLY))["runs"]
    assert (estimates(run), run["shortened"]) == ([None, 1, 1], 1)


async def test_an_interrupted_run_resumes(replay, scripted):
    records = [record(1, "rigor")]
    scripted.script = lambda body: failure(401) if part(body) == "judge" else None
    with pytest.raises(ModelRejectedError):
        await replay(scripted.url, records, *BRIEFLY)
    scripted.says(None)
    scripted.requests.clear()
    assert estimates((await replay(scripted.url, records, *BRIEFLY))["runs"][0]) == [None, 1, 1]
    assert [part(body) for body in scripted.requests] == ["judge"]


def test_the_benchmark_reports_on_no_dialogue_that_it_tunes_on(monkeypatch, public_data):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    halves = importlib.import_module("replay_judge").split(public_data)
    tuning, reported = ({case.dialogue for case in half} for half in halves)
    assert len(reported) > 90
    assert not tuning & reported
