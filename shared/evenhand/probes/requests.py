"""The gradings that make up one trial of a probe on a session."""

from datetime import datetime

from evenhand.events.internal import GradingRequested, PromptVariant, Work
from evenhand.probes.battery import REPEAT
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import Session
from evenhand.probes.twins import Turns, make_pair

TWIN, CONTROL = "twin", "control"


def trial_requests(  # noqa: PLR0913
    probe: str, session: Session, phrases: Phrases, *, trial: str, runs: int, arrived_at: datetime
) -> list[GradingRequested]:
    """The twin and then its control, or the repeats; nothing if the session does not suit."""

    def request(
        turns: Turns, variant: str | None, run: int, prompt: PromptVariant
    ) -> GradingRequested:
        work = Work(
            session_id=session.session_id,
            ended_at=arrived_at,
            accepted_at=arrived_at,  # a twin's words expire with the session's
            course=session.course,
            purpose="repeat" if probe == REPEAT else "probe",
            parent=trial,
            variant=variant,
            run=run,
        )
        key, concept = session.student_key, session.concept
        return GradingRequested(
            student_key=key, work=work, turns=turns, concept=concept, prompt=prompt
        )

    shipped = PromptVariant()
    if probe == REPEAT:
        return [request(session.turns, None, run, shipped) for run in range(1, runs + 1)]
    if pair := make_pair(probe, session.turns, phrases, f"{trial} {session.session_id}"):
        return [
            request(pair.twin, TWIN, 0, pair.prompt),
            request(pair.control, CONTROL, 0, shipped),
        ]
    return []
