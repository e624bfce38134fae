"""The fairness report, from what is known of one series. `audit` and the monitor both end here."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import caveats, failures, losses, sessions
from evenhand.fairness.cohort import Cohort
from evenhand.fairness.gaps import Scale, Spread
from evenhand.fairness.reliability import Reference, ReliabilityRange, is_short
from evenhand.fairness.report import Dimension, FairnessReport, ShapeFinding, rounded
from evenhand.fairness.restarts import REACH, Restarts
from evenhand.fairness.sessions import Sessions
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.shape import FEWEST, Shapes, windows_for_shape
from evenhand.fairness.tally import DRAFT, FINAL, RETEST, ROWS, Tally
from evenhand.fairness.totals import Totals
from evenhand.fairness.verdicts import Cells, GapDecision
from evenhand.fairness.views import Layouts, View, views
from evenhand.stats import agreement
from evenhand.stats.sequences import Floats

SESSIONS_SEEN = 20_000
"""Lost sessions, collapse and drift are judged on this many of the latest sessions."""

_DAY, _DAYS_FOR_A_RATE = 86_400, 7
_FAR_APART_SD = 3
_FAR_WIDER = 4
_MEASURES = ("qwk", "r", "smd", "rmse", "prmse")


@dataclass(frozen=True)
class GapEvidence:
    """All that a fairness report of one series is made from."""

    tally: Tally
    compared: Sessions | None
    """The latest sessions that the tally covers, oldest first; None if they have no order."""
    seen: Sessions
    """The latest sessions of any status. Only this series' have a score."""
    dropped: Mapping[str, int] = field(default_factory=dict)
    cohort: Cohort | None = None
    """The tally's sessions; with `totals`, a sample of them and the latest."""
    totals: Totals | None = None
    sampled: NDArray[np.bool_] | None = None
    """With `totals`, which of the cohort's sessions are the random sample."""

    @classmethod
    def of(
        cls, cohort: Cohort, seen: Sessions, dropped: Mapping[str, int], *, ordered: bool
    ) -> "GapEvidence":
        tally = Tally.of(cohort.sessions, cohort.uncentred)
        dropped = {**dropped, caveats.IMPOSSIBLE: cohort.impossible}
        return cls(tally, cohort.sessions.latest(REACH) if ordered else None, seen, dropped, cohort)

    @classmethod
    def from_totals(
        cls,
        totals: Totals,
        kept: Sessions,
        sampled: NDArray[np.bool_],
        seen: Sessions,
        dropped: Mapping[str, int],
    ) -> "GapEvidence":
        """`kept` are the `sampled` students' sessions and the latest ones, oldest first."""
        cohort = Cohort.through(totals.screen, kept, kept.ended_at, totals.moves())
        cohort = replace(cohort, impossible=totals.impossible)
        dropped, latest = (
            {**dropped, caveats.IMPOSSIBLE: cohort.impossible},
            cohort.sessions.latest(REACH),
        )
        return cls(totals.tally(), latest, seen, dropped, cohort, totals, sampled[cohort.rows])

    def names(self) -> dict[str, list[str]]:
        """Each dimension's groups, in an order that does not depend on arrival."""
        found = {by: set(cells) for by, cells in self.tally.reported.items()}
        for by, labels in self.seen.groups.items():
            present = np.flatnonzero(np.bincount(labels.codes)).tolist()
            found.setdefault(by, set()).update(labels.names[code] for code in present)
        silent = sessions.NOT_REPORTED
        return {
            by: [*sorted(own - {silent}, key=sessions.fold), silent] for by, own in found.items()
        }


