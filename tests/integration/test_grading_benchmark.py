import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from evenhand.simulator.prompt import Prompt
from evenhand.transcript import render


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("grading")


def test_it_runs_on_public_data_and_resumes(benchmark, public_data, tmp_path):
    parts = [f"{part}=3" for part in benchmark.SIZES if part != "steps-upchieve"]
    replies = tmp_path / "replies.jsonl"
    command = [sys.executable, benchmark.__file__, *parts, "--model", "simulator"]
    command += ["--data", public_data, "--replies", replies]

    def run():
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        rows = (json.loads(line) for line in printed.splitlines() if line.startswith("{"))
        return {row["part"]: row for row in rows}

    report = run()
    assert report["stepverify"]["judged"] == 6
    assert report["stepverify"]["baselines"]["one-call prompt"]["judged"] == 6
    assert report["hidden"]["both_scored"] == report["praise"]["both_scored"] == 3
    assert report["steps"]["judged"] > 3
    kept = replies.read_bytes()
    assert (run(), replies.read_bytes()) == (report, kept)


def test_no_problem_is_both_tuned_on_and_reported(benchmark, public_data):
    chats = benchmark.dialogues
    reported = tuple(chats.solutions(public_data))
    reported += tuple([turns] for turns, _ in chats.steps(public_data, "mathdial", tuning=False))

    def problem(turns):
        return (*turns[0].problems, turns[0])[0].text

    tuned = {problem(turns) for turns, _ in chats.steps(public_data, "mathdial", tuning=True)}
    assert tuned
    assert tuned.isdisjoint(problem(turns) for pair in reported for turns in pair)


def test_no_real_students_turn_is_lost_or_altered_on_its_way_to_a_model(benchmark, public_data):
    mathdial = benchmark.dialogues.mathdial
    chats = [
        *benchmark.dialogues.bridge(public_data),
        *(d.turns for d in mathdial.load(public_data)),
    ]
    assert len(chats) == 890
    for turns in chats:
        received = Prompt({"messages": [{"content": render(turns)}]}).turns.values()
        assert ["".join(t.text.split()) for t in received] == [
            "".join(t.text.split()) for t in turns if t.text
        ]
