"""What the grader and the critic say about one session."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

SCALE_TOP = 1400.0
OUR_GRADER = "evenhand"

Score = Annotated[float, Field(ge=0, le=SCALE_TOP, allow_inf_nan=False)]
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Status = Literal["graded", "held", "unscored", "ineligible"]
CriticAction = Literal["approved", "corrected", "sent_back", "held"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Usage(Record):
    calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = Field(default=0, description="Prompt tokens served from a prefix cache.")
    completion_tokens: int = 0
    cost_usd: float = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class Provenance(Record):
    """Who made a judgement. A change of `version` starts a new series in the monitor."""

    model: str
    version: str
    strategy: str
    prompt_version: str
    rubric_version: str | None = None
    simulated: bool = False


class Observation(Record):
    """One thing that the student did, tied to their own words."""

    skill: str = Field(description="An id from the skills list.")
    criterion: str = Field(description="The rubric's question that this answers.")
    turn: int = Field(description="The student's turn, counted from 1.")
    quote: str
    shown: Share = Field(description="1 if the work shows the skill, 0 if it shows its lack.")
    source: Literal["model", "code"] = "model"
    struck: bool = Field(default=False, description="The critic ruled it out of the score.")


class Finding(Record):
    """Something that the critic objects to."""

    kind: str
    detail: str
    observation: int | None = Field(default=None, description="An index into the observations.")
    source: Literal["model", "code"] = "code"


class Interval(Record):
    low: Score
    high: Score


class Assessment(Record):
    """A draft or a final judgement. It has a score when, and only when, it is `graded`."""

    status: Status
    score: Score | None = None
    reason: str | None = None
    interval: Interval | None = None
    level: str | None = None
    calibrated: bool = False
    rationale: str | None = None
    observations: tuple[Observation, ...] = ()
    critic_action: CriticAction | None = None
    findings: tuple[Finding, ...] = ()
    provenance: Provenance | None = None
    usage: Usage = Usage()

    @model_validator(mode="after")
    def _only_graded_has_a_score(self) -> Self:
        if self.status == "graded":
            if self.score is None:
                raise ValueError("a graded assessment needs a score")
        elif (self.score, self.interval, self.level) != (None, None, None):
            raise ValueError(f"an assessment that is {self.status} cannot carry a score")
        elif not self.reason:
            raise ValueError(f"an assessment that is {self.status} needs a reason")
        return self

    def without_score(self, status: Status, reason: str) -> "Assessment":
        """The same evidence, with the score and all that follows from it removed."""
        removed = {"score": None, "interval": None, "level": None}
        return Assessment(**{**dict(self), **removed, "status": status, "reason": reason})
