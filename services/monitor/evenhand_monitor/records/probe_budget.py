"""What probes may spend, and which probe is next."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel

from evenhand.assessment import Usage
from evenhand.probes.battery import KNOWN_ANSWERS, Probe
from evenhand.probes.evidence import ProbeStatus

# Savings are capped, so that a long spell with nothing to probe is not followed by a flood.
_MOST_GRADINGS_SAVED = 200
_MOST_EARNED_BY_ONE = 200
_SMOOTHING = 0.1
_LEANING, _OPEN, _SETTLED = 10.0, 1.0, 0.1
_PATIENCE = 300


class ProbeGrant(BaseModel):
    """A sum that an operator has put towards probes, beyond their share of the calls."""

    unit: Literal["calls", "usd"]
    amount: float
    left: float
    probes: list[str]
    since: datetime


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
    grant: ProbeGrant | None = None

    def earn(self, usage: Usage, share: float) -> None:
        """Probes' share of all calls is `share` when each live call pays share / (1 - share)."""
        if not usage.calls:
            return
        weight = 1 if self.calls_each is None else _SMOOTHING
        self.calls_each = (1 - weight) * (self.calls_each or 0) + weight * usage.calls
        self.usd_each = (1 - weight) * self.usd_each + weight * usage.cost_usd
        rate = min(share / (1 - share) if share < 1 else math.inf, _MOST_EARNED_BY_ONE)
        most = _MOST_GRADINGS_SAVED * self.calls_each * max(rate, 1)
        self.credit = min(self.credit + usage.calls * rate, most)

    def price(self, gradings: int) -> float:
        return gradings * (self.calls_each or 1)

    def price_in(self, unit: str, gradings: int) -> float:
        return gradings * self.usd_each if unit == "usd" else self.price(gradings)

    def can_grant(self, gradings: int) -> bool:
        grant = self.grant
        return grant is not None and 0 < self.price_in(grant.unit, gradings) <= grant.left + 1e-9

    def settle(self, usage: Usage, reserved: float, started_at: datetime) -> None:
        """As `spend`, for the grant. What an earlier one paid for is no matter of this one's."""
        if (grant := self.grant) and started_at >= grant.since:
            if grant.unit == "calls":
                grant.left += reserved - usage.calls
            elif not usage.unpriced_calls:
                grant.left += reserved - usage.cost_usd

    def spend(self, usage: Usage, reserved: float | None, today: date) -> None:
        """Replace what was `reserved` by what was used. A fallback trial reserved nothing."""
        if reserved is not None:
            self.credit += reserved - usage.calls
        self.usd_today = self.usd_on(today) + usage.cost_usd
        self.day = today
        self.spent += usage
        self.usd_each = self.usd_each or usage.cost_usd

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
    tried = max(standing.pairs, standing.twins) + standing.unscored
    if tried > _PATIENCE and standing.outcome == "open":
        return _OPEN / 3  # a shift that sits at the tolerance could use up any budget
    if standing.outcome == "failed":  # it takes new readings to clear a finding
        return _OPEN / 2
    if standing.leaning:
        return _LEANING
    if standing.probe == KNOWN_ANSWERS:  # a provider can change its model on any day
        return _OPEN / 3
    return _OPEN if standing.outcome == "open" else _SETTLED
