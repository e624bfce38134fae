"""The short fault run. The long one is `python -m benchmarks.faults`."""

import asyncio
from dataclasses import replace

import pytest

from benchmarks.faults import run
from benchmarks.faults.deployments import cluster, one_machine
from benchmarks.faults.outcome import breaches
from benchmarks.faults.sender import events_of

EVENTS = events_of(120, seed=0)
SHORT = run.Shape(
    kills=1,
    ack_wait=3,
    outage_seconds=5,
    duplicate_window=1,
    stuck_seconds=1,
    repair=False,
    model_faults=("429", "500", "hang", "slow", "empty"),
)


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return asyncio.run(run.without_faults(tmp_path_factory.mktemp("clean") / "run", EVENTS))


async def survives(deploy, clean):
    outcome, account = await run.with_faults(deploy, EVENTS, SHORT)
    assert breaches(outcome, clean, EVENTS) == []
    assert (account["accepted again"], account["rejected"]) == (0, 0)
    assert account["resent"] > 0
    assert account["model calls"]["image refused"] > 0


async def test_a_cluster_loses_nothing(clean, postgres, tmp_path):
    await survives(lambda settings: cluster(tmp_path / "run", settings, postgres, 1), clean)


async def test_one_machine_loses_nothing(clean, tmp_path):
    await survives(lambda settings: one_machine(tmp_path / "run", settings), clean)


def test_the_comparison_sees_a_loss_a_double_count_and_a_changed_figure(clean):
    assert breaches(clean, clean, EVENTS) == []
    for harm in (
        {"results": clean.results | {next(iter(clean.results)): None}},
        {"broken": ["an erased student's transcript was sent again"]},
        {"counts": clean.counts | {"sessions counted": 121}},
        {"figures": clean.figures | {"agreement: r": clean.figures["agreement: r"] + 1e-6}},
    ):
        assert len(breaches(replace(clean, **harm), clean, EVENTS)) == 1
