"""The grader's settings."""

from typing import Literal

from evenhand.settings import Environment


class GraderSettings(Environment):
    strategy: Literal["rubric", "holistic"] = "rubric"
