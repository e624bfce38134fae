"""A student's sessions, sorted into subjects."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from evenhand.assessment import Status
from evenhand.assessment.subjects import subject_key, subject_name
from evenhand.events.reports import Forecast
from evenhand_reports.forecast import RECENT_SESSIONS, Measurement, forecast


@dataclass(frozen=True)
class Visit:
    """One session as it now stands."""

    session_id: str
    course: str | None
    ended_at: datetime
    status: Status
    percent: float | None
    calibrated: bool
    simulated: bool
    review: int
    queue: str | None
    revision: int = 0


@dataclass(frozen=True)
class Course:
    visits: tuple[Visit, ...]
    """Oldest first, and never none."""

    @property
    def name(self) -> str | None:
        """As the platform last gave it."""
        return next((visit.course for visit in reversed(self.visits) if visit.course), None)

    @property
    def title(self) -> str | None:
        return self.name and subject_name(self.name)

    @property
    def counted(self) -> list[Visit]:
        """The sessions that the forecast rests on."""
        return [visit for visit in self.visits if visit.status == "graded"][-RECENT_SESSIONS:]

    @property
    def forecast(self) -> Forecast | None:
        return forecast([Measurement(v.ended_at, v.percent or 0) for v in self.counted])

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
