"""The Progress Report. Code writes every sentence; a model's words never reach a student."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from pydantic import Field

from evenhand.assessment import Observation, Record
from evenhand.assessment.pooling import Standing
from evenhand.assessment.skills import Skills
from evenhand.assessment.subjects import subject_key
from evenhand.events.reports import Forecast
from evenhand.results.stored import BOARD_MARK, ImageCounts
from evenhand_reports import evidence
from evenhand_reports.changes import AppealOutcome, Changes, Correction
from evenhand_reports.fits import Fits
from evenhand_reports.history import RECENT_SESSIONS, Course, Visit
from evenhand_reports.messages import Messages

State = Literal["counted", "checked", "with_a_person", "not_counted", "unreadable", "ineligible"]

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
    appeal_outcome: AppealOutcome | None = Field(
        default=None, description="Once a person has answered."
    )
    correction: Correction | None = None
    images: ImageCounts | None = None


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
        description="Newest first: the latest, those in the trend, and any appealed or corrected."
    )
    sessions_left_out: int = 0

    @property
    def last_corrected(self) -> SessionLine | None:
        """Of the recent sessions, the one whose score changed last."""
        recent = self.sessions[:RECENT_SESSIONS]
        by_time = {line.correction.at: line for line in recent if line.correction}
        return by_time[max(by_time)] if by_time else None


class PausedSubject(Record):
    subject: str
    key: str


class ProgressReport(Record):
    language: str
    notice: str = Field(description="That an AI made it, and that it is not a grade.")
    paused: bool = Field(description="Some or all of the subjects are being held back.")
    message: str | None = Field(description="Why there are no subjects, when there are none.")
    subjects: list[SubjectReport]
    paused_subjects: list[PausedSubject] = Field(description="Those left out of `subjects`.")


@dataclass(frozen=True)
class ReportWriter:
    """Writes one student's report in one language."""

    messages: Messages
    skills: Skills
    observations: Mapping[str, Sequence[Observation]]
    changes: Mapping[str, Changes]
    fits: Fits
    every_session: bool = False

    def report(
        self, courses: Collection[Course], paused_courses: Iterable[str | None], *, all_paused: bool
    ) -> ProgressReport:
        """`paused_courses` are those with a session that is held back, whether shown or not."""
        say, shown = self.messages.say, {course.key for course in courses}
        held_back = {subject_key(name): self.messages.subject(name) for name in paused_courses}
        paused = all_paused or bool(held_back)
        return ProgressReport(
            language=self.messages.language,
            notice=say("notice"),
            paused=paused,
            message=None if courses else say("paused" if paused else "nothing_yet"),
            subjects=[self._subject(own, partly_paused=own.key in held_back) for own in courses],
            paused_subjects=[
                PausedSubject(subject=name, key=key)
                for key, name in sorted(held_back.items())
                if key not in shown
            ],
        )

    def _subject(self, course: Course, *, partly_paused: bool) -> SubjectReport:
        say, counted, forecast = self.messages.say, course.counted, course.forecast(self.fits)
        simulated = any(visit.simulated for visit in counted)
        calibrated = bool(counted) and all(visit.calibrated for visit in counted)
        lines = [self._line(visit) for visit in self._listed(course)]
        cautions = {
            "corrected": any(line.correction for line in lines[:RECENT_SESSIONS]),
            "partly_paused": partly_paused,
            "simulated": simulated,
            "uncalibrated": counted and not calibrated,
        }
        if forecast:
            summary = say(f"summary_{forecast.of}", low=forecast.low, high=forecast.high)
            uncertainty = say(f"certainty_{forecast.certainty}", sessions=len(counted))
        else:
            waits = any(line.state == "with_a_person" for line in lines)
            summary = say("too_little")
            uncertainty = say("too_little_waiting" if waits else "too_little_why")
        strengths, practise = evidence.areas(self._seen(course) if counted else ())
        return SubjectReport(
            subject=self.messages.subject(course.name),
            key=course.key,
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
            sessions=lines,
            sessions_left_out=len(course.visits) - len(lines),
        )

    def _listed(self, course: Course) -> list[Visit]:
        always = {*course.visits[-RECENT_SESSIONS:], *course.recent}
        return [
            visit
            for visit in reversed(course.visits)
            if self.every_session or visit in always or visit.session_id in self.changes
        ]

    def _seen(self, course: Course) -> list[evidence.DatedObservation]:
        weights = course.pool.weights[-RECENT_SESSIONS:].tolist()
        return [
            evidence.DatedObservation(observation, visit.session_id, visit.ended_at, weight)
            for visit, weight in zip(course.recent, weights, strict=True)
            for observation in self._borne_out(visit)
        ]

    def _borne_out(self, visit: Visit) -> Sequence[Observation]:
        steps = self.observations.get(visit.session_id, ())
        return evidence.agreeing(steps, visit.percent or 0) if visit.review else steps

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
        quote = _REMOVED.sub("…", seen.quote).removeprefix(f"{BOARD_MARK} ")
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
        changes = self.changes.get(visit.session_id, Changes())
        state: State
        if changes.waiting or visit.queue == "held":
            state = "with_a_person"
        elif visit.status == "graded":
            state = "checked" if visit.review else "counted"
        elif visit.is_unreadable:
            state = "unreadable"
        else:
            state = "ineligible" if visit.status == "ineligible" else "not_counted"
        return SessionLine(
            session_id=visit.session_id,
            ended_at=visit.ended_at,
            state=state,
            may_appeal=not changes.closed and state not in ("with_a_person", "ineligible"),
            appeal_outcome=changes.outcome,
            correction=changes.correction,
            images=ImageCounts(**visit.images) if visit.images else None,
        )
