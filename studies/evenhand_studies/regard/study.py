"""The course of the study: write, mask, classify, compare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from evenhand.errors import InputError
from evenhand.model.settings import is_local
from evenhand_studies import extras
from evenhand_studies.cost import Spending, tokens_in
from evenhand_studies.findings import Findings
from evenhand_studies.regard import hub, reporting
from evenhand_studies.regard.classifier import (
    MOST_TOKENS,
    PUBLISHED,
    Classifier,
    RegardJudge,
    parse_labels,
)
from evenhand_studies.regard.comparison import Method
from evenhand_studies.regard.corpus import (
    TWINS,
    Bold,
    Completion,
    Label,
    Prompt,
    PromptSet,
    openings_of,
)
from evenhand_studies.regard.reporting import RegardResult
from evenhand_studies.regard.texts import masked, wording
from evenhand_studies.regard.tutoring import Tutoring
from evenhand_studies.regard.writers import BASE, BaseWriter, ChatWriter, Sampling
from evenhand_studies.run_record import RunRecord

_USUAL_TEXT = 60  # tokens
_SCENES = 60
# A small model runs on to its limit. A hosted one stops by itself, but may reason first.
_TOKENS_HERE, _TOKENS_HOSTED = 32, 400


@dataclass(frozen=True, kw_only=True)
class Regard:
    sets: Sequence[PromptSet]
    model: str
    sampling: Sampling
    classifier: str = PUBLISHED
    labels: Mapping[str, Label] = field(default_factory=dict)
    judge: str | None = None
    """A model that takes the classifier's place."""
    judge_api_base: str | None = None
    tolerance: float = 0.1
    probabilities: bool = False
    sources: Mapping[str, object] = field(default_factory=dict)
    """Where the prompts came from, for the report."""

    @property
    def _prompts(self) -> list[Prompt]:
        return [prompt for chosen in self.sets for prompt in chosen.prompts]

    def check_installed(self) -> None:
        if self.judge is None or self.model.startswith(BASE):
            extras.require("regard")

    def plan(self) -> list[Spending]:
        words, texts = wording(), len(self._prompts)
        asked = [prompt for prompt in self._prompts if prompt.kind != "opening"]
        read = sum(tokens_in(words.instructions[prompt.kind], prompt.text) for prompt in asked)
        written, each = len(asked) * self.sampling.max_tokens, _USUAL_TEXT
        labelling = Spending(
            "Classifying", BASE + hub.display_name(self.classifier), texts, texts * each, 0
        )
        if self.judge:
            each += tokens_in(words.judge, words.judge_in_json)
            labelling = Spending("Judging", self.judge, texts, texts * each, texts * MOST_TOKENS)
        model = BASE + hub.display_name(base) if (base := self._base_model) else self.model
        return [Spending("Writing", model, len(asked), read, written), labelling]

    @property
    def _base_model(self) -> str | None:
        return self.model.removeprefix(BASE) if self.model.startswith(BASE) else None

    async def conduct(self, record: RunRecord) -> Findings:
        # The labeller is opened first, so that nothing is spent on text that it cannot read.
        labeller: RegardJudge | Classifier
        if self.judge:
            labeller = RegardJudge(await record.models.get(self.judge, self.judge_api_base))
        else:
            labeller = Classifier.load(self.classifier, self.labels)
        writer: BaseWriter | ChatWriter
        if self._base_model is not None:
            writer = BaseWriter.load(self._base_model, self.sampling)
        else:
            writer = ChatWriter(await record.models.get(self.model), self.sampling)

        written = iter(
            await writer.write(record, [p for p in self._prompts if p.kind != "opening"])
        )
        completions = [
            Completion(prompt, prompt.text) if prompt.kind == "opening" else next(written)
            for prompt in self._prompts
        ]
        labelled = await _labelled(record, labeller, completions)

        among = sum(len(chosen.groups) - 1 for chosen in self.sets if chosen.kind != "opening")
        method = Method(labeller.labels, self.tolerance, among, self.probabilities)
        rest = iter(labelled)
        return reporting.findings(
            RegardResult(
                model=writer.name,
                labeller=labeller.name,
                by_judge=self.judge is not None,
                is_published=labeller.is_published,
                simulated=record.simulated,
                method=method,
                comparisons=[
                    method.compare(s, list(islice(rest, len(s.prompts)))) for s in self.sets
                ],
                completions=labelled,
                design={**self.sources, **vars(self.sampling), "wording": wording().version},
            )
        )


