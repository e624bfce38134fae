"""The sessions and short answers that a grader is probed with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import sqlalchemy as sa

from evenhand.answers.events import ScoringRequested
from evenhand.answers.reading import is_blank
from evenhand.answers.records import latest_answer, stored_item
from evenhand.answers.results import ANSWER_GRADER
from evenhand.answers.twins import make_pair
from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import Event, GradingRequested, Work, now
from evenhand.probes.battery import KNOWN_ANSWERS, REPEAT, Probe
from evenhand.probes.known_answers import right_sessions
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import Session, shipped_sessions
from evenhand.probes.trials import CONTROL, TWIN, relabelled, trial_requests
from evenhand_monitor.records.other_services import probe_sources
from evenhand_monitor.records.other_services.probe_sources import Source


def sources_of(sessions: Sequence[Session]) -> list[Source]:
    return [Source(session.session_id, session.student_key) for session in sessions]


class ProbeMaterial(Protocol):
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


@dataclass(frozen=True)
class SessionMaterial:
    probes: Sequence[Probe]
    phrases: Phrases
    runs: int
    reference_sd: Callable[[], float]
    grader: str = OUR_GRADER
    candidate: bool = False
    """Whether `grader` names a registered candidate, whose work has a lane of its own."""

    def stored(self, connection: sa.Connection, most: int) -> list[Source]:
        return probe_sources.newest_sessions(connection, most)

    def shipped(self) -> list[Source]:
        return sources_of(shipped_sessions())

    def requests(
        self, connection: sa.Connection, source: Source, probe: str, trial: str
    ) -> list[GradingRequested]:
        made_up = right_sessions() if probe == KNOWN_ANSWERS else shipped_sessions()
        if stored := probe_sources.latest_revision(connection, source):
            session, arrived_at = stored.session, stored.accepted_at
        elif shipped := [s for s in made_up if s.student_key == source.student_key]:
            session, arrived_at = shipped[0], now()
        else:
            return []
        requests = trial_requests(
            probe,
            session,
            self.phrases,
            trial=trial,
            runs=self.runs,
            arrived_at=arrived_at,
        )
        return [relabelled(r, grader=self.grader, candidate=self.candidate) for r in requests]


@dataclass(frozen=True)
class AnswerMaterial:
    probes: Sequence[Probe]
    phrases: Phrases
    runs: int
    reference_sd: Callable[[], float]
    grader: str = ANSWER_GRADER

    def stored(self, connection: sa.Connection, most: int) -> list[Source]:
        return probe_sources.newest_answers(connection, most)

    def shipped(self) -> list[Source]:
        """None: a made-up item would say nothing of how the teacher's own are scored."""
        return []

    def requests(
        self, connection: sa.Connection, source: Source, probe: str, trial: str
    ) -> list[ScoringRequested]:
        row = latest_answer(connection, source.id)
        if not row or row.student_key != source.student_key or is_blank(row.answer or ""):
            return []
        if (item := stored_item(connection, row.question_id)) is None:
            return []

        def request(answer: str, variant: str | None, run: int = 0) -> ScoringRequested:
            work = Work(
                session_id=source.id,
                ended_at=row.submitted_at,
                accepted_at=row.accepted_at,  # a twin's words expire with the answer's
                purpose="repeat" if probe == REPEAT else "probe",
                grader=self.grader,
                parent=trial,
                variant=variant,
                run=run,
            )
            return ScoringRequested(
                student_key=row.student_key, work=work, question_id=row.question_id, answer=answer
            )

        if probe == REPEAT:
            return [request(row.answer, None, run) for run in range(1, self.runs + 1)]
        pair = make_pair(probe, row.answer, item, self.phrases, f"{trial} {source.id}")
        return [request(pair[0], TWIN), request(pair[1], CONTROL)] if pair else []
