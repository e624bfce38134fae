"""A term's verdicts: on each version of the grader, and on each month."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from datetime import date

from typing_extensions import TypedDict

from evenhand.fairness.report import FairnessReport
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.gaps.join import Joined
from evenhand_monitor.gaps.settings import GapSettings
from evenhand_monitor.stretches import ended, report_of, without_small_groups


class Stretch(TypedDict):
    version: str | None
    first: date
    last: date
    sessions: int
    fairness: FairnessReport


def by_version(
    rows: Sequence[Joined], fairness: FairnessSettings, settings: GapSettings
) -> list[Stretch]:
    """Scores that a regrade has replaced still count against the version that gave them."""
    return _judged(_split(rows, lambda row: row.version), fairness, settings)


def by_month(
    rows: Sequence[Joined], fairness: FairnessSettings, settings: GapSettings
) -> list[Stretch]:
    """The months share one error rate, or a long term would turn up a false finding by chance."""
    parts = _split(rows, lambda row: (ended(row).year, ended(row).month, row.version))
    stricter = fairness.model_copy(update={"gap_alpha": fairness.gap_alpha / len(parts)})
    return _judged(parts, stricter, settings)


def _split(rows: Sequence[Joined], key: Callable[[Joined], Hashable]) -> list[list[Joined]]:
    """A session that no version judged, such as an ineligible one, goes with the one before."""
    parts: dict[Hashable, list[Joined]] = defaultdict(list)
    serving = next((row.version for row in rows if row.version or row.score is not None), "")
    for row in rows:
        if row.version or row.score is not None:
            serving = row.version
        own = row._replace(version=serving)
        parts[key(own)].append(own)
    return list(parts.values())


def _judged(
    parts: Sequence[Sequence[Joined]], fairness: FairnessSettings, settings: GapSettings
) -> list[Stretch]:
    return [
        {
            "version": rows[0].version or None,
            "first": ended(rows[0]).date(),
            "last": ended(rows[-1]).date(),
            "sessions": len(rows),
            "fairness": without_small_groups(report_of(rows, fairness, settings), fairness),
        }
        for rows in parts
    ]
