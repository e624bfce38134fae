"""What a reviewer's decision does to an assessment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from evenhand.assessment import SCALE_TOP, Assessment, Interval, Observation, scale
from evenhand.assessment.scoring import level_at
from evenhand.errors import InputError
from evenhand.events.inbound import ReportedScore, Text
from evenhand.events.internal import SessionAssessed, now
from evenhand.transcript import Turn
from evenhand.transcript.quotes import locate

Choice = Literal["confirm", "correct", "discard"]


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("cannot be blank")
    return text.strip()


Name = Annotated[Text, Field(max_length=100), AfterValidator(_not_blank)]
Reason = Annotated[Text, Field(max_length=2000), AfterValidator(_not_blank)]


class Signed(BaseModel):
    reviewer: Name = Field(
        default="", description="Needed with a shared token, and ignored with one's own."
    )


class Decision(Signed):
    decision: Choice
    reason: Reason
    score: ReportedScore | None = Field(
        default=None, description="For `correct`: a score on the scale, or a short answer's points."
    )
    strike: list[int] | None = Field(
        default=None,
        description="Observations to keep out of the report; by default, those the critic named.",
    )
    review: int = Field(
        default=0, ge=0, lt=2**31 - 1, description="The case's `review`, as the reviewer saw it."
    )

    appeal: str | None = Field(
        default=None,
        max_length=64,
        description="The case's `appeal`, as the reviewer saw it, so that none is closed unread.",
    )

    @model_validator(mode="after")
    def _only_a_correction_has_a_score(self) -> Self:
        if self.decision == "correct" and self.score is None:
            raise ValueError("a correction needs a score")
        if self.decision != "correct" and self.score is not None:
            raise ValueError("a score goes only with a correction")
        return self


@dataclass(frozen=True)
class Subject:
    """A result under review, and the words that it is about."""

    result: SessionAssessed
    turns: Sequence[Turn]
    """Empty once the transcript has expired."""
    points: int | None = None
    """What a short answer is out of. A session is on the scale itself."""
    before_review: Assessment | None = None

    @property
    def top(self) -> float:
        return self.points or scale.current().high

    @property
    def bottom(self) -> float:
        return 0 if self.points else scale.current().low

    @property
    def model_result(self) -> Assessment | None:
        """What the grader and critic said. Version 0.2.0 kept only the draft of it."""
        return (
            (self.before_review or self.result.draft) if self.result.review else self.result.final
        )

    @property
    def model_proposal(self) -> Assessment | None:
        """The model's score: that of its result, or of the draft if that was held."""
        said, draft = self.model_result, self.result.draft
        if said and said.status == "held":
            said = draft
        return said if said and said.status == "graded" else None

    @property
    def proposal(self) -> Assessment | None:
        """What confirming would release: the standing score, else the model's."""
        return self.result.final if self.result.final.status == "graded" else self.model_proposal

    @property
    def doubted(self) -> set[int]:
        """The observations that are left out unless the reviewer says otherwise."""
        final = self.result.final
        weighed = self.result.review and final.status == "graded"
        named = {finding.observation for finding in final.findings if not weighed}
        return {
            index
            for index, observation in enumerate(final.observations)
            if observation.struck
            or (index in named and not observation.opinions)
            or self.found(observation) is None
        }

    def found(self, observation: Observation) -> str | None:
        """The quote as the student wrote it, if they did."""
        if not 1 <= observation.turn <= len(self.turns):
            return None
        turn = self.turns[observation.turn - 1]
        return locate(observation.quote, turn.text) if turn.role == "student" else None

    def in_its_units(self, score: float | None) -> float | None:
        return round(score * self.points / SCALE_TOP, 2) if self.points and score else score

    def decided(self, decision: Decision) -> SessionAssessed:
        final = self.result.final
        if decision.decision == "discard":
            # The reviewer's own reason stays in the log: this one is shown to the platform.
            final = final.without_score("unscored", "a reviewer discarded the assessment")
        else:
            scored = self._confirmed() if decision.score is None else self._moved(decision.score)
            kept = {"status": "graded", "reason": None, "observations": self._struck(decision)}
            final = Assessment(**{**dict(final), **scored, **kept})
        changed = {"final": final, "review": self.result.review + 1, "assessed_at": now()}
        return self.result.model_copy(update=changed)

    def _confirmed(self) -> dict[str, object]:
        if self.proposal is None:
            raise InputError("There is no score to confirm. Correct it, or discard it.")
        names = (
            "score",
            "interval",
            "level",
            "no_level_because",
            "calibrated",
            "mastery",
            "scoring",
        )
        return {name: getattr(self.proposal, name) for name in names}

    def _moved(self, given: float) -> dict[str, object]:
        """The proposal, with everything that follows from its score moved along with it."""
        inside = self.bottom <= given <= self.top
        if self.points and not (inside and given.is_integer()):
            raise InputError(f"score: this answer takes whole points from 0 to {self.points}.")
        if not inside:
            raise InputError(f"score: the scale runs from {self.bottom:g} to {self.top:g}.")
        score = given * SCALE_TOP / self.points if self.points else given
        moved: dict[str, object] = {
            **dict.fromkeys(("interval", "no_level_because", "mastery", "rationale", "spread")),
            "samples": (),
            "score": score,
            "level": None
            if self.points
            else level_at(score, self.proposal.scoring if self.proposal else None),
        }
        if (before := self.proposal) is None or before.score is None:
            return moved
        shift = score - before.score
        if interval := before.interval:
            low, high = (
                scale.current().clamped(end + shift) for end in (interval.low, interval.high)
            )
            moved["interval"] = Interval(low=low, high=high)
        if (scoring := before.scoring) and scoring.span and before.mastery is not None:
            span = scoring.span * (scoring.calibration.slope if scoring.calibration else 1)
            span *= scale.current().conversion[1]
            moved |= {"mastery": min(max(before.mastery + shift / span, 0), 1), "scoring": scoring}
        return moved

    def _struck(self, decision: Decision) -> tuple[Observation, ...]:
        """Words that the student did not write are struck, whatever was ticked."""
        observations = self.result.final.observations
        struck = self.doubted if decision.strike is None else set(decision.strike)
        if not struck <= set(range(len(observations))):
            raise InputError(f"strike: there are {len(observations)} observations, counted from 0.")
        return tuple(
            seen.model_copy(update={"struck": index in struck or self.found(seen) is None})
            for index, seen in enumerate(observations)
        )
