import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.events import session, write_lines
from tests.support.stack import evenhand

ROOT = Path(__file__).parents[2]


def test_help_imports_nothing_heavy():
    code = "import sys, evenhand_cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"litellm", "numpy", "pydantic", "sqlalchemy", "fastapi", "httpx"} & set(loaded)


def test_commands_that_only_call_a_route_import_nothing_of_the_services():
    modules = ("sending", "operating.incidents", "operating.rollouts")
    imports = ", ".join(f"evenhand_cli.{module}" for module in modules)
    code = f"import sys, {imports}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"alembic", "fastapi", "nats", "scipy", "sqlalchemy"} & set(loaded)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "missing.jsonl"], "missing.jsonl"),
        (["grade", "any.jsonl", "--strategy", "vibes"], "STRATEGY"),
        (["serve", "grader"], "EVENHAND_MODEL"),
        (["serve", "nothing"], "Choose from ingest"),
        (["serve", "ingest"], "EVENHAND_DATABASE_URL"),
    ],
)
async def test_bad_use_exits_2_and_names_the_cause(arguments, cause):
    ran = await evenhand(*arguments)
    assert ran.returncode == 2
    assert cause in ran.stderr
    assert "Traceback" not in ran.stderr


async def test_the_bridge_excerpts_are_ineligible(public_data, tmp_path):
    excerpts = json.loads((public_data / "bridge/validation.json").read_text())
    events = [
        session(
            f"bridge-{number}",
            messages=[{"role": turn["user"], "text": turn["text"]} for turn in excerpt["c_h"]],
        )
        for number, excerpt in enumerate(excerpts)
    ]
    graded = await evenhand("grade", write_lines(tmp_path / "bridge.jsonl", events), "--json")
    results = [json.loads(line) for line in graded.stdout.splitlines()]
    assert (graded.returncode, len(results)) == (0, len(excerpts))
    for result in results:
        assert (result["status"], result["score"]) == ("ineligible", None)
        assert "fewer than 15 messages" in result["reason"]


async def test_the_demo_runs_from_a_wheel_outside_the_checkout(tmp_path, monkeypatch):
    subprocess.run(["uv", "build", "--quiet", "--wheel", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))  # wins over the editable install
    monkeypatch.chdir(tmp_path)
    demo = await evenhand("demo", "--model", "simulator")
    assert demo.returncode == 0, demo.stderr
    for expected in ("sample-equations  graded", "simulated", "ineligible", "/metrics"):
        assert expected in demo.stdout
    assert "not enough evidence" in demo.stdout.lower()
