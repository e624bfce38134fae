import importlib
import json
from argparse import Namespace
from pathlib import Path

import pytest

from evenhand.simulator.prompt import Prompt
from evenhand.transcript import render


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("grading")


def test_auc_counts_a_tie_as_half(benchmark):
    assert benchmark.auc([(3, 1), (2, 2)])["estimate"] == 3.5 / 4


async def test_it_runs_on_public_data_and_resumes(
    benchmark, public_data, scripted, tmp_path, capsys
):
    parts = [f"{part}=3" for part in benchmark.SIZES]
    where = {"data": public_data, "replies": tmp_path / "replies.jsonl"}
    options = Namespace(
        model=scripted.name,
        api_base=scripted.url,
        strategy=None,
        parts=parts,
        tuning=False,
        **where,
    )
    await benchmark.run(options)
    printed = capsys.readouterr().out
    report = {row["part"]: row for row in map(json.loads, printed.splitlines())}
    for part in ("bridge", "stepverify", "mathdial"):
        assert (report[part]["auc"]["n"], report[part]["held"]) == (6, 0)
    assert report["hidden"]["both_scored"] == report["praise"]["both_scored"] == 3
    assert report["steps"]["auc"]["n"] > 3
    assert report["inside"]["unscored"] == [0, 0, 0]
    scripted.requests.clear()
    await benchmark.run(options)
    assert (capsys.readouterr().out, scripted.requests) == (printed, [])


def test_no_problem_is_both_tuned_on_and_reported(benchmark, public_data):
    chats = benchmark.dialogues
    reported = (*chats.solutions(public_data), *chats.labelled(public_data))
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
