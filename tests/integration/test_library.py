"""The public namespace, as a program that imports it sees it."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import httpx
import polars as pl
import pytest
from typer.testing import CliRunner

import evenhand
from evenhand.probes.battery import ProbeSettings
from evenhand_cli.main import app
from evenhand_grader.settings import GraderSettings
from tests.support.events import session
from tests.support.stack import TOKEN

SCORES = Path(__file__).parents[2] / "examples/scores.csv"
COLUMNS = {"score": "score", "reference": "test", "by": ["language"], "student": "student"}


def test_every_public_name_is_there_without_litellm():
    program = (
        "import sys, evenhand; assert not {'numpy', 'pydantic'} & sys.modules.keys();"
        "[getattr(evenhand, name) for name in evenhand.__all__];"
        "assert 'litellm' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


def test_audit_gives_what_the_command_prints_from_a_path_or_a_frame():
    options = "--score score --reference test --by language --student student --json"
    printed = json.loads(CliRunner().invoke(app, ["audit", str(SCORES), *options.split()]).stdout)
    assert evenhand.audit(str(SCORES), **COLUMNS) == printed
    assert evenhand.audit(pl.read_csv(SCORES), **COLUMNS)["by"] == printed["by"]
    with pytest.raises(evenhand.InputError, match="nonesuch"):
        evenhand.audit(SCORES, **COLUMNS | {"by": "nonesuch"})


def test_a_stated_encoding_reaches_the_reader(tmp_path):
    rows = (f"{900 + n},{905 + n},{('Français', 'Zoë')[n % 2]}" for n in range(40))
    (file := tmp_path / "mac.csv").write_bytes("\r".join(("s,t,g", *rows)).encode("mac_roman"))
    options = "--score s --reference t --by g --json --encoding mac-roman"
    printed = json.loads(CliRunner().invoke(app, ["audit", str(file), *options.split()]).stdout)
    assert set(printed["by"]["g"]["groups"]) == {"Français", "Zoë"}
    assert evenhand.audit(file, score="s", reference="t", by="g", encoding="mac-roman") == printed


async def test_the_client_sends_models_and_mappings_in_batches(start):
    url = (await start()).running.url
    tests = [
        evenhand.TestScored(student_id=f"u{n}", score=900, taken_at="2026-03-04")
        for n in range(600)
    ]

    def use():
        with evenhand.Client(url, token=TOKEN) as client:
            sent = client.send([*tests, {"type": "nonsense"}, session()])
            return sent, client.session("s1", wait=True), client.fairness(), client.erase("u1")

    sent, result, fairness, erased = await asyncio.to_thread(use)
    assert (sent["accepted"], [each["index"] for each in sent["rejected"]]) == (601, [600])
    assert (result["status"], "by" in fairness, bool(erased)) == ("graded", True, True)


async def test_the_client_waits_as_long_as_it_is_told(monkeypatch):
    answers = [httpx.Response(503, headers={"Retry-After": "7"}), httpx.Response(200, json={})]
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    transport = httpx.MockTransport(lambda _: answers.pop(0))
    async with evenhand.AsyncClient(
        httpx.AsyncClient(base_url="http://e", transport=transport)
    ) as client:
        assert (await client.fairness(), waits) == ({}, [7])


@pytest.mark.parametrize("written", ["a,b", '["a", "b"]'])
def test_a_list_in_a_setting_is_json_or_commas(monkeypatch, written):
    for name in ("ENSEMBLE_MODELS", "PROBE_ONLY"):
        monkeypatch.setenv(f"EVENHAND_{name}", written)
    assert GraderSettings.load().ensemble_models == ("a", "b")
    assert ProbeSettings.load().probe_only == "a,b"


def test_a_client_that_is_never_closed_lets_the_program_end():
    program = "import evenhand; client = evenhand.Client('http://127.0.0.1:9', token='t')"
    assert subprocess.run([sys.executable, "-c", program], check=False, timeout=120).returncode == 0
