"""Which strengths and which areas to practise a student's own words bear out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from evenhand.assessment import Observation

MOST_AREAS = 3
_STRONG = 0.8
# Between these a judgement is too unsure to put in front of a student as an example.
_LACKS, _SHOWS = 0.4, 0.7


@dataclass(frozen=True)
class Seen:
    """An observation, with the session that it is from and that session's weight."""

    observation: Observation
    session_id: str
    ended_at: datetime
    recency: float

    @property
    def weight(self) -> float:
        return self.recency * self.observation.weight

    @property
    def place(self) -> tuple[str, int]:
        return self.session_id, self.observation.turn


def areas(seen: Iterable[Seen]) -> tuple[list[Seen], list[Seen]]:
    """The example for each strength, and for each area to practise, the clearest first.

    An area is one criterion of one skill. No turn is quoted twice, and a turn with a mistake in
    it is never held up as a strength.
    """
    usable = [s for s in seen if s.weight and s.observation.quote and not s.observation.struck]
    by_area: dict[tuple[str, str], list[Seen]] = defaultdict(list)
    for one in usable:
        by_area[one.observation.skill, one.observation.criterion].append(one)
    strong = [area for area in by_area.values() if _shown(area) >= _STRONG]
    weak = [area for area in by_area.values() if _shown(area) < _STRONG]
    strong.sort(key=lambda area: -_shown(area) * _weight(area))
    weak.sort(key=lambda area: -(1 - _shown(area)) * _weight(area))
    flawed = {one.place for one in usable if one.observation.shown <= _LACKS}
    return (
        _examples(
            [s for s in area if s.observation.shown >= _SHOWS and s.place not in flawed]
            for area in strong
        ),
        _examples([s for s in area if s.observation.shown <= _LACKS] for area in weak),
    )


def _weight(area: Sequence[Seen]) -> float:
    return sum(one.weight for one in area)


def _shown(area: Sequence[Seen]) -> float:
    return sum(one.weight * one.observation.shown for one in area) / _weight(area)


def _examples(candidates: Iterable[Sequence[Seen]]) -> list[Seen]:
    chosen: dict[tuple[str, int], Seen] = {}
    for area in candidates:
        if fresh := [one for one in area if one.place not in chosen]:
            best = max(fresh, key=lambda one: (one.recency, abs(one.observation.shown - 0.5)))
            chosen[best.place] = best
    return list(chosen.values())[:MOST_AREAS]
