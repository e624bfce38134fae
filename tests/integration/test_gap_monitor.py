import random

import pytest

from tests.support.events import described, scored


async def test_scores_groups_and_tests_are_joined_in_any_order(start):
    events = []
    for n in range(40):
        student, reference, low = f"u{n}", 900 + 200 * (n % 2), n < 20
        reported = {"type": "score.reported", "session_id": f"s{n}", "student_id": student}
        reported |= {"grader": "old", "score": reference - 50 * low}
        events += [described(student, race="A" if low else "B"), scored(student, reference)]
        events += [reported | {"ended_at": "2026-03-02T16:40:00Z"}]
        events += [scored(student, 0, taken_at="2026-05-01")]  # too far from the session
    random.Random(0).shuffle(events)
    client = await start("ingest", "monitor")
    await client.post_events(*events)
    await client.metric_reaches("evenhand_group_students", 40, grader="old")
    labels = {"grader": "old", "group": "A", "kind": "raw", "bound": "estimate"}
    assert await client.metric("evenhand_gap_sd", **labels) == pytest.approx(-0.5, abs=0.01)


async def test_with_no_data_nothing_reads_as_fair(start):
    client = await start("monitor")
    report = (await client.get("/v1/fairness")).json()
    assert (report["rows"], report["by"], report["agreement"]["qwk"]) == (0, {}, None)
    assert {failure["verdict"] for failure in report["failures"].values()} == {
        "not_enough_evidence"
    }
    assert await client.metric("evenhand_sessions_total") == 0
    assert await client.metric("evenhand_gap_verdict") is None
