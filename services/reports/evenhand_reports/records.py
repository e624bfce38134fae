"""Reading from the store all that one student's report needs."""

from dataclasses import dataclass

import sqlalchemy as sa

from evenhand.assessment.skills import Skills
from evenhand.errors import StudentErasedError
from evenhand.store import Store
from evenhand.store.tables.ingest import sessions
from evenhand_reports import changes, history, standing
from evenhand_reports.fits import Fits
from evenhand_reports.forecast import Fit
from evenhand_reports.messages import Messages
from evenhand_reports.report import ProgressReport, ReportWriter
from evenhand_reports.review import records
from evenhand_reports.standing import WithheldResults

_STUDENT_ID = (
    sa.select(sessions.c.student_id).filter_by(student_key=sa.bindparam("student")).limit(1)
)


@dataclass(frozen=True)
class ReportReader:
    store: Store
    skills: Skills
    review_sample: float

    async def report(
        self,
        student_key: str,
        messages: Messages,
        session_id: str | None = None,
        *,
        every_session: bool = False,
        fit: Fit | None = None,
    ) -> ProgressReport | None:
        """On every subject, or on one session alone. None for a student or session not known.

        With `fit`, every forecast is made by that one.
        """
        try:
            # A caller who has just seen a session graded must find it in the report.
            if late := await self.store.read(lambda db: standing.on_their_way(db, student_key)):
                await self.store.write(lambda db: records.keep(db, late, self.review_sample))
            return await self.store.read_about(
                student_key,
                lambda db: self._written(
                    db, student_key, messages, session_id, every_session=every_session, fit=fit
                ),
            )
        except StudentErasedError:
            return None

    def _written(  # noqa: PLR0913
        self,
        db: sa.Connection,
        student_key: str,
        messages: Messages,
        session_id: str | None,
        *,
        every_session: bool,
        fit: Fit | None,
    ) -> ProgressReport | None:
        visits = [v for v in standing.visits(db, student_key) if session_id in (None, v.session_id)]
        if not visits and (session_id is not None or student_id_of(db, student_key) is None):
            return None
        withheld, every_course = WithheldResults.read(db), history.courses(visits)
        courses = withheld.shown(db, student_key, every_course)
        paused = [course.name for course in every_course if course not in courses]
        if withheld.embargo and session_id is None:
            paused += standing.courses_held_back(db, student_key)
        recent = [visit.session_id for course in courses for visit in course.recent]
        seen, changed = standing.observations(db, recent), changes.of(db, student_key, visits)
        writer = ReportWriter(messages, self.skills, seen, changed, Fits(db, fit), every_session)
        return writer.report(courses, paused, all_paused=withheld.embargo.is_total)


def student_id_of(connection: sa.Connection, student_key: str) -> str | None:
    student_id: str | None = connection.scalar(_STUDENT_ID, {"student": student_key})
    return student_id
