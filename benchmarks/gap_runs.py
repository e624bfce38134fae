"""One made-up series, as the monitor would have followed it."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from worlds import World

from evenhand.fairness.analysis import analyse
from evenhand.fairness.backtest import GapHistory, Replay
from evenhand.fairness.cohort import Cohort
from evenhand.fairness.gaps import Scale
from evenhand.fairness.report import FairnessReport
from evenhand.fairness.settings import FairnessSettings, OneLookSettings
from evenhand.fairness.shape import Shapes, windows_for_shape
from evenhand.fairness.table import ScoreTable
from evenhand.fairness.tally import FINAL, Tally
from evenhand.fairness.views import View

UNSTATED = FairnessSettings.model_construct()
STATED = FairnessSettings.model_construct(reliability=0.9)
ONE_LOOK = OneLookSettings.model_construct(reliability=0.9)
ROWS_A_LOOK = 300  # about 100 students
_LOOKS_AT_SHAPE = (1 / 8, 1 / 3, 1)
"""Each goes through every row, so there are far fewer of them than of looks at the gap."""


class Run:
    def __init__(self, table: ScoreTable, settings: FairnessSettings, every: int) -> None:
        self._table, self._settings, self._every = table, settings, every
        self._sessions = table.tidied(settings)[0]

    @cached_property
    def _replay(self) -> Replay:
        return Replay(self._sessions, self._settings, self._every)

    def history(self, *, with_restarts: bool = True) -> GapHistory:
        return self._replay.histories(with_restarts=with_restarts)[0]

    def report(self) -> FairnessReport:
        return analyse(self._table, self._settings)

    def any_shape(self) -> bool:
        """The report's checks of shape, without the cost of the rest of a report."""
        settings, view = self._settings, View("race", self._sessions.groups["race"].names)
        for share in _LOOKS_AT_SHAPE:
            so_far = self._sessions.take(slice(int(share * len(self._sessions))))
            cohort = Cohort.of(so_far, ordered=True)
            tally, smallest = Tally.of(cohort.sessions), settings.min_group_students
            cells, scale = tally.cells(view.by, view.names), Scale.of(tally.total[FINAL], settings)
            tests = float(view.comparisons(cells[FINAL], cells[FINAL, :, 0] < smallest, smallest))
            windows = windows_for_shape(len(cohort.sessions), ordered=True)
            for rows in windows:
                shapes = Shapes(cohort, rows, scale, tests * len(windows), settings)
                if any(shapes.of(view, view.by, view.names)):
                    return True
        return False

    def found(self, group: str, after: int = 0) -> float:
        """How many students it took."""
        history = self.history()
        return self._first(history.signs[:, history.view.columns.index(group)] < 0, after)

    def cleared(self, group: str, *, with_restarts: bool = True) -> float:
        history = self.history(with_restarts=with_restarts)
        return self._first(history.cleared[:, history.view.columns.index(group)], 0)

    def _first(self, looks: np.ndarray, after: int) -> float:
        students = np.asarray(self._table.ended_at)[self._replay.rows - 1] + 1 - after
        return float(min(students[looks & (students > 0)], default=np.inf))


def runs(
    world: World,
    students: int,
    seeds: range,
    settings: FairnessSettings = STATED,
    every: int = ROWS_A_LOOK,
) -> Iterator[Run]:
    return (Run(world.draw(students, seed), settings, every) for seed in seeds)
