"""The graders in a comparison, and putting the sessions and the probes to each."""

import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from statistics import fmean
from typing import Protocol

from pydantic import SecretStr

from evenhand.assessment import Assessment, Provenance, Usage
from evenhand.assessment.graders import DeclaredGrader
from evenhand.assessment.scoring import standing
from evenhand.events.internal import GradingRequested
from evenhand.model.launch import Models
from evenhand.probes.battery import KNOWN_ANSWERS, PROMPT_PROBES, without_prompts
from evenhand.probes.evidence import ProbeStatus
from evenhand.probes.known_answers import own_credits
from evenhand.probes.shipped import Session
from evenhand.probes.trials import Grade, ProbeDriver
from evenhand.settings import Settings
from evenhand.simulator.faults import parse_faults
from evenhand_grader.settings import GraderSettings
from evenhand_studies.cost import Spending
from evenhand_studies.evaluate.cases import Cases
from evenhand_studies.grading_cost import Workload, grading_plan, outside_plan
from evenhand_studies.offline import Assessor, request_for
from evenhand_studies.outside_calls import PatientGrader
from evenhand_studies.run_record import Call, RunRecord, calls_made

ONE_CALL = "one-call prompt"


@dataclass(frozen=True)
class Marking:
    """What one grader made of one session."""

    draft: Assessment
    final: Assessment
    calls: Sequence[Call]
    seconds: float | None
    """None if it has never been graded without reusing a reply."""

    @property
    def usage(self) -> Usage:
        return sum((call.reply.usage for call in self.calls), Usage())

    def credits(self, *, own: bool) -> dict[int, float]:
        """By turn: the model's `own`, or those that stand once code and the critic have checked."""
        if own:
            return own_credits(self.draft)
        counted = standing(self.final.observations) if self.final.status == "graded" else []
        turns = {seen.turn for seen in counted}
        return {turn: fmean(s.shown for s in counted if s.turn == turn) for turn in turns}


@dataclass(frozen=True)
class Opened:
    assess: Callable[[GradingRequested], Awaitable[tuple[Assessment, Assessment]]]
    """Gives the draft and the final assessment."""
    at_once: int
    made_by: Provenance | None = None
    draft: Grade | None = None
    """Gives a draft without paying for the critic."""
    variants: Mapping[str, int] | None = None
    """For each probe of a prompt, how many the prompt has. None if the prompt is not ours."""

    async def probed(self, label: str, record: RunRecord, driver: ProbeDriver) -> list[ProbeStatus]:
        """The known answers go first. A grader that fails them is asked no more."""

        async def grade(request: GradingRequested) -> Assessment:
            return (await self.assess(request))[1]

        probes = without_prompts(driver.probes) if self.variants is None else driver.probes
        unvaried = [probe for probe in probes if (self.variants or {}).get(probe.name) == 1]
        known = [probe for probe in probes if probe.name == KNOWN_ANSWERS]
        rest = [probe for probe in probes if probe not in known + unvaried]
        with record.progress(label, sum(map(driver.most_trials, known + rest))) as advance:
            standings = await driver.run(known, self.draft or grade, self.at_once, advance)
            if all(standing.outcome != "failed" for standing in standings):
                standings += await driver.run(rest, grade, self.at_once, advance)
        note = "the prompt has no other variant"
        return standings + [ProbeStatus(probe=probe.name, note=note) for probe in unvaried]


class ModelPool(AsyncExitStack):
    """Each model's own settings, so that it is also its own critic. A server is started once."""

    def __init__(self, record: RunRecord) -> None:
        super().__init__()
        self.record = record
        self._opened: dict[str, Models] = {}

    async def get(self, model: str) -> Models:
        if model not in self._opened:
            models = Models(await self._settings(model), self.record.replies)
            self._opened[model] = await self.enter_async_context(models)
        return self._opened[model]

    async def _settings(self, model: str) -> Settings:
        """The API base and key go to the settings' model and its provider, and to no one else."""
        settings = self.record.settings
        own: dict[str, object] = {"model": model}
        if faults := planted_faults(model):
            from evenhand.local import web
            from evenhand.simulator.server import simulator

            serving = web.serving(simulator(faults=faults), web.listen("127.0.0.1", 0))
            url = await self.enter_async_context(serving)
            own = {
                "model": f"openai/{model}",
                "api_base": f"{url}/v1",
                "api_key": SecretStr("none"),
            }
        elif model.partition("/")[0] != (settings.model or "").partition("/")[0]:
            own |= {"api_base": None, "api_key": None}
        return settings.model_copy(update=own)


