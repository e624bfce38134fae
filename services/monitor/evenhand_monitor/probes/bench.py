"""What the monitor must know of a grader in order to probe it."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import sqlalchemy as sa

from evenhand.events.internal import Event
from evenhand.probes.battery import Probe


class Source(NamedTuple):
    """A session or an answer that twins can be made of."""

    id: str
    student_key: str


class Bench(Protocol):
    """Results must come back as `SessionAssessed`, with `work.grader` equal to `grader`."""

    @property
    def grader(self) -> str: ...

    @property
    def probes(self) -> Sequence[Probe]: ...

    def reference_sd(self) -> float:
        """Points of `final.score` in one SD."""

    def stored(self, connection: sa.Connection, most: int) -> Sequence[Source]:
        """The newest real work whose text has not expired."""

    def shipped(self) -> Sequence[Source]:
        """Made-up work, for when no real work suits."""

    def requests(
        self, connection: sa.Connection, source: Source, probe: str, trial: str
    ) -> Sequence[Event]:
        """The gradings of a trial, the same each time; none if the source is gone or unsuited.

        Each has `work.parent == trial`. A pair has the variants `twin` and `control`, and
        repeats have the runs 1, 2, 3...
        """
