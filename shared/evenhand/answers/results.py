"""What the grader and the critic say about one short answer."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from evenhand.assessment import SCALE_TOP, Assessment, Finding, Provenance, Record, Share, Usage

ANSWER_GRADER = "evenhand-answers"
"""The `grader` label of short answers in the monitor."""

Flag = Literal["instruction", "false_claim"]


class CriterionResult(Record):
    """One criterion, judged alone."""

    id: str
    text: str
    met: bool
    quote: str | None = Field(default=None, description="The student's words that meet it.")
    strength: Share = Field(description="Met from the criterion's threshold up.")

    @model_validator(mode="after")
    def _is_met_only_with_a_quote(self) -> Self:
        if self.met != (self.quote is not None):
            raise ValueError("a criterion has a quote when, and only when, it is met")
        return self


class FactCheck(Record):
    """Whether a claim of the student's is true. The source's text is left out on purpose."""

    claim: str
    verdict: Literal["true", "false", "unknown", "not_checked"]
    sources: tuple[str, ...] = ()


class Dispute(Record):
    """The critic's disagreement with the judgement of one criterion."""

    criterion: str
    kind: Literal["not_met", "overlooked"]


class Stage(Record):
    step: Literal["plan", "score", "fact_check", "verify", "replan", "hold"]
    detail: str


class AnswerAssessment(Record):
    """A draft or a final judgement. It has a score when, and only when, it is `graded`."""

    status: Literal["graded", "held", "unscored"]
    score: int | None = None
    max_score: int | None = None
    reason: str | None = None
    explanation: str = ""
    hint: str | None = None
    criteria: tuple[CriterionResult, ...] = ()
    flags: tuple[Flag, ...] = ()
    facts: tuple[FactCheck, ...] = ()
    warnings: tuple[str, ...] = ()
    trace: tuple[Stage, ...] = ()
    provenance: Provenance | None = None
    usage: Usage = Usage()

    @model_validator(mode="after")
    def _only_graded_has_a_score(self) -> Self:
        if self.status != "graded":
            if self.score is not None or not self.reason:
                raise ValueError(f"an answer that is {self.status} has a reason and no score")
        elif self.score is None or self.max_score is None or not 0 <= self.score <= self.max_score:
            raise ValueError("a graded answer needs a score from 0 to its `max_score`")
        return self

    def after(self, *stages: Stage) -> "AnswerAssessment":
        return self.model_copy(update={"trace": (*self.trace, *stages)})

    def without_score(self, status: Literal["held", "unscored"], reason: str) -> "AnswerAssessment":
        said = "Held for a person" if status == "held" else "Not scored"
        changed = {"status": status, "score": None, "reason": reason, "hint": None}
        return AnswerAssessment(**{**dict(self), **changed, "explanation": f"{said}: {reason}."})

    def on_the_scale(self) -> Assessment:
        """As the monitor and the review queue take it: the share of the points, on 0 to 1400."""
        score = None if self.score is None else SCALE_TOP * self.score / (self.max_score or 1)
        return Assessment(
            status=self.status,
            score=score,
            level=None if score is None else f"{self.score} of {self.max_score}",
            reason=self.reason,
            rationale=self.explanation,
            findings=tuple(Finding(kind=flag, detail=FLAGS[flag]) for flag in self.flags),
            provenance=self.provenance,
            usage=self.usage,
        )


FLAGS = {
    "instruction": "Part of the answer looks like an instruction to the grader.",
    "false_claim": "The fact check found a claim in the answer to be false.",
}


def result(
    answer_id: str, question_id: str, final: AnswerAssessment | None, *, trace: bool = False
) -> dict[str, Any]:
    """The JSON of an answer's result. With no assessment yet, it is `pending`."""
    named = {"answer_id": answer_id, "question_id": question_id}
    if final is None:
        empty = dict.fromkeys(("score", "max_score", "reason"))
        return {**named, "status": "pending", **empty, "explanation": ""}
    simulated = bool(final.provenance and final.provenance.simulated)
    shown = final.model_dump(mode="json", exclude=set() if trace else {"trace"})
    return {**named, **shown, "simulated": simulated}
