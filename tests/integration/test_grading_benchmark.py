import importlib
from argparse import Namespace
from pathlib import Path

import pytest


@pytest.fixture
def benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("grading")


def test_auc_counts_a_tie_as_half(benchmark):
    assert benchmark.auc([(3, 1), (2, 2)])["estimate"] == 3.5 / 4


async def test_it_runs_on_mathdial_and_resumes(benchmark, public_data, scripted, tmp_path):
    sizes = {"dialogues": 4, "pairs": 2, "shifts": 2, "tuning": True, "strategy": None}
    where = {"data": public_data, "replies": tmp_path / "replies.jsonl"}
    options = Namespace(model=scripted.name, api_base=scripted.url, **sizes, **where)
    report = await benchmark.run(options)
    for arm in ("holistic", "rubric", "rubric + critic"):
        assert (report[arm]["auc"]["n"], report[arm]["held"]) == (4, 0)
        assert report[arm]["unscored"]["estimate"] == 0
    assert report["rubric"]["tokens"] < report["rubric + critic"]["tokens"]
    scripted.requests.clear()
    assert (await benchmark.run(options), scripted.requests) == (report, [])
