"""The grader's settings."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from evenhand.settings import Environment


class GraderSettings(Environment):
    strategy: Literal["rubric", "holistic"] = Field(
        default="rubric",
        description="`rubric` judges each step of the student's work. `holistic` asks for one "
        "score in one call, as a baseline.",
    )
    prompt_file: Path | None = Field(
        default=None, description="A prompt in place of the one shipped for the strategy in use."
    )
    rubric_file: Path | None = Field(
        default=None, description="A rubric to use in place of the one shipped."
    )
    calibration_file: Path | None = Field(
        default=None, description="A file from `evenhand calibrate`, to apply to every score."
    )
    ensemble_models: tuple[str, ...] = Field(
        default=(), description="Models that grade beside EVENHAND_MODEL."
    )
    samples: int | None = Field(
        default=None,
        ge=1,
        le=20,
        description="How many times each session is judged at first. The default is once for each"
        " model.",
    )
    extra_samples: int = Field(
        default=3,
        ge=0,
        le=20,
        description="The most further judgements of a session that are made when the first ones "
        "disagree.",
    )
    sample_agreement: float = Field(
        default=40,
        ge=0,
        description="Judgements of one session agree when their scores lie within this many "
        "points.",
    )
    steps_judged: int | None = Field(
        default=None,
        ge=1,
        description="The local model judges only this many of a session's last attempts, to save "
        "time. By default it judges them all.",
    )
