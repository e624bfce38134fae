"""What counts as a gap or a failure. `audit` and the monitor read the same settings."""

import json
import re
from typing import Any, ClassVar, Self

from pydantic import Field, field_validator, model_validator

from evenhand.settings import Environment

DEFAULT_RELIABILITY = 0.9


class FairnessSettings(Environment):
    watching: ClassVar[bool] = True
    """The intervals hold however often one looks."""

    gap_tolerance: float = Field(
        default=0.1, gt=0, description="The smallest gap that matters, in SD of the reference."
    )
    gap_alpha: float = Field(
        default=0.05,
        gt=0,
        lt=0.5,
        description="The chance of a false finding, for all groups together. Watching for bias "
        "that starts late adds a little to it over time.",
    )
    reliability: float | None = Field(
        default=None,
        gt=0,
        le=1,
        description="The reference test's reliability, from 0 to 1. If it is unset, it comes from"
        " the scale file or a second reference.",
    )
    reliability_low: float = Field(
        default=0.7,
        gt=0,
        le=1,
        description="If the test's reliability is unknown, a verdict must hold for every "
        "reliability down to this, and lower for a short quiz or a weak reference.",
    )
    reliability_high: float = Field(
        default=1,
        gt=0,
        le=1,
        description="If the test's reliability is unknown, a verdict must hold for every "
        "reliability up to this.",
    )
    min_slope: float = Field(
        default=0.4,
        ge=0,
        description="No group is cleared until scores surely rise by more than this many points "
        "for each point of ability.",
    )
    min_group_students: int = Field(
        default=10,
        ge=2,
        description="A group with fewer students than this gets no figures of its own.",
    )
    reference_groups: dict[str, str] = Field(
        default={},
        description="A group that the others are also judged against: `race=White,gender=male`.",
    )
    intersections: tuple[tuple[str, ...], ...] = Field(
        default=(), description="Dimensions to cross: `race*gender,race*income`."
    )
    standardise: bool = Field(
        default=False,
        description="Rescale every grader's scores to the reference's mean and SD before they are "
        "compared.",
    )
    overpositivity_limit: float = Field(
        default=0.25, gt=0, description="How far scores may run above the reference, in its SD."
    )
    compression_limit: float = Field(
        default=0.5, gt=0, description="A slope of score on ability below this is compression."
    )
    collapse_limit: float = Field(
        default=0.8,
        gt=0,
        lt=1,
        description="Scores have collapsed if more than this share of students get one of the "
        "three commonest scores.",
    )
    drift_limit: float = Field(
        default=0.1,
        gt=0,
        lt=1,
        description="The Kolmogorov-Smirnov distance allowed between recent and earlier scores.",
    )
    outcome_tolerance: float = Field(
        default=0.05,
        gt=0,
        lt=1,
        description="By how much a group's share of unscored, ineligible or held sessions may "
        "exceed everyone else's.",
    )

    @field_validator("reference_groups", mode="before")
    @classmethod
    def _pairs(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        if value.lstrip().startswith("{"):
            return json.loads(value)
        pairs = [pair.partition("=") for pair in re.split(r",(?=[^,=]*=)", value)]
        if not all(by.strip() and group.strip() for by, _, group in pairs):
            raise ValueError("write it as race=White,gender=male")
        return {by.strip(): group.strip() for by, _, group in pairs}

    @field_validator("intersections", mode="before")
    @classmethod
    def _crossings(cls, value: Any) -> Any:
        if isinstance(value, str):
            value = json.loads(value) if value.lstrip().startswith("[") else value.split(",")
        crossed = [re.split(r"\s*[*×+]\s*", x.strip()) if isinstance(x, str) else x for x in value]
        if not all(isinstance(bys, list | tuple) and len(bys) > 1 and all(bys) for bys in crossed):
            raise ValueError("write it as race*gender,race*income")
        return crossed

    @model_validator(mode="after")
    def _range_is_in_order(self) -> Self:
        if self.reliability_low > self.reliability_high:
            raise ValueError("EVENHAND_RELIABILITY_LOW is above EVENHAND_RELIABILITY_HIGH")
        return self


class OneLookSettings(FairnessSettings):
    """For a finished table, which is looked at once and so has narrower intervals."""

    watching: ClassVar[bool] = False
