import re
from pathlib import Path

from evenhand_studies.drills.repair import run_repair

RUNBOOK = Path(__file__).parents[2] / "docs/runbooks/group-under-scored.md"


async def test_the_runbook_leads_from_the_alert_to_repaired_scores():
    report = await run_repair()
    assert report["passed"], report["checks"][-1]
    assert "known-bad" in " ".join(check["check"] for check in report["checks"])
    written = re.findall(r"^evenhand (\S+)", RUNBOOK.read_text(), re.MULTILINE)
    assert [ran["command"].split()[1] for ran in report["commands"]] == written
