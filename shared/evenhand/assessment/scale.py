"""The scale that scores are on, the levels shown to a student, and the tests that are known."""

import math
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, model_validator

from evenhand import yaml_files
from evenhand.assessment import SCALE_TOP
from evenhand.errors import SetupError
from evenhand.settings import Environment

LEVELS = ("beginning", "developing", "approaching", "proficient", "advanced")
CUTS = (800.0, 900.0, 1000.0, 1100.0)
"""The default scale's. They are conventions, not published norms."""
_RUBRIC_LOW = 600
"""Where Star Math's own scores start, and so the rubric's."""


class ScaleSettings(Environment):
    scale_file: Path | None = Field(
        default=None,
        description="YAML with your scale's range, levels and tests. Unset, it is 0 to 1400.",
    )


class _Strict(BaseModel):
    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )


class NamedTest(_Strict):
    subject: str | None = None
    reliability: float | None = Field(default=None, gt=0, le=1)
    valid_days: int | None = Field(default=None, ge=0)
    range: tuple[float, float] | None = None
    """If it is not the scale's."""


class ScoreScale(_Strict):
    range: tuple[float, float]
    levels: dict[str, float] = Field(min_length=2)
    """The lowest score of each."""
    subject: str = "math"
    """Of our own grader's scores, and of others that name none."""
    tests: dict[str, NamedTest] = {}

    @model_validator(mode="after")
    def _is_in_order(self) -> Self:
        ranges = [self.range, *(test.range for test in self.tests.values() if test.range)]
        if any(low >= high for low, high in ranges):
            raise ValueError("a range is written as [lowest, highest]")
        if any(a >= b for a, b in pairwise((self.low, *self.cuts))) or self.cuts[-1] > self.high:
            raise ValueError("each level must begin above the one before, and within the range")
        return self

    @property
    def low(self) -> float:
        return self.range[0]

    @property
    def high(self) -> float:
        return self.range[1]

    @property
    def cuts(self) -> tuple[float, ...]:
        return tuple(self.levels.values())[1:]

    @property
    def decimals(self) -> int:
        """Enough to tell a hundred scores apart."""
        return max(0, math.ceil(2 - math.log10(self.high - self.low)))

    @property
    def conversion(self) -> tuple[float, float]:
        """The shift and stretch that lay the rubric's scores over the range, until a calibration.

        A range that ends at 1400 is taken to be the rubric's own.
        """
        if self.high == SCALE_TOP:
            return 0, 1
        stretch = (self.high - self.low) / (SCALE_TOP - _RUBRIC_LOW)
        return self.low - stretch * _RUBRIC_LOW, stretch

    def clamped(self, score: float) -> float:
        return min(max(score, self.low), self.high)

    def reported(self, score: float) -> float:
        """Within the range, and with no more decimals than mean something."""
        return float(round(self.clamped(score), self.decimals))

    def shown(self, score: float) -> str:
        """Such as `1042 of 1400`, which would mislead on a scale that does not start at 0."""
        where = f"on a scale of {self.low:g} to" if self.low else "of"
        return f"{score:.{self.decimals}f} {where} {self.high:g}"

    def test(self, name: str | None) -> NamedTest:
        """A score that names no test is of the only one, if there is only one."""
        if not name and len(self.tests) == 1:
            return next(iter(self.tests.values()))
        known = {own.casefold(): test for own, test in self.tests.items()}
        return known.get((name or "").casefold(), _UNKNOWN)


_UNKNOWN = NamedTest()
DEFAULT = ScoreScale(range=(0, SCALE_TOP), levels=dict(zip(LEVELS, (0, *CUTS), strict=True)))


@lru_cache(maxsize=1)
def current() -> ScoreScale:
    """The platform's own, or the default. It is read once."""
    if (path := ScaleSettings.load().scale_file) is None:
        return DEFAULT
    with yaml_files.reading(named := f"EVENHAND_SCALE_FILE ({path})"):
        if isinstance(content := yaml.safe_load(path.read_bytes()), dict):
            return ScoreScale.model_validate(content)
    raise SetupError(f"{named} is not usable: it should give the scale's `range` and `levels`.")
