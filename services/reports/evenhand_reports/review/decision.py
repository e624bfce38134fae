"""What a reviewer's decision does to an assessment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, model_validator

from evenhand.assessment import SCALE_TOP, Assessment, Interval, Observation, scale
from evenhand.assessment.scoring import level_at, scored, standing
from evenhand.errors import InputError
from evenhand.events.inbound import ReportedScore, Text
from evenhand.events.internal import SessionAssessed, now
from evenhand.transcript import Turn
from evenhand.transcript.quotes import locate

Choice = Literal["confirm", "correct", "discard", "regrade"]
LONGEST_READING = 8000
_FOLLOW_FROM_EVIDENCE = (
    *("score", "interval", "level", "no_level_because", "calibrated", "mastery", "scoring"),
)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("cannot be blank")
    return text.strip()


def in_lines(reading: str) -> str:
    """With no blank line, no space around one, and the same line ends from any browser."""
    return "\n".join(filter(None, map(str.strip, reading.splitlines())))


Reading = Annotated[Text, Field(max_length=LONGEST_READING), AfterValidator(in_lines)]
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
        description="Observations to leave out of the score and the report. By default, those "
        "that the case shows as `doubted`.",
    )
    readings: dict[int, Reading] = Field(
        default={}, description="For `regrade`: what whiteboards say, by their `number`."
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
    def _has_what_its_choice_needs(self) -> Self:
        if self.decision == "correct" and self.score is None:
            raise ValueError("a correction needs a score")
        if self.decision != "correct" and self.score is not None:
            raise ValueError("a score goes only with a correction")
        if self.decision == "regrade" and not self.readings:
            raise ValueError("to grade it again, first correct the reading of a whiteboard")
        if self.decision != "regrade" and self.readings:
            raise ValueError("you changed the reading of a whiteboard, so choose to grade it again")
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
    def proposed_score(self) -> float | None:
        """What confirming would give, with the doubted evidence left out."""
        if self.proposal is None:
            return None
        return (self._rescored(self.proposal, self._struck(None)) or self.proposal).score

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
            or self.is_misquoted(observation)
        }

    def found(self, observation: Observation) -> str | None:
        """The quote as the student wrote it, if they did."""
        if not 1 <= observation.turn <= len(self.turns):
            return None
        turn = self.turns[observation.turn - 1]
        return locate(observation.quote, turn.text) if turn.role == "student" else None

    def is_misquoted(self, observation: Observation) -> bool:
        """Once the transcript has expired, that can no longer be told."""
        return bool(self.turns) and self.found(observation) is None

    def in_its_units(self, score: float | None) -> float | None:
        return round(score * self.points / SCALE_TOP, 2) if self.points and score else score

    def decided(self, decision: Decision) -> SessionAssessed:
        final, draft = self.result.final, self.result.draft
        if decision.decision == "regrade":
            # The score and its evidence rest on a misreading, so neither waits for the new ones.
            why = "it is being graded again, with a whiteboard's reading corrected"
            final, draft = Assessment(status="held", reason=why, provenance=final.provenance), None
        elif decision.decision == "discard":
            # The reviewer's own reason stays in the log: this one is shown to the platform.
            final = final.without_score("unscored", "a reviewer discarded the assessment")
        else:
            steps = self._struck(decision.strike)
            given = (
                self._confirmed(steps) if decision.score is None else self._moved(decision.score)
            )
            kept = {"status": "graded", "reason": None, "observations": steps}
            final = Assessment(**{**dict(final), **given, **kept})
        return self._followed_by(final, draft)

    def regraded(self, regrade: SessionAssessed) -> SessionAssessed:
        """If grading again gave no score, the work stays held, for a person to give one."""
        final = regrade.final
        if final.status != "graded":
            final = final.without_score("held", final.reason or final.status)
        return self._followed_by(final, regrade.draft)

    def _followed_by(self, final: Assessment, draft: Assessment | None) -> SessionAssessed:
        changed = {"final": final, "draft": draft, "review": self.result.review + 1}
        return self.result.model_copy(update=changed | {"assessed_at": now()})

    def _confirmed(self, steps: Sequence[Observation]) -> dict[str, object]:
        if self.proposal is None:
            raise InputError("There is no score to confirm. Correct it, or discard it.")
        if (confirmed := self._rescored(self.proposal, steps)) is None:
            raise InputError("No evidence would be left to score. Correct it, or discard it.")
        return {name: getattr(confirmed, name) for name in _FOLLOW_FROM_EVIDENCE}

    def _rescored(self, proposal: Assessment, steps: Sequence[Observation]) -> Assessment | None:
        """From the steps that are not struck, or None if none is left.

        A holistic score and a reviewer's own do not follow from steps, so they stay as they are.
        """
        scoring, counted = proposal.scoring, standing(proposal.observations)
        if not (scoring and scoring.span and counted) or standing(steps) == counted:
            return proposal
        is_models = proposal.score == (self.model_proposal and self.model_proposal.score)
        if not is_models and proposal.score != scored(scoring, counted).score:
            return proposal
        return scored(scoring, steps, spread=proposal.spread) if standing(steps) else None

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

    def _struck(self, strike: Sequence[int] | None) -> tuple[Observation, ...]:
        """Words that the student did not write are struck, whatever was ticked."""
        observations = self.result.final.observations
        struck = self.doubted if strike is None else set(strike)
        if not struck <= set(range(len(observations))):
            raise InputError(f"strike: there are {len(observations)} observations, counted from 0.")
        return tuple(
            seen.model_copy(update={"struck": index in struck or self.is_misquoted(seen)})
            for index, seen in enumerate(observations)
        )
