"""What the monitor would have said along the way, had the rows arrived one by one."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import restarts
from evenhand.fairness.cohort import Cohort
from evenhand.fairness.contrasts import (
    Contrast,
    Gaps,
    robust_signs,
    robustly_inside,
    schoolmate_signs,
    shared_with_schoolmates,
)
from evenhand.fairness.gaps import Fit, Scale
from evenhand.fairness.reliability import Reference, ReliabilityRange
from evenhand.fairness.report import Alert, rounded
from evenhand.fairness.restarts import Running
from evenhand.fairness.sessions import NOT_REPORTED, POOLED, Codes, Sessions, Students
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.strata import joint
from evenhand.fairness.table import ScoreTable
from evenhand.fairness.tally import RETEST, Tally
from evenhand.fairness.views import REFERENCE_GROUP, REST, Layout, View, blocks_of, in_sd, views
from evenhand.stats.sequences import Floats

_MOST_LOOKS = 4000
_MOST_FIGURES = 200_000
_FEWEST_LOOKS = 40
_CHEAPER_WITHOUT_RESTARTS = 5
_MOST_GROUPS = 200
_SIGNS: dict[Literal["under_scored", "over_scored"], int] = {"under_scored": -1, "over_scored": 1}


@dataclass(frozen=True)
class _Dimension:
    codes: Codes
    views: list[View]
    reliability: ReliabilityRange
    cells: Floats
    """By look and group, in SD of the reference."""
    small: NDArray[np.bool_]


@dataclass(frozen=True)
class GapHistory:
    """One view's gaps and verdicts as they stood at each look, by look and column."""

    view: View
    cells: Floats
    """The sums of the dimension's groups, in SD of the reference."""
    students: Floats
    gaps: Gaps
    """Of the whole series, by look, basis and column."""
    signs: NDArray[np.int8]
    cleared: NDArray[np.bool_]


