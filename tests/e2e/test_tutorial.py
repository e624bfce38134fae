"""The tutorial's commands, as written but for the ports."""

import asyncio
import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from evenhand_cli.main import app
from tests.support.stack import TOKEN, Client, eventually

ROOT = Path(__file__).parents[2]


async def test_three_exports_lead_to_a_verdict(spawn, tmp_path, monkeypatch):
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    simulate, up, *rest = map(shlex.split, re.findall(r"^evenhand (.*)", page, re.MULTILINE))
    *sends, export, audit = rest
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVENHAND_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("EVENHAND_TOKEN", TOKEN)
    model = spawn(*simulate)
    server = await spawn(*(word.replace(":8100", f":{model.port}") for word in up)).ready()
    monkeypatch.setenv("EVENHAND_URL", server.url)

    async def run(arguments):
        done = await asyncio.to_thread(CliRunner().invoke, app, arguments, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return done.stdout

    for send in sends:
        assert re.search(r"\b90 accepted, 0 \w+, 0 rejected", await run(send))
    async with Client(server.url) as client:

        async def whole_report():
            report = (await client.get("/v1/fairness")).json()
            return report.get("used") == 90 and report

        groups = (await eventually(whole_report, 60))["by"]["ethnicity"]["groups"]
    assert groups["Hispanic or Latino"]["verdict"] == "under_scored"
    await run(export)
    await run(audit)
    assert "Hispanic or Latino" in (tmp_path / "report.html").read_text(encoding="utf-8")
