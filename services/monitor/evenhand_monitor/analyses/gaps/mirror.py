"""A ledger that is kept in step with the store.

Before a student's rows change, the mirror notes them as they were. Later it subtracts those from
the ledger and adds whatever the store then holds. So late, corrected and erased data are all one
case, and it does not matter whether a write whose answer was lost went through.

History is read in parts, in the order of students' keys, and rows may change between the parts.
"""

from collections.abc import Callable, Collection

import sqlalchemy as sa

from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.analyses.gaps.ledger import Ledger, Screens
from evenhand_monitor.records import joined
from evenhand_monitor.settings import GapSettings

Observer = Callable[[list[joined.Joined], list[joined.Joined]], None]
"""Is given all the rows of some students, as they were and as they are."""


class Mirror:
    """One call at a time, and no change to the store during a call."""

    def __init__(self, fairness: FairnessSettings, settings: GapSettings) -> None:
        self._settings, self._days = (fairness, settings), settings.reference_days
        self.observers: list[Observer] = []
        self._screens: Screens = {}
        self.start_again()

    def start_again(self, dimensions: Collection[str] = (), through: str | None = "") -> None:
        self.ledger = Ledger(*self._settings, dimensions, self._screens)
        self.through = through
        """The last student's key that has been read; None once all have."""
        self.noted: dict[str, list[joined.Joined]] = {}
        """The students who may have changed, with their results as the ledger has them."""

    @property
    def whole(self) -> bool:
        """All of history has been read."""
        return self.through is None

    @property
    def unsettled(self) -> int:
        return len(self.noted) + sum(map(len, self.noted.values()))

    def note(self, connection: sa.Connection, students: Collection[str]) -> None:
        """Call this before changing anything about these students."""
        new = {key for key in students if key not in self.noted}
        before = joined.by_student(joined.joined(connection, new, self._days, self.through))
        self.noted |= {key: before.get(key, []) for key in new}

    def take_in(self, connection: sa.Connection, observers: Collection[Observer] = ()) -> None:
        """Put the noted students in the ledger as the store now has them."""
        if self.noted:
            before = [row for rows in self.noted.values() for row in rows]
            after = joined.joined(connection, self.noted, self._days, self.through)
            self._replace(before, after)
            self.noted = {}
            for observer in observers:
                observer(before, after)

    def settle(self, connection: sa.Connection) -> None:
        """Take in the changes that were noted, and start again if too few sessions are left."""
        self.take_in(connection, self.observers)
        if self.ledger.worn_out:
            self.start_again()

    def advance(self, connection: sa.Connection) -> None:
        """Settle, and read the next part of history if any is left."""
        self.settle(connection)
        if self.through is not None:
            rows, through = joined.following(connection, self.through, self._days)
            self._replace([], rows)
            self.through = through
        if self.whole and (better := self.ledger.better_dimensions()):
            self.start_again(better)
        if self.whole and (screens := self.ledger.better_screens()):
            self._screens = screens
            self.start_again(self.ledger.dimensions & self.ledger.asked.keys())

    def _replace(self, before: list[joined.Joined], after: list[joined.Joined]) -> None:
        try:
            self.ledger.replace(before, after)
        except BaseException:  # half a change cannot be undone
            self.start_again()
            raise
