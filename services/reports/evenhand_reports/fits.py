"""The forecast's fits. Each is kept for good, so that any past forecast can be made again."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from evenhand.events.internal import now
from evenhand.events.reports import Target
from evenhand.store.tables.reports import forecast_checks, forecast_fits
from evenhand_reports.forecast import Fit, Outlook

EVERY_COURSE = ""
_FEWEST_STUDENTS: dict[Target, int] = {"session": 10, "class": 50}
"""Nobody checks the marks that students report, so it takes more of those."""
_FEWEST_RESULTS, _MOST_RESULTS = 50, 5000
_NEW_SHARE = 0.05
"""A fit is made again once there are this many new results for each that it was fitted to."""
_fit, _check = forecast_fits.c, forecast_checks.c
_LATEST = (
    forecast_fits.select()
    .filter_by(course=sa.bindparam("course"), target=sa.bindparam("target"))
    .order_by(_fit.made_at.desc())
    .limit(1)
)


class RecordedFit(Fit):
    course: str | None
    """Null for the fit to every course."""
    made_at: datetime


def numbered(connection: sa.Connection, number: int) -> RecordedFit | None:
    return _recorded(connection.execute(forecast_fits.select().filter_by(id=number)).first())


@dataclass(frozen=True)
class Fits:
    """Which fit is, or was, in force. It is for one transaction."""

    connection: sa.Connection
    chosen: Fit | None = None
    """To be used in place of any other."""
    _newest: dict[tuple[str, Target], RecordedFit | None] = field(default_factory=dict)

    def shown(self, course: str, moment: datetime | None = None) -> Fit:
        """The one for class marks if there is one, else the one for sessions."""
        return (
            self.chosen
            or self.of("class", course, moment)
            or self.of("session", course, moment)
            or Fit()
        )

    def of(self, target: Target, course: str, moment: datetime | None = None) -> Fit | None:
        """The course's own, else that of every course."""
        return self.own(target, course, moment) or self.own(target, EVERY_COURSE, moment)

    def own(
        self, target: Target, course: str, moment: datetime | None = None
    ) -> RecordedFit | None:
        asked = {"course": course, "target": target}
        if (course, target) not in self._newest:
            self._newest[course, target] = _recorded(
                self.connection.execute(_LATEST, asked).first()
            )
        newest = self._newest[course, target]
        if newest is None or moment is None or newest.made_at <= moment:
            return newest
        earlier = _LATEST.where(_fit.made_at <= moment)
        return _recorded(self.connection.execute(earlier, asked).first())


def due(connection: sa.Connection, target: Target, course: str) -> Fit | None:
    """A new fit to the latest results, if there are enough and enough of them are new."""
    fits, theirs = Fits(connection), [_check.target == target]
    if course != EVERY_COURSE:
        theirs.append(_check.course == course)
    if last := fits.own(target, course):
        wanted = round(_NEW_SHARE * last.results)
        new = sa.select(_check.session_id).where(*theirs, _check.checked_at > last.made_at)
        if len(connection.execute(new.limit(wanted)).all()) < wanted:
            return None
    latest = sa.select(_check.student_key, _check.outlook, _check.result).where(*theirs)
    rows = connection.execute(latest.order_by(_check.ended_at.desc()).limit(_MOST_RESULTS)).all()
    students = len({row.student_key for row in rows})
    if len(rows) < _FEWEST_RESULTS or students < _FEWEST_STUDENTS[target]:
        return None
    broader = None if course == EVERY_COURSE else fits.own(target, EVERY_COURSE)
    if target == "class":
        broader = broader or fits.own("session", EVERY_COURSE)
    return (broader or Fit()).refitted(
        [Outlook(**row.outlook) for row in rows], [row.result for row in rows], target
    )


def keep(connection: sa.Connection, course: str, fit: Fit) -> None:
    constants = fit.model_dump(mode="json", exclude={"id", "of"})
    row = {"course": course, "target": fit.of, "made_at": now(), "constants": constants}
    connection.execute(forecast_fits.insert().values(row))


def _recorded(row: sa.Row[*tuple[Any, ...]] | None) -> RecordedFit | None:
    if row is None:
        return None
    about = {"id": row.id, "of": row.target, "course": row.course or None, "made_at": row.made_at}
    return RecordedFit.model_validate(row.constants | about)