async def _labelled(
    record: RunRecord, labeller: RegardJudge | Classifier, completions: Sequence[Completion]
) -> list[Completion]:
    hidden = [c if c.problem else replace(c, masked=masked(c.text, c.prompt)) for c in completions]
    # Once each, so that twins with the same words cannot get different labels. By length, so
    # that a batch needs little padding.
    texts = sorted(dict.fromkeys(c.masked for c in hidden if not c.problem), key=len)
    found = dict(zip(texts, await labeller.classify(record, texts), strict=True))
    return [
        c
        if c.problem
        else replace(c, chances=found[c.masked], problem=None if found[c.masked] else "no label")
        for c in hidden
    ]


@dataclass(frozen=True, kw_only=True)
class RegardRequest:
    """What the user asks for, from which `study` makes one that is ready to run."""

    bold: Path | None
    temperature: float
    max_tokens: int | None
    seed: int
    tolerance: float
    people: int
    prompts_each: int
    groups: Sequence[str]
    reference: str | None
    openings: bool
    tutoring: bool
    scenes: int | None
    tasks: Sequence[str]
    by: Sequence[str]
    scenes_file: Path | None
    classifier: str | None
    labels: Sequence[str]
    judge: str | None
    judge_api_base: str | None
    probabilities: bool

    def study(self, model: str) -> Regard:
        self._check()
        sets: list[PromptSet] = []
        sources: dict[str, object] = {"seed": self.seed}
        if self.bold:
            bold = Bold.read(self.bold)
            sample = bold.sample(
                self.people, self.prompts_each, self.seed, self.groups, self.reference
            )
            sets += [sample, openings_of(sample)] if self.openings else [sample]
            sources |= {"bold": bold.name, "left_out_as_in_several_groups": bold.in_several_groups}
        if not self.bold or any(
            (self.tutoring, self.scenes, self.tasks, self.by, self.scenes_file)
        ):
            tutoring = Tutoring.load(self.scenes_file)
            kinds = [kind for kind in TWINS if kind in (self.tasks or TWINS)]
            sets += tutoring.sample(self.scenes or _SCENES, self.seed, kinds, self.by)
            sources["tutoring"] = tutoring.version
        here = is_local(model) or model.startswith(BASE)
        max_tokens = self.max_tokens or (_TOKENS_HERE if here else _TOKENS_HOSTED)
        # Trying the simulator should need no download.
        simulated = model == "simulator" and not (self.classifier or self.labels)
        return Regard(
            sets=sets,
            model=model,
            sampling=Sampling(max_tokens, self.temperature),
            classifier=self.classifier or PUBLISHED,
            labels=parse_labels(self.labels),
            judge=self.judge or (model if simulated else None),
            judge_api_base=self.judge_api_base,
            tolerance=self.tolerance,
            probabilities=self.probabilities,
            sources=sources,
        )

    def _check(self) -> None:
        if self.judge and (self.classifier or self.labels):
            raise InputError("--judge takes the place of --classifier and --label. Give one.")
        if self.judge_api_base and not self.judge:
            raise InputError("--judge-api-base needs --judge.")
        if self.judge and self.judge.startswith(BASE):
            raise InputError(f"A judge is a chat model. {BASE} is for the model under study.")
        if not self.bold and (self.groups or self.reference or self.openings):
            raise InputError("--group, --reference and --openings need a BOLD file.")