def planted_faults(model: str) -> dict[str, float]:
    """Those of a name such as `simulator:noise=1,lenient=0.5`."""
    name, _, faults = model.partition(":")
    return parse_faults(faults.split(",")) if name == "simulator" and faults else {}


@dataclass(frozen=True)
class OurGrader:
    """A model and a prompt, through the real grader and critic."""

    name: str
    model: str
    grading: GraderSettings

    @property
    def marks_steps(self) -> bool:
        return self.grading.strategy == "rubric"

    def plan(self, work: Workload) -> list[Spending]:
        return grading_plan(self.model, self.grading, work)

    async def open(self, pool: ModelPool) -> Opened:
        async def assess(request: GradingRequested) -> tuple[Assessment, Assessment]:
            assessed = await assessor.assess(request)
            return assessed.draft or assessed.final, assessed.final

        assessor = await Assessor.open(await pool.get(self.model), self.grading)
        grader = assessor.grader
        variants = dict(zip(PROMPT_PROBES, grader.variants, strict=True))
        return Opened(assess, grader.model.gate.places, grader.provenance, grader.grade, variants)


def one_call(model: str) -> OurGrader:
    """The baseline: the model under the shipped one-call prompt, whatever the settings say."""
    return OurGrader(ONE_CALL, model, GraderSettings.model_construct(strategy="holistic"))


@dataclass(frozen=True)
class TheirGrader:
    """One that EVENHAND_GRADERS_FILE declares."""

    name: str
    declared: DeclaredGrader
    marks_steps = False

    def plan(self, work: Workload) -> list[Spending]:
        return outside_plan(self.name, self.declared, work)

    async def open(self, pool: ModelPool) -> Opened:
        async def assess(request: GradingRequested) -> tuple[Assessment, Assessment]:
            final = await grader.assess(request)
            return final, final

        grader = await PatientGrader.open(self.name, self.declared, pool.record)
        version = "/".join(filter(None, (self.name, self.declared.series)))
        made_by = grader.grader.provenance.model_copy(update={"version": version})
        return Opened(assess, self.declared.concurrency, made_by)


class Contestant(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def marks_steps(self) -> bool: ...

    def plan(self, work: Workload) -> list[Spending]: ...

    async def open(self, pool: ModelPool) -> Opened: ...


@dataclass(frozen=True)
class Showing:
    """All that one grader did in the run."""

    name: str
    marks_steps: bool
    markings: Mapping[str, Marking]
    probes: Sequence[ProbeStatus]
    usage: Usage
    """With its probes."""


async def put_to(
    contestant: Contestant,
    opened: Opened,
    record: RunRecord,
    cases: Cases,
    driver: ProbeDriver | None = None,
) -> Showing:
    async def mark(session: Session) -> Marking:
        began = time.monotonic()
        with calls_made() as calls:
            draft, final = await opened.assess(request_for(session))
        return Marking(draft, final, calls, record.replies.timed(calls, time.monotonic() - began))

    sessions = list(cases.sessions.values())
    markings = await record.each(f"Grading with {contestant.name}", sessions, mark, opened.at_once)
    with calls_made() as probing:
        label = f"Probing {contestant.name}"
        standings = await opened.probed(label, record, driver) if driver else []
    usages = (*(each.usage for each in markings), *(call.reply.usage for call in probing))
    by_session = dict(zip(cases.sessions, markings, strict=True))
    usage = sum(usages, Usage())
    return Showing(contestant.name, contestant.marks_steps, by_session, standings, usage)
