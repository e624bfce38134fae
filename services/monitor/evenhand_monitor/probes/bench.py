"""What the monitor must know of a grader in order to probe it."""

from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple, Protocol

import sqlalchemy as sa

from evenhand.events.internal import Event
from evenhand.probes.battery import Probe

_SEARCHED_FOR_EACH = 10


class Source(NamedTuple):
    """A session or an answer that twins can be made of."""

    id: str
    student_key: str


def newest_usable(
    connection: sa.Connection, name: sa.Column[str], usable: sa.ColumnElement[bool], most: int
) -> list[Source]:
    """From the table of `name`. The search is bounded, as it holds up every other writer."""
    table = name.table.c
    recent = sa.select(name, table.student_key, usable).order_by(table.accepted_at.desc())
    with connection.execute(recent.limit(most * _SEARCHED_FOR_EACH)) as rows:
        return list(islice((Source(own, key) for own, key, suits in rows if suits), most))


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
