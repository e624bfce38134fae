"""Everything that must be remembered of a series, in a size that does not grow with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evenhand.fairness import gaps
from evenhand.fairness.sessions import NOT_REPORTED, Sessions, Students
from evenhand.stats.sequences import Floats

FINAL, DRAFT, RETEST, ROWS = range(4)
"""The layers: the reference with a student's score, draft and second reference; and by session."""
_SHAPE = (4, gaps.WIDTH)


@dataclass
class Tally:
    """The sums of everyone, and of each group."""

    total: Floats = field(default_factory=lambda: np.zeros(_SHAPE))
    reported: dict[str, dict[str, Floats]] = field(default_factory=dict)
    """Whoever is in no group of a dimension has not reported it, even if they were never asked."""
    inverse_sessions: float = 0
    """The students' sum of 1 / sessions, which says how much error their means have shed."""

    @classmethod
    def of(cls, sessions: Sessions, uncentred: Sessions | None = None) -> "Tally":
        """From all the sessions of some students. Agreement is of the scores as they were given."""
        compared = sessions.take(sessions.comparable)
        total = np.zeros(_SHAPE)
        cells = {by: np.zeros((len(own.names), *_SHAPE)) for by, own in compared.groups.items()}
        layers = (compared.score, compared.draft, compared.second_reference, compared.score)
        for layer, values in enumerate(layers):
            if values is None or not (rows := np.flatnonzero(np.isfinite(values))).size:
                continue
            x, y = compared.reference[rows], values[rows]
            if layer == ROWS and uncentred is not None:
                x, y = uncentred.reference, uncentred.score
            elif layer != ROWS:
                students = Students(compared.student[rows])
                x, y, rows = students.mean(x), students.mean(y), rows[students.rows]
            each = gaps.terms(x, y)
            total[layer] = [term.sum() for term in each]
            for by, own in compared.groups.items():
                cells[by][:, layer] = gaps.by_code(each, own.codes[rows], len(own.names))
        reported = {
            by: {
                name: cell
                for name, cell in zip(own.names, cells[by], strict=True)
                if name != NOT_REPORTED and cell[FINAL, 0]
            }
            for by, own in compared.groups.items()
        }
        return cls(total, reported, float((1 / Students(compared.student).sessions).sum()))

    @property
    def sessions(self) -> int:
        return int(self.total[ROWS, 0])

    @property
    def per_session(self) -> Floats:
        """The students' mean of 1 / sessions."""
        students = self.total[FINAL, 0]
        return np.asarray(self.inverse_sessions / students if students else 1.0)

    def cells(self, by: str, names: Sequence[str]) -> Floats:
        """Layers by groups by sums. The names must include `Not reported`."""
        own, empty = self.reported.get(by, {}), np.zeros(_SHAPE)
        cells = np.array([own.get(name, empty) for name in names])
        rest = self.total - cells.sum(axis=0)
        # A layer that has nobody left keeps no rounding error either.
        cells[names.index(NOT_REPORTED)] = rest * (rest[:, :1] != 0)
        return cells.swapaxes(0, 1)
