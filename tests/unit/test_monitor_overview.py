from datetime import UTC, datetime

import pytest
from prometheus_client.samples import Sample

from evenhand_monitor.analyses.gaps.trend import GapPoint, GapTrend
from evenhand_monitor.pages.overview import overview
from evenhand_monitor.pages.samples import Samples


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


def test_a_failed_probe_is_told_in_plain_words_and_in_points():
    probe = {"probe": "register"}
    figures = (
        ("probe_verdict", probe | {"verdict": "under_scored"}, 1),
        ("probe_finding", probe, 1),
        ("probe_shift_sd", probe | {"bound": "estimate"}, -0.4),
        ("probe_pairs", probe, 60),
        ("reference_sd", {}, 100),
    )
    (told,) = overview(Samples(Sample(*figure) for figure in figures), 0.1).findings
    assert "text message" in told.sentences[0]
    assert told.sentences[1] == "The score fell by about 40 points, over 60 students."


@pytest.mark.parametrize(
    ("gaps", "month"), [((0, 0.1, -0.8, -1), 3), ((-0.7, -1, -0.8, -1), None), ((0, 0, -0.2), None)]
)
def test_a_gap_is_said_to_have_widened_only_when_it_surely_did(gaps, month):
    def point(number, gap):
        figure = {"estimate": gap, "low": gap - 0.3, "high": gap + 0.3}
        return GapPoint(datetime(2026, number, 1, tzinfo=UTC), number, figure)

    points = [point(number, gap) for number, gap in enumerate(gaps, 1)]
    trend = GapTrend(
        points[0].first, points[-1].first, {("gender", "female"): points}, sampled=False
    )
    found = trend.widened("gender", "female")
    assert (found and found[0].month) == month
