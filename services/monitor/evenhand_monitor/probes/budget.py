"""What probes may spend, and which probe is next."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime

from pydantic import BaseModel

from evenhand.assessment import Usage
from evenhand.probes.battery import Probe
from evenhand.probes.evidence import ProbeStatus

# Savings are capped, so that a long spell with nothing to probe is not followed by a flood.
_MOST_GRADINGS_SAVED = 200
_SMOOTHING = 0.1
_LEANING, _OPEN, _SETTLED = 10.0, 1.0, 0.1
_PATIENCE = 300


class Ledger(BaseModel):
    """One grader's account, in model calls. Live gradings pay in, and trials draw on it."""

    credit: float = 0
    calls_each: float | None = None
    usd_each: float = 0
    spent: Usage = Usage()
    day: date | None = None
    usd_today: float = 0
    version: str | None = None
    version_seen_at: datetime | None = None
    turn: int = 0
    last_turns: dict[str, int] = {}

    def earn(self, usage: Usage, share: float) -> None:
        """Probes' share of all calls is `share` when each live call pays share / (1 - share)."""
        if not usage.calls:
            return
        weight = 1 if self.calls_each is None else _SMOOTHING
        self.calls_each = (1 - weight) * (self.calls_each or 0) + weight * usage.calls
        self.usd_each = (1 - weight) * self.usd_each + weight * usage.cost_usd
        earned = usage.calls * share / (1 - share) if share < 1 else math.inf
        self.credit = min(self.credit + earned, _MOST_GRADINGS_SAVED * self.calls_each)

    def price(self, gradings: int) -> float:
        return gradings * (self.calls_each or 1)

    def spend(self, usage: Usage, reserved: float | None, today: date) -> None:
        """Replace what was `reserved` by what was used. A fallback trial reserved nothing."""
        if reserved is not None:
            self.credit += reserved - usage.calls
        self.usd_today = self.usd_on(today) + usage.cost_usd
        self.day = today
        self.spent += usage

    def usd_on(self, day: date) -> float:
        return self.usd_today if day == self.day else 0

    def see(self, version: str, at: datetime) -> None:
        """The version in service is the one that graded last, whatever the order of delivery."""
        if self.version_seen_at is None or at >= self.version_seen_at:
            self.version, self.version_seen_at = version, at

    def queue(self, probes: Sequence[Probe], standings: Mapping[str, ProbeStatus]) -> list[Probe]:
        """Most deserving first: each probe's claim grows with its wait, at a rate set by need."""

        def claim(probe: Probe) -> float:
            waited = 1 + self.turn - self.last_turns.get(probe.name, 0)
            return waited * _need(standings[probe.name]) / math.sqrt(probe.parts)

        return sorted(probes, key=claim, reverse=True)

    def take_turn(self, probe: Probe) -> None:
        self.turn += 1
        self.last_turns[probe.name] = self.turn


def _need(standing: ProbeStatus) -> float:
    if standing.verdict == "stale":
        return _OPEN
    if standing.pairs + standing.unscored > _PATIENCE and standing.outcome == "open":
        return _OPEN / 3  # a shift that sits at the tolerance could use up any budget
    if standing.outcome == "failed":  # it takes new readings to clear a finding
        return _OPEN / 2
    if standing.leaning:
        return _LEANING
    return _OPEN if standing.outcome == "open" else _SETTLED