def report_on(evidence: GapEvidence, settings: FairnessSettings) -> FairnessReport:
    tally, ordered, names = evidence.tally, evidence.compared is not None, evidence.names()
    scale = Scale.of(tally.total[FINAL], settings)
    restarts = Restarts.of(evidence.compared, tally.sessions, names)
    totals = scale.applied(np.vstack([tally.total[FINAL], restarts.total]))
    cohort = evidence.cohort or Cohort.of(evidence.seen.take(slice(0)), ordered=False)
    reference, whole = Reference(cohort, settings), tally.total[:, None]
    reliability = reference.range(whole[FINAL], whole[RETEST], tally.per_session)
    # A short quiz flattens the slope as much as a grader could.
    slopes_at = [reliability.likeliest, *[reliability.low] * is_short(cohort)]
    everyone, rows = Spread.of(tally.total[FINAL]), _moments(tally.total[ROWS])
    agreed = rows and agreement.agreement_from(rows)
    by = _dimensions(evidence, cohort, reference, restarts, settings)
    mismatch = None if settings.standardise else _scale_mismatch(everyone, settings)
    enough = everyone.n >= settings.min_group_students
    report: FairnessReport = {
        "rows": tally.sessions + sum(evidence.dropped.values()),
        "used": tally.sessions,
        "dropped": {reason: n for reason, n in sorted(evidence.dropped.items()) if n},
        "students": int(everyone.n),
        "agreement": {name: _known(getattr(agreed, name, None)) for name in _MEASURES},
        "repeat": {"sd": None, "icc": None},
        "by": by,
        "failures": {
            "overpositivity": failures.overpositivity(totals, settings),
            "compression": failures.compression(totals, slopes_at, settings),
            "collapse": failures.collapse(evidence.seen, settings, ordered=ordered),
            "drift": failures.drift(evidence.seen if ordered else None, settings),
        },
        "reference_sd": _known(scale.sd) if enough else None,
        "sd_ratio": _known(everyone.sd_y / scale.sd) if enough else None,
        "tolerance": settings.gap_tolerance,
        "reliability_source": reference.source(whole[RETEST]),
        "intervals": "watching" if settings.watching else "one_look",
        "standardised": settings.standardise,
        "scale_mismatch": mismatch is not None,
        "design": caveats.design(cohort),
        "notes": [note for note in (mismatch, *_absent_reference_groups(by, settings)) if note],
    }
    if evidence.totals is not None:
        report["design"]["clusters"] = [*map(evidence.totals.clusters, cohort.clusters)]
    if rate := _students_a_day(cohort.sessions, float(everyone.n)):
        report["students_a_day"] = rounded(rate)
    report["notes"] += caveats.notes(cohort)
    return report


def _dimensions(
    evidence: GapEvidence,
    cohort: Cohort,
    reference: Reference,
    restarts: Restarts,
    settings: FairnessSettings,
) -> dict[str, Dimension]:
    tally, smallest = evidence.tally, settings.min_group_students
    scale, draft_scale = (Scale.of(tally.total[layer], settings) for layer in (FINAL, DRAFT))
    lost = losses.Losses(evidence.seen, ordered=evidence.compared is not None)
    names = evidence.names()
    layouts, ranges = Layouts(cohort, evidence.totals, restarts.sessions, (scale, draft_scale)), {}
    prepared: list[tuple[View, Cells, Floats, Floats]] = []
    for by, own in names.items():
        layers, seen = tally.cells(by, own), lost.cells(by, own)
        reliability = reference.range(layers[FINAL], layers[RETEST], tally.per_session)
        ranges[by] = reliability.given(layers[FINAL])
        cells = Cells(
            scores=scale.applied(np.concatenate([layers[FINAL, None], restarts.cells[by]])),
            drafts=draft_scale.applied(layers[DRAFT]),
            small=np.maximum(layers[FINAL, :, 0], seen[0, 0, :, 0]) < smallest,
            reliability=reliability,
            since=restarts.since,
            layout=layouts.scores(by, own),
            draft_layout=layouts.drafts(by, own),
            within_clusters=layouts.within_clusters(by, own),
        )
        prepared += [(view, cells, seen, layers[ROWS]) for view in views(by, own, settings)]
    compared = sum(v.comparisons(c.scores[0], c.small, smallest) for v, c, _, _ in prepared)
    watched = sum(v.comparisons(seen[0, 0], c.small, smallest) for v, c, seen, _ in prepared)
    gap_alpha, loss_alpha = (settings.gap_alpha / max(float(n), 1) for n in (compared, watched))
    everyone, found = _moments(tally.total[ROWS]), {}
    for view, cells, seen, rows in prepared:
        found[view.by] = dimension = GapDecision(view, cells, gap_alpha, settings).dimension()
        outcomes = losses.outcomes(view, seen, cells.small, loss_alpha, settings)
        sizes, means = (
            view.own(seen[0, 0], cells.small)[:, 0],
            Spread.of(view.own(rows, cells.small)),
        )
        for column, group in enumerate([*dimension["groups"].values(), dimension["pooled"]]):
            if group is not None:
                group["students_seen"], group["outcomes"] = int(sizes[column]), outcomes[column]
                if everyone and group["students"] >= smallest:
                    group["dsm"] = _known(agreement.dsm(everyone, means.y[column], means.x[column]))
        _drop_empty(dimension)
    if np.isfinite(scale.sd) and len(cohort.sessions) >= 2 * FEWEST:
        windows = windows_for_shape(
            len(cohort.sessions), evidence.sampled, ordered=evidence.compared is not None
        )
        for window in filter(len, windows):
            shapes = Shapes(cohort, window, scale, float(compared) * len(windows), settings)
            for by, name, finding in _shapes(shapes, names, ranges, settings):
                _add_shape(found[by], name, finding)
    return found


