"""The fairness report of some sessions alone, such as a month's, by the live monitor's method."""

from collections.abc import Sequence
from datetime import UTC, datetime

from evenhand.fairness.report import FairnessReport
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.gaps.join import Joined
from evenhand_monitor.gaps.ledger import Ledger
from evenhand_monitor.gaps.settings import GapSettings


def report_of(
    rows: Sequence[Joined], fairness: FairnessSettings, settings: GapSettings
) -> FairnessReport:
    """The rows are one grader's, at least one, and are taken as a single series."""
    ledger = Ledger(fairness, settings)
    ledger.change([row._replace(version="", stands=True) for row in rows], 1)
    return ledger.grader(rows[0].grader).report([])


def without_small_groups(report: FairnessReport, fairness: FairnessSettings) -> FairnessReport:
    """For a page that many read, where even the name and size of a tiny group says too much."""
    fewest = fairness.min_group_students
    by = {
        by: dimension
        | {
            "groups": {
                name: group
                for name, group in dimension["groups"].items()
                if max(group["students"], group["students_seen"]) >= fewest or group["finding"]
            }
        }
        for by, dimension in report["by"].items()
    }
    return {**report, "by": by}


def ended(row: Joined) -> datetime:
    return datetime.fromtimestamp(row.ended_at, UTC)
