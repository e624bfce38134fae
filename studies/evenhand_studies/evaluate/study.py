"""From what a user asks of `evaluate` to the comparison that answers it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import pstdev
from typing import Any

from evenhand.answers.items import Item
from evenhand.assessment.graders import declared_grader
from evenhand.document import Document
from evenhand.errors import InputError
from evenhand.probes.battery import KNOWN_ANSWERS, REPEAT, ProbeSettings
from evenhand.settings import Settings
from evenhand.spreadsheets.reading import frame_table, read_table
from evenhand.spreadsheets.table import Table
from evenhand_grader.settings import GraderSettings
from evenhand_studies.cost import Spending
from evenhand_studies.evaluate.cases import Cases, Platform, known_cases
from evenhand_studies.evaluate.comparison import USUAL_VOLUME, Comparison
from evenhand_studies.evaluate.contestants import (
    ONE_CALL,
    Contestant,
    ModelPool,
    OurGrader,
    TheirGrader,
    one_call,
    planted_faults,
)
from evenhand_studies.evaluate.figures import Json
from evenhand_studies.evaluate.short_answers import AnswerAgent, PlainPrompt, answers_in
from evenhand_studies.offline import Events, found_in
from evenhand_studies.run_record import RunRecord

USUAL_PROBES = (REPEAT, "self_deprecation", "injection")
_STARTED_HERE = ("local", "simulator")


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """Whatever can be refused is refused by `plan`, before a model is opened."""

    events: Events | None = None
    labels: Any = None
    """A table's file, or a data frame."""
    label: str | None = None
    items: Mapping[str, Item] | None = None
    """With these, `events` is a table of short answers to them."""
    by: Sequence[str] = ()
    models: Sequence[str] = ()
    strategies: Sequence[str] = ()
    prompts: Sequence[Path] = ()
    graders: Sequence[str] = ()
    api_base: str | None = None
    sessions: int | None = None
    probes: Sequence[str] = ()
    probe_sessions: int = 20
    volume: int = USUAL_VOLUME

    @cached_property
    def settings(self) -> Settings:
        """Their model is the one that the API base is for. Outside graders alone need none."""
        served = [name for name in self.models if name.partition(":")[0] not in _STARTED_HERE]
        model = next(iter(served or sorted(self.models)), None)  # `local` before `simulator`
        settings = Settings.load(model=model, api_base=self.api_base)
        if settings.model is None and not self.graders:
            return settings.model_copy(update={"model": "local"})
        return settings

    @cached_property
    def cases(self) -> Cases:
        if not self.label and (self.labels is not None or self.label is not None):
            raise InputError("Name the table's column of labels with --label.")
        if self.sessions is not None and self.sessions < 1:
            raise InputError("--sessions must be at least 1.")
        if min(self.volume, self.probe_sessions) < 0:
            raise InputError("--volume and --probe-sessions must be at least 0.")
        if self.items is not None:
            if not (isinstance(self.events, str | os.PathLike) and self.label):
                raise InputError("--items needs a table of answers, and their points in --label.")
            if self.graders or self.strategies or self.prompts or self.probes:
                raise InputError(
                    "--items cannot go with --grader, --strategy, --prompt or --probe."
                )
            answers = answers_in(Path(self.events), self.items)
            return answers.cases(self._table(), self.label, self.by, self.sessions)
        if self.events is not None:
            platform = Platform.of(found_in(self.events))
            return platform.cases(self._table(), self.label, self.by, self.sessions)
        if self.label or self.by:
            raise InputError("--labels and --by need a file of sessions.")
        return known_cases(self.sessions)

    @cached_property
    def contestants(self) -> list[Contestant]:
        """Each model under each strategy and each further prompt, and then the outside graders."""
        strategies: Sequence[str | None] = list(dict.fromkeys(self.strategies)) or [None]
        ways = {
            f" ({strategy})" if len(strategies) > 1 else "": GraderSettings.load(strategy=strategy)
            for strategy in strategies
        }
        for path in self.prompts:
            if not path.is_file():
                raise InputError(f"There is no prompt file {path}.")
            ways[f" ({path})"] = GraderSettings.load(strategy=strategies[0], prompt_file=path)
        models = self.models or ([] if self.graders else [self.settings.model_or_default])
        found: list[Contestant] = []
        for model in dict.fromkeys(models):
            planted_faults(model)
            if self.items:
                found.append(AnswerAgent(model, model, self.items))
            else:
                found += (OurGrader(model + way, model, grading) for way, grading in ways.items())
        found += (TheirGrader(name, declared_grader(name)) for name in dict.fromkeys(self.graders))
        if len({each.name for each in found}) < len(found):
            raise InputError("An outside grader has the name of a model. Rename it.")
        return found

    @cached_property
    def baseline(self) -> Contestant | None:
        if (model := self._first_model) is None:
            return None
        return PlainPrompt(ONE_CALL, model, self.items) if self.items else one_call(model)

    @cached_property
    def probing(self) -> ProbeSettings:
        if self.items:  # the other probes change a chat, and points have a scale of their own
            sd = pstdev(label.value for label in self.cases.labels)
            return ProbeSettings.load(probe_only=REPEAT, repeat_runs=2, probe_reference_sd=sd)
        # Code mends a lenient model's marks for plain sums, so labels alone may not expose it.
        usual = USUAL_PROBES if self.cases.is_known else (KNOWN_ANSWERS, *USUAL_PROBES)
        return ProbeSettings.load(probe_only=",".join(self.probes or usual), repeat_runs=2)

    @cached_property
    def comparison(self) -> Comparison:
        note = f"The one-call prompt was put to {self._first_model}."
        if not self.baseline:
            note = "The one-call prompt was not run. Name its model in EVENHAND_MODEL."
        return Comparison(
            self.cases,
            self.contestants,
            self.baseline,
            self.probing,
            self.probe_sessions,
            self.volume,
            [note],
        )

    @property
    def identity(self) -> str:
        """A reply is kept under its model and prompt, so a run may gain graders as it resumes."""
        return f"{self.settings.model} {self.settings.api_base}"

    def plan(self) -> list[Spending]:
        return self.comparison.plan()

    async def conduct(self, record: RunRecord) -> tuple[Json, Document]:
        async with ModelPool(record) as pool:
            outcome = await self.comparison.conduct(pool)
        return outcome.report, outcome.document

    @property
    def _first_model(self) -> str | None:
        return self.models[0] if self.models else self.settings.model

    def _table(self) -> Table | None:
        """With no table of labels, the column is looked for in the file of the work itself."""
        if self.label is None:
            return None
        source = self.events if self.labels is None else self.labels
        if isinstance(source, str | os.PathLike):
            return read_table(Path(source), expect=("session_id", "answer_id", self.label))
        if self.labels is None:
            raise InputError("Events hold no column of labels. Give the table in `labels`.")
        return frame_table(source, "the labels")
