"""The events that carry a short answer, on queues of their own. None can hold a demographic."""

from pydantic import Field

from evenhand.answers.items import Item
from evenhand.answers.plans import Plan
from evenhand.answers.results import AnswerAssessment, Dispute, Stage
from evenhand.assessment import Usage
from evenhand.events.internal import Event, Work


class ScoringRequested(Event):
    """An answer is to be scored. `work.session_id` is the answer's id."""

    work: Work
    question_id: str
    answer: str
    disputes: tuple[tuple[Dispute, ...], ...] = Field(
        default=(), description="What the critic disputed, each time that it sent a draft back."
    )
    trace: tuple[Stage, ...] = Field(default=(), description="The path taken so far.")
    usage: Usage = Usage()

    @property
    def lane(self) -> str:
        return {"live": "answers", "backfill": "answerbackfill"}.get(self.work.lane, "answerprobes")

    @property
    def topic(self) -> str:
        return f"grade.{self.lane}"


class AnswerDrafted(Event):
    request: ScoringRequested
    item: Item
    plan: Plan | None = Field(description="None if there is no sound plan, or none was needed.")
    draft: AnswerAssessment

    @property
    def topic(self) -> str:
        return f"draft.{self.request.lane}"
