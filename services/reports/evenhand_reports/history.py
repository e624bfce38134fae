"""A student's sessions, sorted into subjects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any

from evenhand.assessment import Status
from evenhand.assessment.pooling import MOST_SESSIONS, Evidence, Pool, Session
from evenhand.assessment.subjects import subject_key
from evenhand.events.reports import Forecast
from evenhand_reports.fits import Fits
from evenhand_reports.forecast import Outlook

RECENT_SESSIONS = 12


@dataclass(frozen=True)
class Visit:
    """One session as it now stands."""

    session_id: str
    course: str | None
    ended_at: datetime
    assessed_at: datetime
    status: Status
    percent: float | None
    calibrated: bool
    simulated: bool
    review: int
    queue: str | None
    revision: int
    stored_evidence: Mapping[str, Any] | None = field(compare=False)
    images: Mapping[str, int] | None = field(default=None, compare=False)

    @property
    def is_unreadable(self) -> bool:
        """It was too short to grade without its whiteboards, which a person may be able to read."""
        return self.status == "ineligible" and bool(self.images and self.images["unreadable"])

    @cached_property
    def evidence(self) -> Evidence:
        """Only a graded session has any."""
        return Evidence.model_validate(self.stored_evidence)


@dataclass(frozen=True)
class Course:
    visits: tuple[Visit, ...]
    """Oldest first, and never none."""

    @property
    def name(self) -> str | None:
        """As the platform last gave it."""
        return next((visit.course for visit in reversed(self.visits) if visit.course), None)

    @property
    def key(self) -> str:
        return folded(self.name)

    @cached_property
    def counted(self) -> list[Visit]:
        """The sessions that the standing and the forecast rest on."""
        return [visit for visit in self.visits if visit.status == "graded"][-MOST_SESSIONS:]

    @property
    def recent(self) -> list[Visit]:
        """Those of them that a report draws and quotes."""
        return self.counted[-RECENT_SESSIONS:]

    @cached_property
    def pool(self) -> Pool:
        """Only where some session counts."""
        return Pool([Session(visit.ended_at, visit.evidence) for visit in self.counted])

    @property
    def outlook(self) -> Outlook:
        return Outlook.of(self.pool, [visit.percent or 0 for visit in self.counted])

    def forecast(self, fits: Fits) -> Forecast | None:
        """With nothing graded there is no forecast, not a typical one."""
        return fits.shown(self.key).forecast(self.outlook) if self.counted else None

    def forecast_after(self, visit: Visit, fits: Fits) -> Forecast:
        """As it last stood, before the next graded session replaced it."""
        later = self.visits[self.visits.index(visit) + 1 :]
        replaced_at = next((own.assessed_at for own in later if own.status == "graded"), None)
        return fits.shown(self.key, replaced_at).forecast(self.up_to(visit).outlook)

    def up_to(self, visit: Visit) -> "Course":
        return Course(self.visits[: self.visits.index(visit) + 1])


def courses(visits: Iterable[Visit]) -> list[Course]:
    """The most recently visited first. `Algebra 1` and `algebraOne` are one subject."""
    by_name: dict[str, list[Visit]] = {}
    for visit in sorted(visits, key=lambda visit: (visit.ended_at, visit.session_id)):
        by_name.setdefault(folded(visit.course), []).append(visit)
    found = [Course(tuple(its_visits)) for its_visits in by_name.values()]
    return sorted(found, key=lambda course: course.visits[-1].ended_at, reverse=True)


def find(visits: Iterable[Visit], session_id: str) -> tuple[Course, Visit] | None:
    for course in courses(visits):
        for visit in course.visits:
            if visit.session_id == session_id:
                return course, visit
    return None


def folded(name: str | None) -> str:
    return subject_key(name)
