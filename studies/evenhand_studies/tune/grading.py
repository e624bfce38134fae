"""Grading cases under a candidate's instructions. The command supplies the grader."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from evenhand.assessment import Assessment
from evenhand.events.internal import GradingRequested
from evenhand_studies.bench import Bench
from evenhand_studies.tune.cases import Case
from evenhand_studies.tune.results import Result

Grade = Callable[[GradingRequested], Awaitable[Assessment]]
GraderWith = Callable[[str], Awaitable[Grade]]
"""From instructions to a grader that follows them."""


@dataclass
class Gradings:
    """No case is graded twice under the same instructions."""

    bench: Bench
    grader_with: GraderWith
    start: str
    _known: dict[str, dict[str, Result]] = field(default_factory=dict)

    async def judged(self, instructions: str, cases: Sequence[Case], label: str) -> list[Result]:
        """As the objective takes them: what got no score has the starting prompt's result."""
        results = await self.given(instructions, cases, label)
        lost = [case for case, result in zip(cases, results, strict=True) if not result.is_whole]
        earlier = iter(await self.given(self.start, lost, label))
        return [result if result.is_whole else result.or_else(next(earlier)) for result in results]

    async def given(self, instructions: str, cases: Sequence[Case], label: str) -> list[Result]:
        known = self._known.setdefault(instructions, {})

        async def graded(case: Case) -> None:
            # One after another, so that what they share is read from a cache.
            finals = [await grade(request) for request in case.requests]
            known[case.student.student_id] = Result.of(case, finals)

        new = {c.student.student_id: c for c in cases if c.student.student_id not in known}
        if new:
            grade = await self.grader_with(instructions)
            await self.bench.each(label, list(new.values()), graded)
        return [known[case.student.student_id] for case in cases]
