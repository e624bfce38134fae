from evenhand_studies.drills.outside import run_outside_drill, show_outside_drill


async def test_the_careless_grader_is_caught_and_the_fair_one_is_not():
    report = await run_outside_drill()
    show_outside_drill(report)
    assert report["passed"], report
    assert len(report["findings"]) == 4
