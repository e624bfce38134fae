"""What the grader and the critic say about one session."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, model_validator

SCALE_TOP = 1400.0
OUR_GRADER = "evenhand"
HIGHEST_GRADE = 14
"""Grade 0 is kindergarten, and 13 and 14 are the first two years of college."""

Score = Annotated[float, Field(ge=0, le=SCALE_TOP, allow_inf_nan=False)]
"""On the rubric's own scale. What is reported is on the platform's: see `scale`."""
Share = Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)]
Status = Literal["graded", "held", "unscored", "ineligible"]
Basis = Literal["worked", "tutor", "unknown"]
CriticAction = Literal["approved", "corrected", "sent_back", "held"]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True)


class Usage(Record):
    calls: int = 0
    prompt_tokens: int = 0
    cached_tokens: int = Field(default=0, description="Prompt tokens served from a prefix cache.")
    completion_tokens: int = 0
    cost_usd: float = 0
    unpriced_calls: int = Field(default=0, description="Calls of unknown cost, not in `cost_usd`.")

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: value + getattr(other, name) for name, value in self})


class Provenance(Record):
    """Who made a judgement. A change of `version` starts a new series in the monitor."""

    model: str
    version: str
    strategy: str
    prompt_version: str
    rubric_version: str | None = None
    skills_version: str | None = None
    calibration_version: str | None = None
    critic_model: str | None = None
    critic_version: str | None = None
    simulated: bool = False


class Opinion(Record):
    """What one side made of a step whose credit was disputed."""

    by: Literal["grader", "critic"]
    credit: Share
    explanation: str | None = None


class Observation(Record):
    """One thing that the student did, tied to their own words."""

    skill: str = Field(description="An id from the skills list.")
    criterion: str = Field(description="The rubric's question that this answers.")
    turn: int = Field(description="The student's turn, counted from 1.")
    quote: str
    shown: Share = Field(description="From 0 for wrong work to 1 for right work.")
    basis: Basis | None = Field(
        default=None,
        description="The credit was `worked` out from the problem, rests on an answer that the "
        "`tutor` stated, or is `unknown`. Null in a result from before version 0.4.0.",
    )
    copied: bool = Field(default=False, description="It repeats what the tutor had given.")
    chance: bool = Field(
        default=False,
        description="`shown` is the chance that the work is right, not the share of it that is.",
    )
    difficulty: float | None = Field(
        default=None, description="The ability at which half of students get such a step right."
    )
    weight: float = Field(default=1, ge=0, description="Its weight in the score.")
    explanation: str | None = Field(default=None, description="Why it was judged so.")
    source: Literal["model", "code"] = "model"
    struck: bool = Field(default=False, description="The critic ruled it out of the score.")
    opinions: tuple[Opinion, ...] = Field(
        default=(), description="Both sides, where the critic disputed the credit and settled it."
    )

    def unjudged(self, why: str) -> "Observation":
        """It says nothing of the student, so it weighs nothing and has even odds."""
        blank = {"shown": 1 / 2, "chance": True, "weight": 0.0, "explanation": why}
        return self.model_copy(update=blank)


class Finding(Record):
    """Something that the critic objects to."""

    kind: str
    detail: str
    observation: int | None = Field(default=None, description="An index into the observations.")
    source: Literal["model", "code"] = "code"


class Interval(Record):
    """Where the student's reference score is expected to lie, nine times in ten."""

    low: FiniteFloat
    high: FiniteFloat


class Brought(Record):
    """A problem as the student brought it to the tutor, if they did."""

    posed_in: tuple[int, ...] = Field(default=(), description="The student's turns that state it.")
    text: str = Field(default="", description="What those turns state, without the talk.")


class Problem(Brought):
    """A kind of problem that the session worked on, and what it calls for."""

    kind: str
    grade: float = Field(ge=0, le=HIGHEST_GRADE, description="Where it is usually taught.")
    skills: tuple[str, ...]
    evidence: str = Field(description="What a student who has these skills would be seen to do.")


class Line(Record):
    """A calibration: the reference score is `intercept + slope * score`, give or take `error`."""

    intercept: float
    slope: float = Field(gt=0)
    error: float = Field(ge=0)


class Ability(Record):
    """The parameters of the measurement model in `ability`, in points of the scale."""

    model_config = ConfigDict(allow_inf_nan=False)

    mean: float = Field(
        default=1000,
        description="Of the abilities of students on material that is typical of 1000.",
    )
    follows: float = Field(
        default=0, description="The points that the mean moves for each that the material does."
    )
    sd: float = Field(default=150, gt=0)
    ahead: float = Field(
        default=0, ge=0, lt=1, description="The share of students who are far ahead of their work."
    )
    ahead_sd: float = Field(default=60, gt=0, description="Of those students' abilities.")
    width: float = Field(default=60, gt=0, description="Points that multiply the odds by e.")
    guess: float = Field(default=0.05, gt=0, lt=0.5)
    slip: float = Field(default=0.05, gt=0, lt=0.5)
    shift: float = Field(default=0, description="A difficulty d counts as `shift + stretch * d`.")
    stretch: float = Field(default=1, ge=0)


class Material(Record):
    """Where a session's problems lie on the rubric's scale."""

    grade: float = Field(description="The grade in which they are usually taught.")
    typical: float = Field(description="The typical score of a student in that grade.")
    lead: float = Field(description="How much more a student scores who is far ahead of it.")


class Scoring(Record):
    """All that turns observations into a score, so that a draft can be rescored as it was made.

    With `ability`, the score is that model's posterior. Without, it is `floor + span * mastery`.
    """

    floor: float = Field(description="The score for showing nothing on this material.")
    span: float = Field(ge=0, description="What showing everything adds; 0 for a holistic score.")
    error: float = Field(ge=0, description="The standard error that no evidence removes.")
    ability: Ability | None = None
    material: Material | None = None
    calibration: Line | None = None


class Assessment(Record):
    """A draft or a final judgement. It has a score when, and only when, it is `graded`."""

    status: Status
    score: FiniteFloat | None = None
    reason: str | None = None
    interval: Interval | None = None
    level: str | None = Field(default=None, description="Null where the evidence supports none.")
    no_level_because: str | None = None
    calibrated: bool = False
    rationale: str | None = None
    problems: tuple[Problem, ...] = ()
    observations: tuple[Observation, ...] = ()
    mastery: Share | None = Field(default=None, description="The observations' weighted mean.")
    scoring: Scoring | None = None
    samples: tuple[Score, ...] = Field(default=(), description="The ensemble's, uncalibrated.")
    spread: float | None = Field(default=None, description="The SD of two or more samples.")
    parts: int = Field(default=1, description="How many pieces a long transcript was read in.")
    critic_action: CriticAction | None = None
    findings: tuple[Finding, ...] = ()
    provenance: Provenance | None = None
    usage: Usage = Usage()
    prompts: str | None = Field(
        default=None, description="In a probe, a digest of all that the grader's model was sent."
    )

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
        removed = dict.fromkeys(
            ("score", "interval", "level", "no_level_because", "mastery", "scoring")
        )
        kept = {**dict(self), **removed, "samples": ()}
        return Assessment(**{**kept, "status": status, "reason": reason})
