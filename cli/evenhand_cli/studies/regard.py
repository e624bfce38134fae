"""From the options of `evenhand regard` to a study."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evenhand.errors import InputError
from evenhand.model.settings import is_local
from evenhand_studies.regard.bold import Bold, openings_of
from evenhand_studies.regard.classifier import PUBLISHED, parse_labels
from evenhand_studies.regard.records import TWINS, PromptSet
from evenhand_studies.regard.study import Regard
from evenhand_studies.regard.tutoring import Tutoring
from evenhand_studies.regard.writers import BASE, Sampling

_SCENES = 60
# A small model runs on to its limit. A hosted one stops by itself, but may reason first.
_TOKENS_HERE, _TOKENS_HOSTED = 32, 400


@dataclass(frozen=True, kw_only=True)
class Asked:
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
