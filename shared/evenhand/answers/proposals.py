"""Plans and criteria that a model proposes. Code checks each before it is used."""

from importlib.resources import files

from pydantic import BaseModel, Field, ValidationError

from evenhand.answers.drafting import assembled, top_score
from evenhand.answers.guide import read_guide
from evenhand.answers.items import Expectation, Item
from evenhand.answers.plans import MOST_CRITERIA, Criterion, Plan, Points, Step, Wording, listed
from evenhand.errors import UnreadableReplyError
from evenhand.model import Conversation, Reply, Request
from evenhand.model.replies import json_reply
from evenhand.model.schemas import TEXT, WHOLE, many, record
from evenhand.versioned import Versioned


class Planning(Versioned):
    instructions: str
    levels: str
    no_levels: str
    refused: str
    restate: str


PLANNING = Planning.read(files(__package__) / "data/planning.yaml")


class _Criterion(BaseModel):
    id: str
    text: Wording
    hint: str = ""


class _Step(BaseModel):
    score: Points
    at_least: int
    of: list[str] = []


class ScoringPlan(BaseModel):
    criteria: list[_Criterion] = Field(max_length=MOST_CRITERIA)
    rule: list[_Step] = []


_SCHEMA = {
    "title": ScoringPlan.__name__,
    **record(
        criteria=many(record(id=TEXT, text=TEXT, hint=TEXT)),
        rule=many(record(score=WHOLE, at_least=WHOLE, of=many(TEXT))),
    ),
}


async def proposed_plan(item: Item, conversation: Conversation, fault: str | None) -> Plan | None:
    """None if the model has no plan, or none that can be read. `fault` is its last one's."""
    if item.levels:
        task = PLANNING.levels.format(levels=listed(item.levels))
    else:
        task = PLANNING.no_levels.format(top=top_score(item))
    if fault:
        task += f" {PLANNING.refused.format(fault=fault)}"
    try:
        return await conversation.ask(_request(item, task), lambda reply: _plan(item, reply))
    except UnreadableReplyError:
        return None


async def restated(item: Item, criterion: str, conversation: Conversation) -> str:
    """The criterion in plainer terms, or as it was if the model offers none."""
    request = _request(item, PLANNING.restate.format(criterion=criterion))
    try:
        proposal = await conversation.ask(request, lambda reply: json_reply(reply, ScoringPlan))
    except UnreadableReplyError:
        return criterion
    return proposal.criteria[0].text if len(proposal.criteria) == 1 else criterion


def _request(item: Item, task: str) -> Request:
    examples = (f'An answer that scores {e.score}: "{e.answer}"' for e in item.examples)
    said = "\n".join((f"Question: {item.question}", *item.guidance, *examples, task))
    return Request(
        [{"role": "system", "content": PLANNING.instructions}, {"role": "user", "content": said}],
        max_tokens=2000,
        schema=_SCHEMA,
    )


def _plan(item: Item, reply: Reply) -> Plan | None:
    proposal = json_reply(reply, ScoringPlan)
    if not proposal.criteria:
        return None
    try:
        expected = [
            Expectation(text=c.text, hint=c.hint.strip() or None) for c in proposal.criteria
        ]
        if not item.levels:
            return assembled(item, expected, "model")
        named = zip(proposal.criteria, expected, strict=True)
        return Plan(
            criteria=tuple(Criterion(id=c.id, **dict(one)) for c, one in named),
            rule=tuple(Step(**dict(step)) for step in proposal.rule if step.at_least),
            otherwise=read_guide(item.guide).floor,
            source="model",
        )
    except ValidationError:
        raise UnreadableReplyError("the model's plan is not a valid one") from None
