"""What a reviewer sees. No field could carry a demographic, a test score or a student's id."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Literal, get_args

from pydantic import Field

from evenhand.answers.results import AnswerAssessment, CriterionResult
from evenhand.assessment import Finding, Observation, Record, Status
from evenhand.assessment.scoring import level_starts
from evenhand.results.stored import ImageCounts, ShownBoard
from evenhand.transcript import Posed, Role
from evenhand_reports.review.decision import Choice, Decision, Subject

Queue = Literal["appeal", "held", "sample"]
QUEUES: tuple[Queue, ...] = get_args(Queue)
"""In the order in which they should be worked."""
_DISPUTES = {
    "not met": "The grader gave credit for “{}”, and the critic does not see it in the answer.",
    "overlooked": "The grader gave no credit for “{}”, and the critic sees it in the answer.",
}


class Waiting(Record):
    id: str
    queue: Queue | None = Field(description="Null once it is in no queue.")
    since: datetime
    grader: str
    session_id: str = Field(description="Or a short answer's id.")
    course: str | None
    status: Status
    review: int = Field(description="Decisions so far. Send it back with the next one.")


class MarkedTurn(Record):
    number: int
    role: Role
    text: str
    problems: tuple[Posed, ...] = Field(default=(), description="Those that begin here.")
    highlights: list[tuple[int, int]] = Field(description="Where the quoted evidence lies.")

    def stretches(self) -> Iterator[tuple[str, bool]]:
        """The text in order, each stretch with whether it is evidence."""
        done = 0
        for start, end in self.highlights:
            yield self.text[done:start], False
            yield self.text[start:end], True
            done = end
        yield self.text[done:], False


class LocatedObservation(Observation):
    in_transcript: bool
    doubted: bool


class Decided(Record):
    id: str
    grader: str
    session_id: str
    course: str | None
    queue: Queue | None
    decision: Choice
    reviewer: str
    decided_at: datetime


class Logged(Record):
    review: int
    decision: Choice
    reviewer: str
    reason: str | None
    score: float | None
    decided_at: datetime
    carried: bool | None = Field(default=None, description="From an earlier revision.")
    readings: dict[int, str] | None = Field(default=None, description="As they were typed.")

    def records(self, decision: Decision) -> bool:
        said = (decision.review + 1, decision.decision, decision.reason)
        same_score = decision.score in (None, self.score)
        return same_score and said == (self.review, self.decision, self.reason)


class Case(Waiting):
    reason: str | None
    held_because: str | None = Field(description="Also once it is appealed or decided.")
    model_score: float | None
    proposed_score: float | None = Field(description="What confirming gives, less what is doubted.")
    min_score: float = 0
    max_score: float
    levels: dict[str, float] = Field(default={}, description="Where each begins, on this work.")
    simulated: bool
    rationale: str | None
    transcript: list[MarkedTurn]
    boards: tuple[ShownBoard, ...] = ()
    images: ImageCounts | None = None
    may_regrade: bool = Field(default=False, description="Its boards' readings can be corrected.")
    observations: list[LocatedObservation]
    findings: tuple[Finding, ...]
    criteria: tuple[CriterionResult, ...] = Field(default=(), description="A short answer's.")
    appeal: str = Field(
        default="", description="Names the open appeal, if any. Send it back with the decision."
    )
    appeal_note: str | None
    decisions: list[Logged]

    @property
    def is_being_regraded(self) -> bool:
        return bool(self.decisions and self.decisions[-1].readings)


def case_of(waiting: Waiting, subject: Subject, note: str | None, log: list[Logged]) -> Case:
    final, doubted = subject.result.final, subject.doubted
    first, modelled = subject.model_result, subject.model_proposal
    found = [subject.found(observation) for observation in final.observations]
    quotes: dict[int, list[str]] = {}
    for observation, quote in zip(final.observations, found, strict=True):
        if quote:
            quotes.setdefault(observation.turn, []).append(quote)
    return Case(
        **dict(waiting),
        reason=final.reason,
        held_because=first.reason if first and first.status == "held" else None,
        model_score=subject.in_its_units(modelled.score if modelled else None),
        proposed_score=subject.in_its_units(subject.proposed_score),
        min_score=subject.bottom,
        max_score=subject.top,
        levels={}
        if subject.points
        else level_starts(subject.proposal.scoring if subject.proposal else None),
        simulated=bool(final.provenance and final.provenance.simulated),
        rationale=(subject.proposal or final).rationale if subject.points else final.rationale,
        transcript=[
            MarkedTurn(number=n, highlights=_spans(turn.text, quotes.get(n, ())), **dict(turn))
            for n, turn in enumerate(subject.turns, 1)
        ],
        observations=[
            LocatedObservation(
                **dict(seen), in_transcript=not subject.is_misquoted(seen), doubted=n in doubted
            )
            for n, seen in enumerate(final.observations)
        ],
        findings=final.findings,
        appeal_note=note,
        decisions=log,
    )


def _spans(text: str, quotes: Iterable[str]) -> list[tuple[int, int]]:
    """In order, with those that overlap joined."""
    spans: list[tuple[int, int]] = []
    for start, end in sorted((text.index(q), text.index(q) + len(q)) for q in quotes):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def in_words(case: Case, judged: AnswerAssessment) -> Case:
    texts = {criterion.id: criterion.text.rstrip(".") for criterion in judged.criteria}
    if not texts:
        return case
    named = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, texts))}) ({'|'.join(_DISPUTES)})")

    def spelt_out(reason: str | None) -> str | None:
        return reason and named.sub(lambda found: f"“{texts[found[1]]}” {found[2]}", reason)

    disputes = (
        Finding(kind="disagreement", detail=_DISPUTES[kind].format(texts[name]), source="model")
        for name, kind in named.findall(judged.reason or "")
    )
    return case.model_copy(
        update={
            "reason": spelt_out(case.reason),
            "held_because": spelt_out(case.held_because),
            "findings": (*disputes, *case.findings),
            "criteria": judged.criteria,
        }
    )
