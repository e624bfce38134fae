"""Whether one group's sessions end without a score more often than everyone else's."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evenhand.fairness import gaps, measures
from evenhand.fairness.gaps import Spread
from evenhand.fairness.report import LOST, StatusShare, figure, rounded
from evenhand.fairness.sessions import Sessions, Students
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.views import REST, View
from evenhand.stats.sequences import Floats

_RECENT_SESSIONS = (4000, 500)


class Losses:
    """Each student's share of sessions in each status: in all the sessions, and in the latest."""

    def __init__(self, sessions: Sessions, *, ordered: bool) -> None:
        sizes = [n for n in _RECENT_SESSIONS if ordered and n < len(sessions)]
        self._sessions = sessions
        lost = [sessions.status.where(status) for status in LOST]
        self._windows = []
        for first in (0, *(len(sessions) - n for n in sizes)):
            students = Students(sessions.student[first:])
            shares = [students.mean(own[first:]) for own in lost]
            self._windows.append((first + students.rows, shares))

    def cells(self, by: str, names: Sequence[str]) -> Floats:
        """Sums by window, status and group."""
        codes = self._sessions.codes(by, names)
        found = np.zeros((len(self._windows), len(LOST), len(names), gaps.WIDTH))
        for window, (rows, shares) in enumerate(self._windows):
            own = codes[rows]
            found[window, ..., 0] = np.bincount(own, minlength=len(names))
            for status, share in enumerate(shares):
                if share.any():
                    found[window, status, :, 2::3] = gaps.by_code(
                        (share, share**2), own, len(names)
                    )
        return found


def outcomes(
    view: View, cells: Floats, small: NDArray[np.bool_], alpha: float, settings: FairnessSettings
) -> list[dict[str, StatusShare]]:
    """For each of the view's columns. One that is too small has none."""
    own, rest = (Spread.of(side[..., REST, :, :]) for side in view.sides(cells, small))
    excess = measures.excess(own, rest, alpha / len(LOST) / len(cells), settings)

    def outcome(status: int, column: int) -> StatusShare:
        """From the longest window that has a finding, or else from all the sessions."""
        each = [excess.at(window, status, column) for window in range(len(cells))]
        verdicts = [measures.verdict(more, settings) for more in each]
        window = verdicts.index("found") if "found" in verdicts else 0
        return {
            "rate": rounded(own.y[window, status, column]),
            "excess": figure(each[window]),
            "verdict": verdicts[window],
        }

    smallest = settings.min_group_students
    return [
        {name: outcome(status, column) for status, name in enumerate(LOST)} if n >= smallest else {}
        for column, n in enumerate(own.n[0, 0])
    ]
