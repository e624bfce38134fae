"""The range of the reference's reliability over which a verdict must hold."""

from typing import NamedTuple

import numpy as np

from evenhand.assessment import scale
from evenhand.fairness.gaps import Reliability
from evenhand.fairness.sessions import Sessions
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import Floats

_MARGIN = 0.02
_STABILITY, _DAYS = 0.8, 120
"""A test this many days old is taken to keep at least this share of its reliability."""
_LOWEST = 0.05


class ReliabilityRange(NamedTuple):
    likeliest: Reliability
    low: Reliability
    high: Reliability

    @property
    def ends(self) -> tuple[Reliability, Reliability]:
        return self.low, self.high


class Reference:
    """What is known of the tests behind some sessions."""

    def __init__(self, sessions: Sessions, settings: FairnessSettings) -> None:
        self._settings = settings
        self.stated = _stated(sessions) if settings.reliability is None else [settings.reliability]
        ages = np.abs(np.zeros(0) if sessions.test_age is None else sessions.test_age)
        known = ages[np.isfinite(ages)]
        self._kept = float(np.mean(_STABILITY ** (known / _DAYS))) if len(known) else 1.0

    def range(self, retests: Floats) -> ReliabilityRange:
        settings, stated = self._settings, self.stated
        own = Reliability(float(np.mean(stated))) if stated else Reliability.of(retests, settings)
        low = (min(stated, default=own.value) - _MARGIN) * self._kept
        high = max(stated, default=own.value) + _MARGIN
        if not stated and not own.estimated:
            low, high = (
                min(settings.reliability_low, low),
                max(settings.reliability_high, own.value),
            )
        ends = (
            own._replace(value=end) for end in (max(low, min(_LOWEST, own.value)), min(high, 1))
        )
        return ReliabilityRange(own, *ends)


def _stated(sessions: Sessions) -> list[float]:
    """From the scale file, if it gives that of every test in use."""
    names: list[str | None] = [None]
    if (tests := sessions.test) is not None and len(sessions):
        names = [tests.names[code] if code >= 0 else None for code in np.unique(tests.codes)]
    found = [own for name in names if (own := scale.current().test(name).reliability)]
    return found if len(found) == len(names) else []
