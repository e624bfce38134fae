"""What grading a session has cost, from the results that are stored."""

from collections.abc import Sequence
from typing import Self

import sqlalchemy as sa
from pydantic import BaseModel, Field

from evenhand.assessment import Usage
from evenhand.store.tables.grading import assessments

USAGE = assessments.c.event["final", "usage"].label("usage")
_LATEST = 200


class GradingCost(BaseModel):
    """The grader's and the critic's together."""

    calls: float
    tokens: float
    usd: float | None = Field(description="Null where a model's price is not known.")

    @classmethod
    def mean_of(cls, usages: Sequence[Usage]) -> Self | None:
        if not usages:
            return None
        total = sum(usages, Usage())
        tokens = total.prompt_tokens + total.completion_tokens
        usd = None if total.unpriced_calls else total.cost_usd
        return cls(calls=total.calls, tokens=tokens, usd=usd).times(1 / len(usages))

    @classmethod
    def of_version(cls, connection: sa.Connection, version: str | None) -> Self | None:
        """For one session, going by the latest that this version graded, in shadow or not."""
        its = sa.select(USAGE).where(assessments.c.version == version)
        found = connection.scalars(its.order_by(assessments.c.assessed_at.desc()).limit(_LATEST))
        return cls.mean_of([Usage.model_validate(usage) for usage in found])

    def times(self, count: float) -> Self:
        return type(self)(**{name: value and value * count for name, value in self})

    def __str__(self) -> str:
        price = "price unknown" if self.usd is None else f"${self.usd:,.2f}"
        return f"{self.calls:,.0f} calls, {self.tokens:,.0f} tokens, {price}"
