from datetime import UTC, datetime

import pytest

from evenhand.fairness.settings import FairnessSettings
from evenhand.probes.evidence import ProbeStatus
from evenhand.stats.sequences import Estimate
from evenhand_monitor.analyses.gaps.ledger import GraderLedger
from evenhand_monitor.analyses.gaps.trend import GapPoint, GapTrend
from evenhand_monitor.analyses.marks.report import MarkedDimension, MarkedGroup, MarksReport
from evenhand_monitor.pages import marks
from evenhand_monitor.pages.overview import GraderFigures, overview


@pytest.mark.parametrize(
    ("verdict", "outcome", "shown"),
    [
        ("under_scored", "passed", "passed"),  # the score fell, as it must
        ("within_tolerance", "failed", "failed"),
        ("stale", "open", "stale"),
        ("stale", "failed", "failed"),
        ("not_enough_evidence", "open", "not_enough_evidence"),
    ],
)
def test_a_probe_is_shown_by_its_finding_and_never_passes_unrun(verdict, outcome, shown):
    probe = ProbeStatus(probe="math_error", verdict=verdict, outcome=outcome)
    assert [line.verdict for line in overview(GraderFigures(probes=[probe]), 0.1).probes] == [shown]


def test_a_failed_probe_is_told_in_plain_words_and_in_points():
    shift = Estimate(-0.4, -0.6, -0.2)
    probe = ProbeStatus(
        probe="register", verdict="under_scored", outcome="failed", shift=shift, pairs=60
    )
    report = GraderLedger("evenhand", FairnessSettings()).report([]) | {"reference_sd": 100}
    (told,) = overview(GraderFigures(report, [probe]), 0.1).findings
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


@pytest.mark.parametrize(("reach", "shown"), [(0.5, -0.5), (4650, None)])
def test_a_probes_interval_that_rules_nothing_out_is_not_shown(reach, shown):
    probe = ProbeStatus(probe="register", shift=Estimate(0, -reach, reach), pairs=2)
    assert [line.low for line in overview(GraderFigures(probes=[probe]), 0.1).probes] == [shown]


def test_a_rounded_count_of_marks_says_so_and_an_exact_one_does_not():
    group = MarkedGroup(students=0, students_seen=0)
    report = MarksReport(given=35, marked=10, by={"iep": MarkedDimension(groups={"yes": group})})
    said = marks.section(report, 0.1)
    for wanted in ("<dd>35</dd>", "<dd>At least 10</dd>", ">fewer than 10</td>"):
        assert wanted in said
