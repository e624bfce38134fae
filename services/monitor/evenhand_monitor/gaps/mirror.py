"""A ledger that is kept in step with the store.

Before a student's rows change, the mirror notes them as they were. Later it subtracts those from
the ledger and adds whatever the store then holds. So late, corrected and erased data are all one
case, and it does not matter whether a write whose answer was lost went through.

History is read in parts, in the order of students' keys, and rows may change between the parts.
"""

from collections.abc import Callable, Collection

import sqlalchemy as sa

from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.gaps import join
from evenhand_monitor.gaps.ledger import Ledger
from evenhand_monitor.gaps.settings import GapSettings

Observer = Callable[[list[join.Joined], list[join.Joined]], None]
"""Is given all the rows of some students, as they were and as they are."""


class Mirror:
    """One call at a time, and no change to the store during a call."""

    def __init__(self, fairness: FairnessSettings, settings: GapSettings) -> None:
        self._settings, self._days = (fairness, settings), settings.reference_days
        self.observers: list[Observer] = []
        self._start_again()

    def _start_again(self, dimensions: Collection[str] = ()) -> None:
        self.ledger = Ledger(*self._settings, dimensions)
        self._through: str | None = ""
        self._noted: set[str] = set()
        self._before: list[join.Joined] = []

    @property
    def whole(self) -> bool:
        """All of history has been read."""
        return self._through is None

    @property
    def unsettled(self) -> int:
        return len(self._noted) + len(self._before)

    def note(self, connection: sa.Connection, students: Collection[str]) -> None:
        """Call this before changing anything about these students."""
        new = set(students) - self._noted
        self._before += join.joined(connection, new, self._days, self._through)
        self._noted |= new

    def settle(self, connection: sa.Connection) -> None:
        """Take in the changes that were noted."""
        if self._noted:
            after = join.joined(connection, self._noted, self._days, self._through)
            self._replace(self._before, after)
            for observer in self.observers:
                observer(self._before, after)
            self._noted, self._before = set(), []
        if self.ledger.worn_out:
            self._start_again()

    def advance(self, connection: sa.Connection) -> None:
        """Settle, and read the next part of history if any is left."""
        self.settle(connection)
        if self._through is not None:
            rows, through = join.following(connection, self._through, self._days)
            self._replace([], rows)
            self._through = through
        if self.whole and (better := self.ledger.better_dimensions()):
            self._start_again(better)

    def _replace(self, before: list[join.Joined], after: list[join.Joined]) -> None:
        try:
            self.ledger.replace(before, after)
        except BaseException:  # half a change cannot be undone
            self._start_again()
            raise
