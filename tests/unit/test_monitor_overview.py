import pytest
from prometheus_client.samples import Sample

from evenhand_monitor.page.overview import overview
from evenhand_monitor.page.samples import Samples


@pytest.mark.parametrize(
    ("verdict", "finding", "shown"),
    [
        ("under_scored", 0, "passed"),  # the score fell, as it must
        ("within_tolerance", 1, "failed"),
        ("stale", 0, "stale"),
        ("stale", 1, "failed"),
        ("not_enough_evidence", 0, "not_enough_evidence"),
    ],
)
def test_a_probe_is_shown_by_its_finding_and_never_passes_unrun(verdict, finding, shown):
    probe = {"probe": "math_error"}
    samples = Samples(
        [
            Sample("evenhand_probe_verdict", probe | {"verdict": verdict}, 1),
            Sample("evenhand_probe_finding", probe, finding),
        ]
    )
    assert [line.verdict for line in overview(samples, 0.1).probes] == [shown]
