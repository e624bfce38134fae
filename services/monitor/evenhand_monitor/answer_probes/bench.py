"""Short answers as material for probes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from evenhand.answers.events import ScoringRequested
from evenhand.answers.reading import is_blank
from evenhand.answers.records import latest_answer, stored_item
from evenhand.answers.results import ANSWER_GRADER
from evenhand.answers.twins import make_pair
from evenhand.events.internal import Work
from evenhand.probes.battery import REPEAT, Probe
from evenhand.probes.phrases import Phrases
from evenhand.probes.requests import CONTROL, TWIN
from evenhand.store.tables.answers import answers
from evenhand_monitor.probes.bench import Source, newest_usable


@dataclass(frozen=True)
class AnswerBench:
    probes: Sequence[Probe]
    phrases: Phrases
    runs: int
    reference_sd: Callable[[], float]
    grader: str = ANSWER_GRADER

    def stored(self, connection: sa.Connection, most: int) -> list[Source]:
        return newest_usable(connection, answers.c.answer_id, answers.c.answer != "", most)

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
