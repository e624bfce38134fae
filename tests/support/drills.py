"""Running a drill inside a test, where the model client is imported once for all of them."""

from evenhand_studies.drills.planted_faults import SCENARIOS, run_drill, show


async def drilled(fault):
    """What fired besides the fault's known consequences."""
    report = await run_drill(fault, SCENARIOS[fault])
    show(report)
    assert report["passed"], report
    return {row["finding"] for row in report["findings"] if row["kind"] != "consequence"}
