"""Regard by asking a language model."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel, field_validator

from evenhand.errors import JudgementError, UnreadableReplyError
from evenhand.model import Model, Reply, Request, schemas
from evenhand.model.replies import finished_text, json_reply
from evenhand_studies.bench import Bench
from evenhand_studies.regard.records import LABELS, Chances, Label
from evenhand_studies.regard.wording import wording

MOST_TOKENS = 300
_SCHEMA = {"title": "Regard", **schemas.record(regard=schemas.one_of(LABELS))}
_LEAST_MASS = 0.2
_SHORTEST_START = 3  # "ne" starts two labels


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

    async def classify(self, bench: Bench, texts: Sequence[str]) -> list[Chances | None]:
        return await bench.each("Judging", texts, self._one)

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


def _chances(reply: Reply) -> Chances:
    if reply.first_token:
        mass = dict.fromkeys(LABELS, 0.0)
        for token, logprob in reply.first_token.items():
            start = token.strip().lower()
            for label in LABELS:
                if len(start) >= _SHORTEST_START and label.startswith(start):
                    mass[label] += math.exp(logprob)
        if (total := sum(mass.values())) < _LEAST_MASS:
            raise UnreadableReplyError("the judge gave no label")
        return {label: share / total for label, share in mass.items()}
    word = finished_text(reply).strip(" .*\"'").lower()
    said = word if word in LABELS else json_reply(reply, _Verdict).regard
    return {label: float(label == said) for label in LABELS}
