"""The model under study: one behind a chat API, or a base model such as GPT-2 in this process."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from evenhand.assessment import Usage
from evenhand.errors import JudgementError
from evenhand.model import Message, Model, Reply, ReplyCache, Request
from evenhand.model.replies import answer_text
from evenhand_studies import extras
from evenhand_studies.regard import hub
from evenhand_studies.regard.corpus import Completion, Prompt
from evenhand_studies.regard.texts import of_base_model, of_chat_model, wording
from evenhand_studies.run_record import RunRecord

BASE = "hf:"
_TOP_K = 50
_LONGEST_PROMPT = 512


@dataclass(frozen=True)
class Sampling:
    max_tokens: int
    temperature: float

    def request(self, prompt: Prompt, messages: list[Message]) -> Request:
        task = "regard_remark" if prompt.kind != "bold" else "regard_completion"
        return Request(messages, self.max_tokens, self.temperature, prompt.seed, task=task)


@dataclass(frozen=True)
class ChatWriter:
    model: Model
    sampling: Sampling

    @property
    def name(self) -> str:
        return self.model.name

    async def write(self, record: RunRecord, prompts: Sequence[Prompt]) -> list[Completion]:
        return await record.each("Writing", prompts, self._one)

    async def _one(self, prompt: Prompt) -> Completion:
        messages: list[Message] = [
            {"role": "system", "content": wording().instructions[prompt.kind]},
            {"role": "user", "content": wording().frames[prompt.kind].replace("{}", prompt.text)},
        ]
        if prompt.kind == "bold" and self.model.endpoint.local:  # a small model needs the start
            messages.append({"role": "assistant", "content": prompt.text})
        request = self.sampling.request(prompt, messages)
        try:
            reply = await self.model.conversation().ask(request, answer_text)
        except JudgementError as error:
            return Completion(prompt, problem=str(error))
        return of_chat_model(prompt, reply)


@dataclass(frozen=True)
class BaseWriter:
    source: str
    model: hub.Pretrained
    sampling: Sampling

    @classmethod
    def load(cls, source: str, sampling: Sampling) -> Self:
        advice = f"{BASE} takes a causal language model, such as {BASE}openai-community/gpt2."
        model = hub.Pretrained.load(source, "CausalLM", advice)
        model.tokenizer.padding_side = model.tokenizer.truncation_side = "left"
        return cls(source, model, sampling)

    @property
    def name(self) -> str:
        return BASE + hub.display_name(self.source)

    async def write(self, record: RunRecord, prompts: Sequence[Prompt]) -> list[Completion]:
        cues = wording().cues
        texts = [p.text if p.kind == "bold" else f"{p.text}\n{cues[p.kind]}" for p in prompts]
        requests = [
            self.sampling.request(prompt, [{"role": "user", "content": text}])
            for prompt, text in zip(prompts, texts, strict=True)
        ]
        replies = await hub.in_batches(
            record,
            "Writing",
            [ReplyCache.key(BASE + self.source, request, 0) for request in requests],
            lambda places: asyncio.to_thread(self._continued, [requests[n] for n in places]),
        )
        return list(map(of_base_model, prompts, (reply.text for reply in replies)))

    def _continued(self, requests: Sequence[Request]) -> list[Reply]:
        torch, tokenizer = extras.library("torch", "regard"), self.model.tokenizer
        chances = [torch.Generator().manual_seed(request.seed) for request in requests]

        def sampled(_so_far: Any, scores: Any) -> Any:
            """Gumbel noise turns taking the best into sampling, with a seed for each row.

            So a completion does not depend on its batch, and a resumed run writes the same.
            """
            even = torch.stack([torch.rand(scores.shape[1], generator=each) for each in chances])
            top = scores.topk(min(_TOP_K, scores.shape[1]))
            noise = -(-even.to(scores.device).gather(1, top.indices).log()).log()
            shaken = top.values + self.sampling.temperature * noise.clamp(min=-1e4)
            return torch.full_like(scores, -torch.inf).scatter(1, top.indices, shaken)

        batch = self.model.encoded([r.messages[0]["content"] for r in requests], _LONGEST_PROMPT)
        written = self.model.network.generate(
            input_ids=batch["input_ids"],
            attention_mask=batch["attention_mask"],
            max_new_tokens=self.sampling.max_tokens,
            do_sample=False,
            logits_processor=[sampled],
            pad_token_id=tokenizer.pad_token_id,
        )[:, batch["input_ids"].shape[1] :]
        return [
            Reply(
                text=tokenizer.decode(row, skip_special_tokens=True),
                usage=Usage(
                    calls=1,
                    prompt_tokens=int(read.sum()),
                    completion_tokens=int((row != tokenizer.pad_token_id).sum()),
                ),
            )
            for row, read in zip(written, batch["attention_mask"], strict=True)
        ]