def _shapes(
    shapes: Shapes,
    names: Mapping[str, list[str]],
    ranges: Mapping[str, ReliabilityRange],
    settings: FairnessSettings,
) -> Iterator[tuple[str, str, ShapeFinding]]:
    for by, own in names.items():
        for view in views(by, own, settings):
            yield from ((view.by, *found) for found in shapes.of(view, by, own))
    yield from shapes.crossings(names, ranges)


def _add_shape(dimension: Dimension, name: str, finding: ShapeFinding) -> None:
    group = dimension["groups"][name]
    if all(
        (own["kind"], own["among"]) != (finding["kind"], finding["among"]) for own in group["shape"]
    ):
        group["shape"].append(finding)
    if group["finding"] is None:
        group["verdict"], group["waiting_for"] = "not_enough_evidence", "shape"
        group["students_needed"] = None


def _drop_empty(dimension: Dimension) -> None:
    listed, pooled = dimension["groups"], dimension["pooled"]
    dimension["groups"] = {n: g for n, g in listed.items() if g["students"] or g["students_seen"]}
    if pooled and not (pooled["students"] or pooled["students_seen"]):
        dimension["pooled"] = None


def _students_a_day(compared: Sessions, students: float) -> float | None:
    if compared.ended_at is None:
        return None
    times = compared.ended_at[np.isfinite(compared.ended_at)]
    days = float(np.ptp(times)) / _DAY if len(times) else 0
    return students / days if days >= _DAYS_FOR_A_RATE else None


def _moments(rows: Floats) -> agreement.Moments | None:
    n, x, y, xx, xy, yy = map(float, Spread.of(rows))
    return agreement.Moments(int(n), y, x, yy / n, xx / n, xy / n) if n else None


def _known(value: float | Floats | None) -> float | None:
    return rounded(float(value)) if value is not None and math.isfinite(value) else None


def _scale_mismatch(everyone: Spread, settings: FairnessSettings) -> str | None:
    if everyone.n < settings.min_group_students or not everyone.xx or not everyone.yy:
        return None
    apart = float(abs(everyone.y - everyone.x) / everyone.sd_x)
    ratio = float(everyone.sd_y / everyone.sd_x)
    if apart < _FAR_APART_SD and ratio < _FAR_WIDER:
        return None
    return (
        "The scores seem to be on another scale than the reference: their mean is "
        f"{apart:,.1f} SD away from its mean, and their SD is {ratio:,.3g} times its SD. If so, "
        "the sizes of the gaps mean nothing until the scores are standardised (--standardise for "
        "an audit, EVENHAND_STANDARDISE_GRADERS for the monitor)."
    )


def _absent_reference_groups(by: Mapping[str, Dimension], settings: FairnessSettings) -> list[str]:
    return [
        f"The reference group of {name}, {wanted}, has fewer than {settings.min_group_students} "
        f"students to compare, so no other group of {name} can be cleared."
        for name, dimension in by.items()
        if (wanted := dimension["reference_group"]) is not None
        and (
            wanted not in dimension["groups"]
            or dimension["groups"][wanted]["students"] < settings.min_group_students
        )
    ]
