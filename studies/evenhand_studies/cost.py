"""What a study will spend, and holding it to a cap."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from typing_extensions import override

from evenhand.assessment import Usage
from evenhand.errors import EvenhandError
from evenhand.model import Endpoint, Reply, ReplyCache, provider
from evenhand.model.settings import is_local

_CHARACTERS_PER_TOKEN = 3.5


class OverBudgetError(EvenhandError):
    """A study would spend, or has spent, more than the user allowed."""


def tokens_in(*texts: str) -> int:
    """Roughly, and on the high side for prose."""
    return round(sum(map(len, texts)) / _CHARACTERS_PER_TOKEN)


@dataclass(frozen=True)
class Spending:
    """One kind of call that a study plans. The tokens are totals over all its calls."""

    purpose: str
    model: str
    calls: int
    prompt_tokens: int
    completion_tokens: int

    @property
    def dollars(self) -> float | None:
        """At litellm's list prices, with no discount for caching; None if it has none."""
        if is_local(self.model) or self.model == "simulator" or self.model.startswith("hf:"):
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


def money(dollars: float) -> str:
    return f"${dollars:,.2f}" if round(dollars, 2) or not dollars else f"${dollars:.2g}"


def total(plan: Sequence[Spending]) -> float | None:
    prices = [each.dollars for each in plan]
    return None if None in prices else sum(filter(None, prices))


def check(plan: Sequence[Spending], cap: float) -> None:
    if unpriced := [each.model for each in plan if each.dollars is None]:
        raise OverBudgetError(f"No price is known for {unpriced[0]}, so --max-cost cannot be kept.")
    if (dollars := total(plan) or 0) > cap:
        raise OverBudgetError(
            f"The study would cost about {money(dollars)}, and --max-cost is {money(cap)}. "
            "Nothing was spent."
        )


class Meter(ReplyCache):
    """Every call of a study passes its cache, so this is where they are counted and stopped."""

    def __init__(self, path: Path, cap: float | None = None) -> None:
        super().__init__(path)
        self._cap = cap
        self._counted: set[str] = set()
        self.spent = Usage()
        """In this sitting."""
        self.reused = Usage()
        """Paid for in an earlier one."""
        self.simulated = False

    @override
    def get(self, key: str) -> Reply | None:
        if reply := super().get(key):
            self.simulated |= reply.simulated
            if key not in self._counted:
                self._counted.add(key)
                self.reused += reply.usage
        elif self._cap is not None and (self.spent + self.reused).cost_usd > self._cap:
            raise OverBudgetError(
                f"The study has passed --max-cost of {money(self._cap)}. "
                "Run it again with a higher one, and it goes on from here."
            )
        return reply

    @override
    def put(self, key: str, reply: Reply) -> None:
        super().put(key, reply)
        self._counted.add(key)
        self.spent += reply.usage
        self.simulated |= reply.simulated
