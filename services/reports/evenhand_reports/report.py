"""The Progress Report. Code writes every sentence; a model's words never reach a student."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import Field

from evenhand.assessment import Observation, Record
from evenhand.assessment.pooling import Standing
from evenhand.assessment.skills import Skills
from evenhand.assessment.subjects import UNNAMED, subject_key
from evenhand.events.reports import Forecast
from evenhand.results.appeals import Outcome
from evenhand_reports import evidence
from evenhand_reports.fits import Fits
from evenhand_reports.history import RECENT_SESSIONS, Course, Visit
from evenhand_reports.messages import Messages

State = Literal["counted", "checked", "with_a_person", "not_counted", "ineligible"]

_LONGEST_QUOTE = 280
_REMOVED = re.compile(r"\[(?:name|email|phone|link|handle|address|id)\]")


class Area(Record):
    skill: str
    topic: str
    title: str
    quote: str = Field(description="The student's own words.")
    session_id: str
    ended_at: datetime
    next_step: str | None = None


class TrendPoint(Record):
    session_id: str
    ended_at: datetime
    forecast: Forecast = Field(description="As it stood after this session.")


class SessionLine(Record):
    session_id: str
    ended_at: datetime
    state: State
    may_appeal: bool
    appeal_outcome: Outcome | None = Field(default=None, description="Once a person has answered.")


class SubjectReport(Record):
    subject: str
    key: str = Field(default="", description="The same in every language and spelling.")
    forecast: Forecast | None = Field(description="Null when there is too little to go on.")
    standing: Standing | None = Field(description="Null until a session has been graded.")
    summary: str
    uncertainty: str
    cautions: list[str]
    calibrated: bool
    simulated: bool
    strengths: list[Area]
    practise: list[Area]
    trend: list[TrendPoint]
    sessions: list[SessionLine] = Field(
        description="Newest first: the most recent, and any that is in the trend or was appealed."
    )
    sessions_left_out: int = 0


class ProgressReport(Record):
    language: str
    notice: str = Field(description="That an AI made it, and that it is not a grade.")
    paused: bool = Field(description="Some or all of the subjects are being held back.")
    message: str | None = Field(description="Why there are no subjects, when there are none.")
    subjects: list[SubjectReport]


@dataclass(frozen=True)
class Appealed:
    """Where a student's appeal on one session stands."""

    outcome: Outcome | None = None
    revision: int | None = None
    """Of the session, when the outcome was last applied to it."""
    carried: bool = False
    waiting: bool = False


@dataclass(frozen=True)
class ReportWriter:
    """Writes one student's report in one language."""

    messages: Messages
    skills: Skills
    observations: Mapping[str, Sequence[Observation]]
    appeals: Mapping[str, Appealed]
    fits: Fits
    every_session: bool = False

    def report(self, courses: Collection[Course], *, paused: bool = False) -> ProgressReport:
        say = self.messages.say
        return ProgressReport(
            language=self.messages.language,
            notice=say("notice"),
            paused=paused,
            message=None if courses else say("paused" if paused else "nothing_yet"),
            subjects=[self._subject(course) for course in courses],
        )

    def _subject(self, course: Course) -> SubjectReport:
        say, counted, forecast = self.messages.say, course.counted, course.forecast(self.fits)
        simulated = any(visit.simulated for visit in counted)
        calibrated = bool(counted) and all(visit.calibrated for visit in counted)
        cautions = {"simulated": simulated, "uncalibrated": counted and not calibrated}
        if forecast:
            summary = say(f"summary_{forecast.of}", low=forecast.low, high=forecast.high)
            uncertainty = say(f"certainty_{forecast.certainty}", sessions=len(counted))
        else:
            summary, uncertainty = say("too_little"), say("too_little_why")
        strengths, practise = evidence.areas(self._seen(course) if counted else ())
        key, listed = course.key, self._listed(course)
        named = course.title if key != subject_key(UNNAMED) else None
        return SubjectReport(
            subject=named or say("no_subject"),
            key=key,
            forecast=forecast,
            standing=course.pool.standing if counted else None,
            summary=summary,
            uncertainty=uncertainty,
            cautions=[say(caution) for caution, applies in cautions.items() if applies],
            calibrated=calibrated,
            simulated=simulated,
            strengths=[self._strength(example, practise) for example in strengths],
            practise=self._to_practise(practise),
            trend=[
                TrendPoint(
                    session_id=visit.session_id,
                    ended_at=visit.ended_at,
                    forecast=course.forecast_after(visit, self.fits),
                )
                for visit in course.recent
            ],
            sessions=[self._line(visit) for visit in listed],
            sessions_left_out=len(course.visits) - len(listed),
        )

    def _listed(self, course: Course) -> list[Visit]:
        always = {*course.visits[-RECENT_SESSIONS:], *course.recent}
        return [
            visit
            for visit in reversed(course.visits)
            if self.every_session or visit in always or visit.session_id in self.appeals
        ]

    def _seen(self, course: Course) -> list[evidence.DatedObservation]:
        weights = course.pool.weights[-RECENT_SESSIONS:].tolist()
        return [
            evidence.DatedObservation(observation, visit.session_id, visit.ended_at, weight)
            for visit, weight in zip(course.recent, weights, strict=True)
            for observation in self.observations.get(visit.session_id, ())
        ]

    def _strength(
        self, example: evidence.DatedObservation, practise: Sequence[evidence.DatedObservation]
    ) -> Area:
        """Of an area that is also to be practised, only this piece of work is praised."""
        area = self._area(example)
        if all(weak.area != example.area for weak in practise):
            return area
        return area.model_copy(update={"title": self.messages.criterion("other").strength})

    def _to_practise(self, examples: Sequence[evidence.DatedObservation]) -> list[Area]:
        """Each skill's exercise is set once, however many of its areas are listed."""
        found, skills_set = [], set()
        for example in examples:
            skill, criterion = example.observation.skill, example.observation.criterion
            steps = [self.messages.criterion(criterion).step]
            if skill not in skills_set and (words := self.messages.skills.get(skill)):
                steps.append(words.exercise)
            skills_set.add(skill)
            found.append(self._area(example, " ".join(steps)))
        return found

    def _area(self, example: evidence.DatedObservation, next_step: str | None = None) -> Area:
        seen = example.observation
        named = self.messages.skills.get(seen.skill) or self.skills.get(seen.skill)
        words = self.messages.criterion(seen.criterion)
        quote = _REMOVED.sub("…", seen.quote)
        return Area(
            skill=seen.skill,
            topic=named.name if named else self.messages.say("no_subject"),
            title=words.practise if next_step else words.strength,
            quote=f"{quote[:_LONGEST_QUOTE]}…" if len(quote) > _LONGEST_QUOTE else quote,
            session_id=example.session_id,
            ended_at=example.ended_at,
            next_step=next_step,
        )

    def _line(self, visit: Visit) -> SessionLine:
        appeal = self.appeals.get(visit.session_id, Appealed())
        outcome = appeal.outcome if appeal.revision == visit.revision else None
        state: State
        if appeal.waiting or visit.queue == "held":
            state = "with_a_person"
        elif visit.status == "graded":
            state = "checked" if visit.review else "counted"
        else:
            state = "ineligible" if visit.status == "ineligible" else "not_counted"
        return SessionLine(
            session_id=visit.session_id,
            ended_at=visit.ended_at,
            state=state,
            may_appeal=(outcome is None or appeal.carried)
            and state not in ("with_a_person", "ineligible"),
            appeal_outcome=outcome,
        )
