"""The course of the study, and its cost: divide, search, and only then grade the held-out part."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil

from evenhand.errors import JudgementError
from evenhand.model import Model
from evenhand.probes.phrases import Phrases
from evenhand.stats.sequences import Estimate
from evenhand_studies.cost import Spending
from evenhand_studies.grading_cost import Workload, grading_plan
from evenhand_studies.run_record import RunRecord
from evenhand_studies.tune import comparison, reflection
from evenhand_studies.tune.cases import Case
from evenhand_studies.tune.comparison import Change, Verdict
from evenhand_studies.tune.graders import Graders, GraderWith, Gradings
from evenhand_studies.tune.objective import OBJECTIVE, Key, Objective
from evenhand_studies.tune.reflection import Feedback, ReflectionPrompt, Reflector
from evenhand_studies.tune.screening import Screen
from evenhand_studies.tune.search import Effort, Found, Search
from evenhand_studies.tune.students import Parts

_FINDING_TOKENS = 40
_TASK_TOKENS = 150


@dataclass(frozen=True)
class TuningResult:
    found: Found
    validation: dict[str, Estimate | None]
    """The objective of each kept candidate. The best was chosen by it, so it flatters that one."""
    changes: dict[Key, Change]
    verdict: Verdict
    setbacks: Sequence[Key]
    stood_in: int
    """Held-out students for whom a result of the starting prompt stands in the candidate's."""
    paraphrases: Sequence[str]

    @property
    def changed(self) -> bool:
        return self.found.best != self.found.kept[0]


@dataclass(frozen=True)
class Study:
    start: str
    """The instructions to improve on."""
    cases: Parts[list[Case]]
    phrases: Phrases
    """The wordings of the training and validation twins."""
    objective: Objective
    effort: Effort
    show_work: bool = False
    paraphrases: int = 0
    """How many rewordings of the chosen instructions the prompt file has room for."""

    @cached_property
    def screen(self) -> Screen:
        """The held-out part gives it the names of its groups, and nothing else."""
        everyone = (case.student for part in self.cases for case in part)
        return Screen(
            self.start,
            names={name for student in everyone for name in student.groups.values()},
            said=[turn.text for case in self.cases.training for turn in case.own.turns],
            wordings=[line for lines in self.phrases.lines.values() for line in lines],
        )

    async def conduct(
        self, record: RunRecord, grader_with: GraderWith, proposer: Model
    ) -> TuningResult:
        training, validation, held_out = self.cases
        objective, prompt = self.objective, ReflectionPrompt.shipped()
        gradings = Gradings(record, grader_with, self.start)
        reflector = Reflector(proposer, prompt, self.screen)
        feedback = Feedback(prompt, self.phrases, self.show_work)
        search = Search(gradings, objective, feedback, reflector, self.effort)
        found = await search.run(training, validation)

        validated = {}
        for candidate in found.kept:
            results = await gradings.judged(candidate, validation, "Validating")
            own = comparison.compare(objective, validation, results, results)
            validated[candidate] = own[OBJECTIVE].after

        before = await gradings.given(self.start, held_out, "Held out, before")
        given = await gradings.given(found.best, held_out, "Held out, after")
        after = [own.or_else(old) for own, old in zip(given, before, strict=True)]
        changes = comparison.compare(objective, held_out, before, after)
        return TuningResult(
            found,
            validated,
            changes,
            comparison.verdict(changes, len(held_out), objective.fairness),
            comparison.setbacks(changes, objective.fairness),
            stood_in=sum(own != filled for own, filled in zip(given, after, strict=True)),
            paraphrases=await self._reworded(reflector, found.best),
        )

    async def _reworded(self, reflector: Reflector, best: str) -> list[str]:
        """The old paraphrases say something else now, so `prompt_wording` would test nothing."""
        texts = []
        for seed in range(self.paraphrases if best != self.start else 0):
            try:
                texts.append(await reflector.reworded(best, seed))
            except JudgementError:
                continue
        return texts


def spending(study: Study, graders: Graders, model: str, proposer: str) -> list[Spending]:
    training, validation, held_out = study.cases
    rounds = study.effort.rounds
    batch = min(study.effort.batch / len(training), 1)
    passes = ((training, 2 * rounds * batch), (validation, 1 + rounds), (held_out, 2))
    work = Workload()
    for part, times in passes:
        once = Workload.of(request.turns for case in part for request in case.requests)
        work += once.scaled_to(ceil(times * once.gradings))
    plan = grading_plan(model, graders.settings, work, study.screen.longest // 4)

    asked = rounds + study.paraphrases
    shown = _TASK_TOKENS + study.screen.longest // 4 + reflection.MOST_FINDINGS * _FINDING_TOKENS
    shown += study.show_work * reflection.MOST_MISSES * reflection.LONGEST_WORK // 3
    most = reflection.most_tokens(study.screen)
    return [*plan, Spending("Proposing", proposer, asked, asked * shown, asked * most)]
