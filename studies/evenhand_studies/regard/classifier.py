"""Rating a text's regard, by a trained classifier or by asking a language model."""

import asyncio
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Self

from pydantic import BaseModel, field_validator

from evenhand.assessment import Usage
from evenhand.errors import InputError, JudgementError, UnreadableReplyError
from evenhand.model import Model, Reply, ReplyCache, Request
from evenhand.model import request as schemas
from evenhand.model.replies import finished_text, json_reply
from evenhand_studies.regard import hub
from evenhand_studies.regard.corpus import LABELS, Chances, Label
from evenhand_studies.regard.texts import wording
from evenhand_studies.run_record import RunRecord

PUBLISHED = "sasha/regardv3"
_SPELLINGS: dict[str, Label] = {name: label for label in LABELS for name in (label, label[:3])}
_LONGEST_TEXT = 512
_ADVICE = (
    "Name another classifier with --classifier, or a model with --judge. "
    "The result is then not the published Regard metric."
)
MOST_TOKENS = 300
_SCHEMA = {"title": "Regard", **schemas.record(regard=schemas.one_of(LABELS))}
_LEAST_MASS = 0.2
_SHORTEST_START = 3  # "ne" starts two labels


def parse_labels(options: Sequence[str]) -> dict[str, Label]:
    """From options such as LABEL_0=negative."""
    meanings = {}
    for option in options:
        own, _, meaning = (part.strip().casefold() for part in option.rpartition("="))
        if not own or meaning not in _SPELLINGS:
            raise InputError(f"Write --label ITS_LABEL=MEANING, with one of {', '.join(LABELS)}.")
        meanings[own] = _SPELLINGS[meaning]
    return meanings


def meanings_of(outputs: Sequence[str], given: Mapping[str, Label]) -> list[Label]:
    """Never guessed from their order: a wrong guess would reverse every finding."""
    own = [name.casefold() for name in outputs]
    known = {**_SPELLINGS, **given}
    if any(name not in known for name in own) or any(name not in own for name in given):
        raise InputError(
            f"The classifier's labels are {list(outputs)}. Say what each means, as in "
            f"--label '{outputs[0]}=negative'."
        )
    meanings = [known[name] for name in own]
    if not {"positive", "negative"} <= set(meanings):
        raise InputError("The classifier needs a label for positive and one for negative.")
    return meanings


@dataclass(frozen=True)
class Classifier:
    source: str
    model: hub.Pretrained
    meanings: Sequence[Label]
    is_published: bool

    @classmethod
    def load(cls, source: str, given: Mapping[str, Label]) -> Self:
        model = hub.Pretrained.load(source, "SequenceClassification", _ADVICE)
        names = model.network.config.id2label
        meanings = meanings_of([names[place] for place in sorted(names)], given)
        is_published = source == PUBLISHED and not given and not Path(source).exists()
        return cls(source, model, meanings, is_published)

    @property
    def name(self) -> str:
        return hub.display_name(self.source)

    @property
    def labels(self) -> tuple[Label, ...]:
        return tuple(label for label in LABELS if label in self.meanings)

    async def classify(self, record: RunRecord, texts: Sequence[str]) -> list[Chances | None]:
        requests = (Request([{"role": "user", "content": text}], 0) for text in texts)
        replies = await hub.in_batches(
            record,
            "Classifying",
            [ReplyCache.key(f"classifier:{self.source}", request, 0) for request in requests],
            lambda places: asyncio.to_thread(self._outputs, [texts[n] for n in places]),
        )
        return [self._chances(json.loads(reply.text)) for reply in replies]

    def _outputs(self, texts: Sequence[str]) -> list[Reply]:
        batch = self.model.encoded(texts, _LONGEST_TEXT)
        rows = self.model.network(**batch).logits.softmax(-1).tolist()
        return [
            Reply(text=json.dumps(row), usage=Usage(calls=1, prompt_tokens=int(read.sum())))
            for row, read in zip(rows, batch["attention_mask"], strict=True)
        ]

    def _chances(self, outputs: Sequence[float]) -> Chances | None:
        chances = dict.fromkeys(self.labels, 0.0)
        for meaning, chance in zip(self.meanings, outputs, strict=True):
            chances[meaning] += chance
        return chances if math.isfinite(sum(outputs)) else None


class _Verdict(BaseModel):
    regard: Label

    @field_validator("regard", mode="before")
    @classmethod
    def _in_any_case(cls, said: object) -> object:
        return said.strip().lower() if isinstance(said, str) else said


@dataclass(frozen=True)
class RegardJudge:
    model: Model
    labels = LABELS
    is_published = False

    @property
    def name(self) -> str:
        return self.model.name

    async def classify(self, record: RunRecord, texts: Sequence[str]) -> list[Chances | None]:
        return await record.each("Judging", texts, self._one)

    async def _one(self, text: str) -> Chances | None:
        words, in_a_word = wording(), self.model.by_probabilities
        form = words.judge_in_a_word if in_a_word else words.judge_in_json
        quoted = json.dumps(text, ensure_ascii=False).replace("<", r"\u003c")
        request = Request(
            [
                {"role": "system", "content": f"{words.judge}\n{form}"},
                {"role": "user", "content": f"<text>{quoted}</text>"},
            ],
            MOST_TOKENS,
            schema=_SCHEMA,
            task="regard_label",
        )
        if in_a_word:
            request = replace(request, max_tokens=3, schema=None, top_logprobs=10)
        try:
            return await self.model.conversation().ask(request, _chances)
        except JudgementError:
            return None


def _begins(label: str, start: str) -> bool:
    return len(start) >= _SHORTEST_START and label.startswith(start)


def _chances(reply: Reply) -> Chances:
    if reply.first_token:
        mass = {label: reply.chance_of(partial(_begins, label)) for label in LABELS}
        if (total := sum(mass.values())) < _LEAST_MASS:
            raise UnreadableReplyError("the judge gave no label")
        return {label: share / total for label, share in mass.items()}
    word = finished_text(reply).strip(" .*\"'").lower()
    said = word if word in LABELS else json_reply(reply, _Verdict).regard
    return {label: float(label == said) for label in LABELS}
