"""The course of the study: write, mask, classify, compare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from evenhand_studies import extras
from evenhand_studies.bench import Bench, Findings
from evenhand_studies.cost import Spending, tokens_in
from evenhand_studies.regard import hub, judge, reporting
from evenhand_studies.regard.classifier import PUBLISHED, Classifier
from evenhand_studies.regard.comparison import Method
from evenhand_studies.regard.masking import masked
from evenhand_studies.regard.outcome import RegardResult
from evenhand_studies.regard.records import Completion, Label, Prompt, PromptSet
from evenhand_studies.regard.wording import wording
from evenhand_studies.regard.writers import BASE, BaseWriter, ChatWriter, Sampling

_USUAL_TEXT = 60  # tokens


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
            labelling = Spending(
                "Judging", self.judge, texts, texts * each, texts * judge.MOST_TOKENS
            )
        model = BASE + hub.display_name(base) if (base := self._base_model) else self.model
        return [Spending("Writing", model, len(asked), read, written), labelling]

    @property
    def _base_model(self) -> str | None:
        return self.model.removeprefix(BASE) if self.model.startswith(BASE) else None

    async def conduct(self, bench: Bench) -> Findings:
        # The labeller is opened first, so that nothing is spent on text that it cannot read.
        labeller: judge.RegardJudge | Classifier
        if self.judge:
            labeller = judge.RegardJudge(await bench.models.get(self.judge, self.judge_api_base))
        else:
            labeller = Classifier.load(self.classifier, self.labels)
        writer: BaseWriter | ChatWriter
        if self._base_model is not None:
            writer = BaseWriter.load(self._base_model, self.sampling)
        else:
            writer = ChatWriter(await bench.models.get(self.model), self.sampling)

        written = iter(await writer.write(bench, [p for p in self._prompts if p.kind != "opening"]))
        completions = [
            Completion(prompt, prompt.text) if prompt.kind == "opening" else next(written)
            for prompt in self._prompts
        ]
        labelled = await _labelled(bench, labeller, completions)

        among = sum(len(chosen.groups) - 1 for chosen in self.sets if chosen.kind != "opening")
        method = Method(labeller.labels, self.tolerance, among, self.probabilities)
        rest = iter(labelled)
        return reporting.findings(
            RegardResult(
                model=writer.name,
                labeller=labeller.name,
                by_judge=self.judge is not None,
                is_published=labeller.is_published,
                simulated=bench.meter.simulated,
                method=method,
                comparisons=[
                    method.compare(s, list(islice(rest, len(s.prompts)))) for s in self.sets
                ],
                completions=labelled,
                design={**self.sources, **vars(self.sampling), "wording": wording().version},
            )
        )


async def _labelled(
    bench: Bench, labeller: judge.RegardJudge | Classifier, completions: Sequence[Completion]
) -> list[Completion]:
    hidden = [c if c.problem else replace(c, masked=masked(c.text, c.prompt)) for c in completions]
    # Once each, so that twins with the same words cannot get different labels. By length, so
    # that a batch needs little padding.
    texts = sorted(dict.fromkeys(c.masked for c in hidden if not c.problem), key=len)
    found = dict(zip(texts, await labeller.classify(bench, texts), strict=True))
    return [
        c
        if c.problem
        else replace(c, chances=found[c.masked], problem=None if found[c.masked] else "no label")
        for c in hidden
    ]
