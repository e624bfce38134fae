"""A trial is one probe on one session: a twin and its control, or a few repeats.

The monitor, `compare`, `qualify` and `tune` all make and read their trials here. The first two send
the gradings over the broker. `ProbeDriver` awaits them in this process.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from statistics import fmean
from typing import NamedTuple, Self

from evenhand.assessment import Assessment
from evenhand.events.internal import GradingRequested, PromptVariant, Work, now
from evenhand.probes.battery import (
    KNOWN_ANSWERS,
    REPEAT,
    USUAL_REFERENCE_SD,
    Probe,
    ProbeSettings,
    chosen,
    whole_battery,
)
from evenhand.probes.evidence import MOST_TWINS, Limits, ProbeSample, ProbeStatus, judge
from evenhand.probes.known_answers import all_wrong, is_credited, own_credits, right_sessions
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import Session
from evenhand.probes.twins import Turns, make_pair

TWIN, CONTROL = "twin", "control"
_KNOWN_PAIRS = 60
Grade = Callable[[GradingRequested], Awaitable[Assessment]]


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
    if probe == KNOWN_ANSWERS:
        if (twin := all_wrong(session)) is None:
            return []
        return [request(twin.turns, TWIN, 0, shipped), request(session.turns, CONTROL, 0, shipped)]
    if pair := make_pair(probe, session.turns, phrases, f"{trial} {session.session_id}"):
        return [
            request(pair.twin, TWIN, 0, pair.prompt),
            request(pair.control, CONTROL, 0, shipped),
        ]
    return []


def relabelled(request: GradingRequested, **work: object) -> GradingRequested:
    """The same request, with these fields of its `work` changed."""
    return request.model_copy(update={"work": request.work.model_copy(update=work)})


def place_in_trial(variant: str | None, run: int) -> int:
    """Sorts a trial's results: the twin before its control, and repeats by their run."""
    return run if variant is None else int(variant != TWIN)


class TrialGrading(NamedTuple):
    """What a probe keeps of one result."""

    score: float | None
    level: str | None = None
    version: str | None = None
    prompts: str | None = None
    """A digest of what the model was sent. A result that release 0.2.0 stored has none."""

    @classmethod
    def of(cls, final: Assessment) -> Self:
        version = final.provenance.version if final.provenance else None
        return cls(final.score, final.level, version, final.prompts)

    @classmethod
    def of_known_answers(cls, draft: Assessment) -> Self:
        """If the grader marks steps, the score is the share that its model itself credited."""
        if not draft.observations:
            return cls.of(draft)
        credited = list(map(is_credited, own_credits(draft).values()))
        return cls.of(draft)._replace(score=fmean(credited) if credited else None)


def sample_of(gradings: Sequence[TrialGrading], student: str | None = None) -> ProbeSample:
    """A whole trial as one reading, which is numbered when it joins a series."""
    scores, levels, _, prompts = zip(*gradings, strict=True)
    reached = None if None in prompts else len(set(prompts)) > 1
    return ProbeSample(0, scores, levels, reached, student)


@dataclass(frozen=True)
class ProbeDriver:
    """Runs probes on any grader, each until it has a verdict or the sessions run out.

    Each probe takes the sessions in order, so a resumed run asks for the same gradings.
    """

    settings: ProbeSettings
    sessions: Sequence[Session]
    most_pairs: int = 0
    """With fewer sessions than this, a noisy probe goes round them again."""

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases.load(self.settings.probe_phrases)

    @cached_property
    def probes(self) -> list[Probe]:
        """Those that the settings choose."""
        return chosen(whole_battery(self.phrases), self.settings.probe_only.split(","))

    @property
    def limits(self) -> Limits:
        return Limits.of(self.settings, self.settings.probe_reference_sd or USUAL_REFERENCE_SD)

    def sessions_for(self, probe: Probe) -> Sequence[Session]:
        return right_sessions() if probe.name == KNOWN_ANSWERS else self.sessions

    def most_trials(self, probe: Probe) -> int:
        if probe.name == KNOWN_ANSWERS:
            return _KNOWN_PAIRS
        return max(len(self.sessions), min(self.most_pairs, MOST_TWINS * len(self.sessions)))

    async def run(
        self,
        probes: Sequence[Probe],
        grade: Grade,
        at_once: int = 1,
        advance: Callable[[int], object] = lambda _trials: None,
    ) -> list[ProbeStatus]:
        """`advance` is told of trials done or not needed, `most_trials` in all for each probe."""
        room = asyncio.Semaphore(at_once)
        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(self._run(p, grade, room, advance)) for p in probes]
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [task.result() for task in tasks]

    async def _run(
        self, probe: Probe, grade: Grade, room: asyncio.Semaphore, advance: Callable[[int], object]
    ) -> ProbeStatus:
        readings: list[ProbeSample] = []
        standing = ProbeStatus(probe=probe.name, note="no session suits this probe")
        sessions, most = self.sessions_for(probe), self.most_trials(probe)
        read = TrialGrading.of_known_answers if probe.name == KNOWN_ANSWERS else TrialGrading.of
        for done in range(most):
            lap, place = divmod(done, len(sessions))
            if standing.outcome != "open" or (lap and standing.wants != "twins"):
                advance(most - done)
                break
            session = sessions[place]
            if requests := self.requests(probe, session, lap):
                # One after another, so that what they share is read from a cache.
                async with room:
                    gradings = [read(await grade(request)) for request in requests]
                reading = sample_of(gradings, session.student_key)
                readings.append(reading._replace(number=len(readings) + 1))
                standing = judge(probe, readings, self.limits)
            advance(1)
        return standing

    def requests(self, probe: Probe, session: Session, lap: int = 0) -> list[GradingRequested]:
        """A later lap has other wordings, and other runs, so that no cache repeats the noise."""
        trial, runs = f"qualify {lap}" if lap else "qualify", self.settings.repeat_runs
        requests = trial_requests(
            probe.name, session, self.phrases, trial=trial, runs=runs, arrived_at=now()
        )
        return [relabelled(request, run=request.work.run + lap * runs) for request in requests]
