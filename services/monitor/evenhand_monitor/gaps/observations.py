"""What the monitor keeps of a score, whoever gave it."""

from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import Event, OutsideScoreRecorded, SessionAssessed, now

LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)


class Observed(NamedTuple):
    """A row of `observed_scores`."""

    grader: str
    session_id: str
    version: str
    student_key: str
    revision: int
    review: int
    judged_at: datetime
    ended_at: datetime
    status: str
    score: float | None
    draft: float | None
    tutor_key: str | None = None
    subject: str | None = None

    @property
    def session(self) -> tuple[str, str]:
        return self.grader, self.session_id

    @property
    def rank(self) -> tuple[int, int, datetime, str]:
        """A correction beats a person's decision, which beats a later grading."""
        return self.revision, self.review, self.judged_at, self.version


class Version(NamedTuple):
    """A row of `grader_versions`."""

    grader: str
    version: str
    model: str | None
    shadow: bool
    last_judged_at: datetime


class Sighting(NamedTuple):
    observed: Observed
    version: Version | None
    critic_action: str | None = None


def sighting(event: Event) -> Sighting | None:
    """None for an event that holds no score of a real session."""
    if isinstance(event, OutsideScoreRecorded):
        return _outside(event)
    if isinstance(event, SessionAssessed) and event.work.purpose in ("live", "regrade", "shadow"):
        return _ours(event)
    return None


def horizon() -> datetime:
    """A later date is a slip, which says nothing about the version that is in service."""
    return now() + timedelta(days=1)


def _outside(event: OutsideScoreRecorded) -> Sighting:
    in_service = event.ended_at if event.ended_at <= horizon() else LONG_AGO
    version = Version(event.grader, event.version or "", None, False, in_service)  # noqa: FBT003
    observed = Observed(
        **event.model_dump(exclude={"version", "course"}),
        subject=event.course,
        version=version.version,
        review=0,
        judged_at=event.ended_at,
        status="unscored" if event.score is None else "graded",
        draft=None,
    )
    return Sighting(observed, version)


def _ours(event: SessionAssessed) -> Sighting:
    work, final, shadow = event.work, event.final, event.work.purpose == "shadow"
    made = final.provenance or (event.draft.provenance if event.draft else None)
    observed = Observed(
        grader=f"{OUR_GRADER}-shadow" if shadow and work.grader == OUR_GRADER else work.grader,
        session_id=work.session_id,
        version=made.version if made else "",
        student_key=event.student_key,
        revision=work.revision,
        review=event.review,
        judged_at=event.assessed_at,
        ended_at=work.ended_at,
        status=final.status,
        score=final.score,
        draft=event.draft.score if event.draft else None,
    )
    version = None
    if made or final.score is not None:
        # A person's look at an old session does not bring its version back into service.
        in_service = LONG_AGO if event.review else event.assessed_at
        model = made.model if made else None
        version = Version(observed.grader, observed.version, model, shadow, in_service)
    return Sighting(observed, version, final.critic_action)