class Replay:
    """A look after every `every` compared rows; by default after each, up to 4,000 looks.

    References are screened once, on all the rows. Shape is not followed, as it raises no gap alert.
    """

    def __init__(self, sessions: Sessions, settings: FairnessSettings, every: int = 0) -> None:
        self._settings, self._cohort = settings, Cohort.of(sessions, ordered=True)
        compared, rows, self._blocks = (
            self._cohort.sessions,
            self._cohort.rows,
            blocks_of(self._cohort),
        )
        self._schoolmates = [
            joint(own, self._cohort.strata) for own in self._cohort.clusters.values()
        ]
        names = {by: _names(compared, by, settings) for by in compared.groups}
        width = max(map(len, names.values()), default=1) * (
            1
            + sum(int(b.max()) for b in self._blocks)
            + sum(int(b.max()) for b in self._schoolmates) // _CHEAPER_WITHOUT_RESTARTS
        )
        looks = min(_MOST_LOOKS, max(_MOST_FIGURES // width, _FEWEST_LOOKS))
        self._running = running = Running(compared, every or max(1, math.ceil(len(rows) / looks)))
        self.rows = rows[running.counts - 1] + 1
        """The row of each look, counted from 1."""
        self._scale = Scale.of(running.whole(0 * rows, 1)[:, 0], settings)
        tally = Tally() if compared.second_reference is None else Tally.of(compared)
        self._dimensions, reference = [], Reference(self._cohort, settings)
        for by, own in names.items():
            codes = _codes(compared, by, own)
            sums = running.whole(codes, len(own))
            cells = self._scale.applied(sums)
            small = (cells[..., 0] < settings.min_group_students) | (np.array(own) == POOLED)
            reliability = reference.range(sums, tally.cells(by, own)[RETEST], running.per_session)
            found = _Dimension(codes, views(by, own, settings), reliability, cells, small)
            self._dimensions.append(found)
        counts = [
            view.comparisons(own.cells, own.small, settings.min_group_students)
            for own in self._dimensions
            for view in own.views
        ]
        self._alpha = settings.gap_alpha / np.maximum(np.sum(counts, axis=0), 1)

    def histories(self, *, with_restarts: bool = True) -> list[GapHistory]:
        settings, found = self._settings, []
        for own in self._dimensions:
            fit = Fit.of(own.cells, own.reliability.likeliest)
            slope, half_width = fit.slope_band(settings.gap_alpha)
            tracks_ability = slope - half_width > settings.min_slope
            groups = own.small.shape[1]
            blocks = [(b * groups + own.codes, (int(b.max()) + 1) * groups) for b in self._blocks]
            layout = self._layout([self._running.whole(*b) for b in blocks], groups, self._scale)
            inner = [layout.among(self._within_clusters(block, own)) for block in self._schoolmates]
            histories = [self._history(view, own, layout, inner, fit) for view in own.views]
            if with_restarts:
                for looks, cells in self._running.restarted_by([(own.codes, groups), *blocks]):
                    tracks_ability[self._restart(looks, cells, own, histories)] = False
            for history in histories:
                history.cleared[...] &= tracks_ability[:, None] & (history.signs == 0)
            found += histories
        return found

    def alerts(self) -> list[Alert]:
        """Where each alert begins. It can begin again only after its group has been cleared."""
        found: list[Alert] = []
        for history in self.histories():
            for column in np.flatnonzero(history.signs.any(axis=0)):
                clearings = np.cumsum(history.cleared[:, column])
                by, group = history.view.by, history.view.columns[column]
                for verdict, sign in _SIGNS.items():
                    looks = np.flatnonzero(history.signs[:, column] == sign)
                    begun = looks[np.unique(clearings[looks], return_index=True)[1]]
                    found += [
                        {"by": by, "group": group, "verdict": verdict, "row": int(row)}
                        for row in self.rows[begun]
                    ]
        return sorted(found, key=lambda alert: alert["row"])

    def _layout(self, blocks: list[Floats], groups: int, scale: Scale) -> Layout:
        shaped = [own.reshape(len(own), -1, groups, own.shape[-1]) for own in blocks]
        return Layout.of(self._cohort, shaped, scale)

    def _within_clusters(self, block: Codes, own: _Dimension) -> Floats:
        groups, blocks = own.small.shape[1], int(block.max()) + 1
        sums = self._running.whole(block * groups + own.codes, blocks * groups)
        return in_sd(sums.reshape(len(sums), blocks, groups, -1), self._scale)

    def _history(
        self, view: View, own: _Dimension, layout: Layout, inner: list[Layout], fit: Fit
    ) -> GapHistory:
        tolerance, alpha = self._settings.gap_tolerance, shared_with_schoolmates(self._alpha, inner)
        contrast = Contrast(view, own.cells, own.small, layout, self._settings)
        fits = [Fit.of(own.cells, end) for end in own.reliability.ends]
        ends = [contrast.gaps(end, alpha) for end in fits]
        inside = robustly_inside(ends, tolerance)
        if view.reference_column is not None:
            inside[:, REFERENCE_GROUP, view.reference_column] = True
        gaps, signs = contrast.gaps(fit, alpha), _harm_first(robust_signs(ends, tolerance))
        if inner:
            within = [Contrast(view, own.cells, own.small, each, self._settings) for each in inner]
            among = schoolmate_signs(within, fits, alpha, tolerance)
            signs = _harm_first(np.stack([signs, among], axis=1))
        return GapHistory(
            view, own.cells, contrast.students, gaps, signs, np.asarray(inside.all(axis=1))
        )

    def _restart(
        self, looks: Codes, sums: list[Floats], own: _Dimension, histories: list[GapHistory]
    ) -> Codes:
        """Adds the restarts' findings to the histories. Gives the looks at which a slope fell."""
        settings, scale = self._settings, self._scale[looks]
        cells, layout = scale.applied(sums[0]), self._layout(sums[1:], own.small.shape[1], scale)
        fit, *ends = (Fit.of(cells, each.in_restarts(own.cells, looks)) for each in own.reliability)
        alpha = self._alpha[looks] * restarts.ALPHA_SHARE
        for history in histories:
            contrast = Contrast(history.view, cells, own.small[looks], layout, settings)
            signs = robust_signs(
                [contrast.gaps(end, alpha) for end in ends], settings.gap_tolerance
            )
            for sign in (1, -1):
                at, _, column = np.nonzero(signs == sign)
                place = looks[at], column
                history.signs[place] = np.where(history.signs[place] < 0, -1, sign)
        slope, half_width = fit.slope_band(settings.gap_alpha * restarts.ALPHA_SHARE)
        return np.asarray(looks[slope + half_width < settings.min_slope])


def gap_over_time(
    table: ScoreTable, settings: FairnessSettings, looks: int = 40
) -> dict[str, dict[str, list[dict[str, float]]]]:
    """Each group's adjusted gap as the rows come in, by dimension and group."""
    sessions = table.tidied(settings)[0]
    replay = Replay(sessions, settings, max(1, math.ceil(sessions.comparable.sum() / looks)))

    def points(history: GapHistory, column: int) -> list[dict[str, float]]:
        return [
            {"row": int(row), "students": int(history.students[look, column])}
            | {bound: rounded(value) for bound, value in gap._asdict().items()}
            for look, row in enumerate(replay.rows)
            if (gap := history.gaps.at(look, REST, column))
        ]

    return {
        history.view.by: {
            name: found
            for column, name in enumerate(history.view.names)
            if name != POOLED and (found := points(history, column))
        }
        for history in replay.histories(with_restarts=False)
    }


def _names(sessions: Sessions, by: str, settings: FairnessSettings) -> list[str]:
    """The groups to follow. Of very many, those that never grow large are pooled throughout."""
    labels = sessions.groups[by]
    sizes = np.bincount(labels.codes[Students(sessions.student).rows], minlength=len(labels.names))
    smallest = settings.min_group_students if len(labels.names) > _MOST_GROUPS else 1
    kept = [name for name, size in zip(labels.names, sizes, strict=True) if size >= smallest]
    return list(dict.fromkeys([*kept, NOT_REPORTED, *[POOLED] * (smallest > 1)]))


def _codes(sessions: Sessions, by: str, names: list[str]) -> Codes:
    index, labels = {name: code for code, name in enumerate(names)}, sessions.groups[by]
    recoded = [index.get(name, len(names) - 1) for name in labels.names]
    return np.array(recoded, dtype=np.int64)[labels.codes]


def _harm_first(signs: NDArray[np.int8]) -> NDArray[np.int8]:
    return np.where(signs.min(axis=1) < 0, -1, signs.max(axis=1)).astype(np.int8)
