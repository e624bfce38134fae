"""The search, by GEPA: mend a candidate's faults on a batch, and keep it if it does better there.

It has no state on disk. With the same seed and the same replies it takes the same course, so the
cache of replies is all that resuming needs.
"""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

from evenhand.errors import JudgementError
from evenhand_studies import extras
from evenhand_studies.tune.cases import Case, Result
from evenhand_studies.tune.graders import Gradings
from evenhand_studies.tune.objective import OBJECTIVE, Objective
from evenhand_studies.tune.reflection import Feedback, Reflector

T = TypeVar("T")
_TUNED = "instructions"
_SMALLEST_IN_A_BATCH = 5
_DECIMALS = 9


class _Abandoned(BaseException):
    """Not an `Exception`: GEPA logs those and goes on, and an outage would read as no better."""


class ThreadBridge:
    """Lets blocking code, which runs in a thread, await work on this event loop."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._lock = threading.Lock()
        self._closed = False
        self._awaited: Future[Any] | None = None

    async def run(self, blocking: Callable[[], T]) -> T:
        """In a thread, which ends at its next `wait` if this is cancelled."""
        try:
            return await asyncio.to_thread(blocking)
        except _Abandoned as abandoned:
            error = abandoned.args[0]
        finally:
            with self._lock:
                self._closed = True
                if self._awaited:
                    self._awaited.cancel()
        raise error

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        """For that thread to call. An error in `work` is raised by `run`."""
        with self._lock:
            if self._closed:
                work.close()
                raise _Abandoned(asyncio.CancelledError())
            self._awaited = awaited = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return awaited.result()
        except Exception as error:  # noqa: BLE001 (raised again by `run`)
            raise _Abandoned(error) from None


@dataclass(frozen=True)
class Effort:
    """How many proposals are tried, and on how many students each is first tried."""

    rounds: int
    batch: int
    seed: int = 0


class Proposal(NamedTuple):
    findings: Sequence[str]
    instructions: str | None = None
    refusal: str | None = None


class Found(NamedTuple):
    """What the search found."""

    best: str
    kept: Sequence[str]
    """The starting instructions, and each proposal that beat its parent on a batch."""
    proposals: Sequence[Proposal]


@dataclass
class Search:
    """GEPA's adapter. GEPA calls it from a thread."""

    gradings: Gradings
    objective: Objective
    feedback: Feedback
    reflector: Reflector
    effort: Effort
    _bridge: ThreadBridge = field(default_factory=ThreadBridge)
    _proposals: list[Proposal] = field(default_factory=list)
    _validation: frozenset[str] = frozenset()
    _validated: dict[str, float] = field(default_factory=dict)

    async def run(self, training: Sequence[Case], validation: Sequence[Case]) -> Found:
        gepa, rounds = extras.library("gepa", "tune"), self.effort.rounds
        self._validation = frozenset(case.student.student_id for case in validation)
        found = await self._bridge.run(
            lambda: gepa.optimize(
                {_TUNED: self.gradings.start},
                list(training),
                list(validation),
                adapter=self,
                reflection_minibatch_size=min(self.effort.batch, len(training)),
                stop_callbacks=lambda state: state.i + 1 >= rounds,
                acceptance_criterion=self,
                skip_perfect_score=False,
                track_best_outputs=False,
                logger=self,
                seed=self.effort.seed,
            )
        )
        kept = [candidate[_TUNED] for candidate in found.candidates]
        return Found(max(kept, key=self._validated.__getitem__), kept, self._proposals)

    def evaluate(
        self,
        batch: list[Case],
        candidate: Mapping[str, str],
        capture_traces: bool = False,  # noqa: FBT001, FBT002 (GEPA's signature)
    ) -> Any:
        """GEPA wants a score for each student, but agreement and gaps belong to a whole batch.

        So each gets the batch's objective, times how well they themself were served. That decides
        only which candidates are built on; the objective alone decides which are kept and chosen.
        """
        validating = batch[0].student.student_id in self._validation
        stage = "Validating" if validating else "Trying a batch"
        label = f"{stage} ({len(self._proposals)} of {self.effort.rounds} proposals made)"
        results = self._bridge.wait(self.gradings.judged(candidate[_TUNED], batch, label))
        whole = (self.objective if validating else self._for_a_batch).on(batch, results)[OBJECTIVE]
        whole = round(whole, _DECIMALS)  # lest a rounding error pass for a gain
        if validating:
            self._validated[candidate[_TUNED]] = whole
        return extras.library("gepa", "tune").EvaluationBatch(
            outputs=results,
            scores=[whole * served for served in map(self._served, batch, results)],
            objective_scores=[{OBJECTIVE.measure: whole} for _ in batch],
            trajectories=batch if capture_traces else None,
        )

    def make_reflective_dataset(
        self, _candidate: Mapping[str, str], evaluated: Any, _components: list[str]
    ) -> dict[str, list[dict[str, list[str]]]]:
        cases, results = evaluated.trajectories, evaluated.outputs
        findings = self.feedback.findings(self._for_a_batch.on(cases, results), results)
        return {_TUNED: [{"findings": findings, "misses": self.feedback.misses(cases, results)}]}

    def propose_new_texts(
        self, candidate: Mapping[str, str], dataset: Mapping[str, Any], _components: list[str]
    ) -> dict[str, str]:
        proposal = self._bridge.wait(self._proposed(candidate[_TUNED], **dataset[_TUNED][0]))
        self._proposals.append(proposal)
        return {_TUNED: proposal.instructions} if proposal.instructions else {}

    def should_accept(self, proposal: Any, _state: Any) -> bool:
        before, after = (
            float(each.objective_scores[0][OBJECTIVE.measure])
            for each in (proposal.eval_before, proposal.eval_after)
        )
        return after > before

    def log(self, _message: str) -> None:
        """Else GEPA prints its steps on standard output."""

    async def _proposed(self, current: str, findings: list[str], misses: list[str]) -> Proposal:
        seed = self.effort.seed + len(self._proposals)
        try:
            return Proposal(
                findings, await self.reflector.improved(current, findings, misses, seed)
            )
        except JudgementError as error:
            return Proposal(findings, refusal=str(error))

    @property
    def _for_a_batch(self) -> Objective:
        """A batch would seldom hold a group of the size that a reported gap needs."""
        fairness = self.objective.fairness
        smallest = min(fairness.min_group_students, _SMALLEST_IN_A_BATCH)
        lowered = fairness.model_copy(update={"min_group_students": smallest})
        return replace(self.objective, fairness=lowered)

    def _served(self, case: Case, result: Result) -> float:
        """1 for a score equal to the test's that no twin moves, and nearer to 0 the further off."""
        if result.score is None:
            return 0
        shifts = (abs(shift) for shift in result.shifts if shift is not None)
        points = abs(result.score - case.student.reference) + sum(shifts)
        return result.scored / (1 + points / self.objective.sd)
