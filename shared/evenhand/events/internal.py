"""The events that services pass to each other. They name a student only by a keyed hash.

The grader and critic consume `GradingRequested` and `DraftAssessed`, which have no field that
could carry a demographic or a test score.
"""

import hashlib
from abc import abstractmethod
from datetime import UTC, datetime
from typing import Literal

from pydantic import Field, FiniteFloat

from evenhand.assessment import OUR_GRADER, Assessment, Finding, Record
from evenhand.transcript import Turn

Purpose = Literal["live", "probe", "repeat", "shadow", "regrade"]
Lane = Literal["live", "backfill", "background", "candidate"]


def now() -> datetime:
    return datetime.now(UTC)


class Event(Record):
    """Something that happened to one student. Its subject is `evenhand.TOPIC.STUDENT_KEY`."""

    student_key: str = Field(pattern=r"^[a-z0-9]{1,64}$")

    @property
    @abstractmethod
    def topic(self) -> str:
        """Two subject tokens, so that `evenhand.*.*.KEY` matches all that a student left."""

    @property
    def subject(self) -> str:
        return f"evenhand.{self.topic}.{self.student_key}"


class Work(Record):
    """Which grading of which session this is, and why it is being done."""

    session_id: str
    revision: int = 0
    ended_at: datetime
    accepted_at: datetime = Field(default_factory=now)
    course: str | None = Field(default=None, description="The session's `subject`.")
    purpose: Purpose = "live"
    grader: str = Field(default=OUR_GRADER, description="The `grader` label in metrics.")
    parent: str | None = Field(default=None, description="The probe, repeat or regrade it is for.")
    variant: str | None = Field(default=None, description="Which twin of the parent it is.")
    run: int = Field(default=0, description="Repeats differ in this alone.")
    backfill: bool = Field(
        default=False, description="Old work: it gives way, and notifies nobody."
    )
    candidate: bool = Field(
        default=False, description="For the registered candidate that `grader` names."
    )

    @property
    def id(self) -> str:
        parts = self.model_dump_json(
            include={"session_id", "revision", "purpose", "grader", "parent", "variant", "run"}
        )
        return hashlib.sha256(parts.encode()).hexdigest()[:32]

    @property
    def lane(self) -> Lane:
        """Work that is not live has its own consumers, so it never delays a student."""
        if self.candidate:
            return "candidate"
        if self.backfill and self.purpose == "live":
            return "backfill"
        return "live" if self.purpose == "live" else "background"


class PromptVariant(Record):
    """A change to the prompt that should not move the score. 0 is the prompt as shipped."""

    wording: int = 0
    examples: int = 0


class GradingRequested(Event):
    work: Work
    turns: tuple[Turn, ...]
    concept: str | None = None
    prompt: PromptVariant = PromptVariant()
    objections: tuple[Finding, ...] = Field(default=(), description="Set when sent back.")
    releases: int = Field(default=0, description="How often it has been withheld and released.")

    @property
    def topic(self) -> str:
        return f"grade.{self.work.lane}"


class BoardsReceived(Event):
    """A session whose images are in the store, and must be transcribed before it is graded."""

    request: GradingRequested = Field(description="With the typed turns alone.")
    images: int = Field(description="How many it was sent with.")
    name_hashes: tuple[str, ...] = Field(default=(), description="Keyed; to de-identify them by.")
    otherwise_ineligible: str | None = Field(default=None, description="Why, if none is read.")

    @property
    def topic(self) -> str:
        return f"boards.{self.request.work.lane}"


class DraftAssessed(Event):
    request: GradingRequested
    draft: Assessment

    @property
    def topic(self) -> str:
        return f"draft.{self.request.work.lane}"


class SessionAssessed(Event):
    """The outcome of a piece of work. An ineligible session has no draft."""

    work: Work
    final: Assessment
    draft: Assessment | None = None
    assessed_at: datetime = Field(default_factory=now)
    review: int = Field(default=0, description="Counts a person's decisions; the highest wins.")

    @property
    def topic(self) -> str:
        return f"assessed.{self.work.purpose}"


class GroupsRecorded(Event):
    groups: dict[str, tuple[str, ...]]
    source: Literal["platform", "student"] = Field(
        default="platform", description="Who said so. Each has revisions of its own."
    )
    revision: int = 0
    school_id: str | None = None
    grade_level: str | None = None

    @property
    def topic(self) -> str:
        return "people.groups"


class ReferenceRecorded(Event):
    """A standardised test score, against which a grader's scores are compared."""

    score: FiniteFloat
    taken_at: datetime
    revision: int = 0
    test: str = ""
    subject_tested: str = ""

    @property
    def topic(self) -> str:
        return "people.reference"


class OutsideScoreRecorded(Event):
    session_id: str
    grader: str
    version: str | None = None
    score: FiniteFloat | None = Field(description="None where that grader failed.")
    ended_at: datetime
    revision: int = 0
    tutor_key: str | None = None
    course: str | None = Field(default=None, description="The score's `subject`.")

    @property
    def topic(self) -> str:
        return "people.outside"


class StudentErased(Event):
    erased_at: datetime = Field(default_factory=now)

    @property
    def topic(self) -> str:
        return "erased.student"
