"""What a run is expected to spend, before any call is made."""

from collections.abc import Sequence
from dataclasses import dataclass

from typing_extensions import override

from evenhand.errors import EvenhandError
from evenhand.model import Endpoint, provider
from evenhand.model.settings import is_local

_CHARACTERS_PER_TOKEN = 3.5


class OverBudgetError(EvenhandError):
    """A run would spend, or has spent, more than the user allowed."""


def tokens_in(*texts: str) -> int:
    """Roughly, and on the high side for prose."""
    return round(sum(map(len, texts)) / _CHARACTERS_PER_TOKEN)


@dataclass(frozen=True)
class Spending:
    """One kind of call that a run plans. The tokens are totals over all its calls."""

    purpose: str
    model: str
    calls: int
    prompt_tokens: int
    completion_tokens: int

    @property
    def dollars(self) -> float | None:
        """At litellm's list prices, with no discount for caching; None if it has none."""
        if is_local(self.model) or self.model.partition(":")[0] in ("simulator", "hf"):
            return 0.0
        prices = provider.listed(provider.described(Endpoint(self.model, self.model)))
        reading, writing = prices.get("input_cost_per_token"), prices.get("output_cost_per_token")
        if reading is None or writing is None:
            return None
        return float(reading * self.prompt_tokens + writing * self.completion_tokens)

    def __str__(self) -> str:
        dollars = self.dollars
        price = "price unknown" if dollars is None else money(dollars) if dollars else "no charge"
        written = f" and up to {self.completion_tokens:,} written" if self.completion_tokens else ""
        return (
            f"{self.purpose}: {self.calls:,} calls to {self.model}, about {self.prompt_tokens:,} "
            f"tokens read{written}; {price}"
        )


@dataclass(frozen=True)
class RouteSpending(Spending):
    """Calls to an outside grader's route, which charges by the call."""

    usd_per_call: float | None

    @property
    @override
    def dollars(self) -> float | None:
        return None if self.usd_per_call is None else self.usd_per_call * self.calls


def money(dollars: float) -> str:
    return f"${dollars:,.2f}" if round(dollars, 2) or not dollars else f"${dollars:.2g}"


def summed(plan: Sequence[Spending]) -> str:
    dollars = total(plan)
    price = "at a price that is not known" if dollars is None else f"for {money(dollars)}"
    return f"about {sum(each.calls for each in plan):,} calls, {price}"


def total(plan: Sequence[Spending]) -> float | None:
    prices = [each.dollars for each in plan]
    return None if None in prices else sum(filter(None, prices))
