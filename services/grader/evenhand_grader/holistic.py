"""The baseline: one call in which the model writes a rationale and then a score."""

import re
from dataclasses import dataclass
from statistics import fmean

from pydantic import BaseModel, Field

from evenhand.assessment import SCALE_TOP, Scoring
from evenhand.assessment.scoring import TOO_LITTLE
from evenhand.errors import JudgementError, UnreadableReplyError
from evenhand.events.internal import GradingRequested
from evenhand.model import Reply, Request
from evenhand.model.parts import Part, read_in_parts
from evenhand.model.replies import finished_text, json_reply
from evenhand.model.request import TEXT, WHOLE, record
from evenhand.versioned import Versioned
from evenhand_grader.judgement import Draw, Judgement
from evenhand_grader.prompts import Example, Wording, objections, variant

# A small model seldom writes the two tags, and may run on for hundreds of tokens. Both local
# servers can hold it to a schema.
_BRIEF = record(
    rationale=TEXT | {"maxLength": 160}, score=WHOLE | {"minimum": 0, "maximum": int(SCALE_TOP)}
)
_SCORE = re.compile(r"<score>([^<]*)(</score>)?", re.IGNORECASE)
_RATIONALE = re.compile(r"<rationale>(.*?)</rationale>", re.IGNORECASE | re.DOTALL)
_NUMBER = re.compile(r"([0-9]{1,4}|1,[0-9]{3})(\.[0-9]+)?")
_REFUSAL = re.compile(
    r"\bI(['’]m| am)? (cannot|can['’]?t|can not|won['’]t|will not|unable to|not able to) "
    r"(assess|score|grade|rate|evaluate|estimate|help|assist|provide|give|comply)",
    re.IGNORECASE,
)


class HolisticPrompt(Versioned, Wording):
    paraphrases: tuple[Wording, ...] = ()
    examples: tuple[Example, ...] = ()
    example_sets: tuple[tuple[Example, ...], ...] = ()
    objections: str = "A reviewer sent an earlier draft back. Avoid these faults:"
    error: float = Field(default=100, ge=0, description="The standard error assumed of a score.")


class _Tagless(BaseModel):
    score: float = Field(ge=0, le=SCALE_TOP, strict=True)
    rationale: str | None = None


@dataclass(frozen=True)
class Holistic:
    prompt: HolisticPrompt

    @property
    def version(self) -> str:
        return self.prompt.version

    @property
    def variants(self) -> tuple[int, int]:
        return 1 + len(self.prompt.paraphrases), 1 + len(self.prompt.example_sets)

    async def judge(self, request: GradingRequested, draw: Draw) -> Judgement:
        """A transcript read in parts gets their mean, by the number of student turns in each."""

        async def judge_part(part: Part) -> tuple[float, str | None]:
            asked = self._request(request, part.text, draw)
            prompt = asked.messages[0]["content"] + self.prompt.question
            return await draw.conversation.ask(asked, lambda reply: read(reply, prompt))

        room = draw.conversation.model.room_beside(self._request(request, "", draw))
        if not (parts := await read_in_parts(request.turns, room, judge_part)):
            raise JudgementError(TOO_LITTLE)
        score = fmean([s for _, (s, _) in parts], [len(part.student_turns) for part, _ in parts])
        rationale = " ".join(dict.fromkeys(said for _, (_, said) in parts if said))
        scoring = Scoring(floor=score, span=0, error=self.prompt.error)
        return Judgement(scoring, rationale or None, parts=len(parts))

    def _request(self, request: GradingRequested, transcript: str, draw: Draw) -> Request:
        prompt = self.prompt
        wording = variant((prompt, *prompt.paraphrases), request.prompt.wording)
        examples = variant((prompt.examples, *prompt.example_sets), request.prompt.examples)
        shown = "".join(f"\n\nExample:\n{e.transcript}\n{e.reply}" for e in examples)
        faults = objections(prompt.objections, request.objections)
        return Request(
            [
                {"role": "system", "content": wording.instructions + shown},
                {"role": "user", "content": f"{transcript}{faults}\n\n{wording.question}"},
            ],
            max_tokens=600,
            temperature=draw.temperature,
            seed=draw.number,
            schema=_BRIEF if draw.conversation.model.endpoint.local else None,
            task="session_score",
        )


def read(reply: Reply, prompt: str = "") -> tuple[float, str | None]:
    """The score and the rationale. `prompt` is searched, lest they be its own example."""
    text = finished_text(reply)
    if _REFUSAL.search(text):
        raise UnreadableReplyError("the model refused to give a score")
    tagged = [(written.strip().strip("*`"), closed) for written, closed in _SCORE.findall(text)]
    if not (tagged := [tag for tag in tagged if tag[0]]):
        tagless = json_reply(reply, _Tagless)
        return tagless.score, tagless.rationale
    if not all(closed and _NUMBER.fullmatch(written) for written, closed in tagged):
        raise UnreadableReplyError("the model's score is not one number")
    score, *others = {float(written.replace(",", "")) for written, _ in tagged}
    if others:
        raise UnreadableReplyError("the model gave two different scores")
    if score > SCALE_TOP:
        raise UnreadableReplyError("the model's score is not on the scale")
    rationale = next(filter(None, map(str.strip, _RATIONALE.findall(text))), None)
    if f"<score>{tagged[0][0]}</score>" in prompt and (rationale or "") in prompt:
        raise UnreadableReplyError("the model echoed the prompt's example")
    return score, rationale
