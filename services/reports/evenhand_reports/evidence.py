"""Which strengths and which areas to practise a student's own words bear out."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from evenhand.assessment import Observation
from evenhand.assessment.scoring import mastery_of, standing

MOST_AREAS = 3
_STRONG, _HALF = 0.8, 0.5
# Between these a judgement is too unsure to put in front of a student as an example.
_LACKS, _SHOWS = 0.4, 0.7
_SURE = 0.75
_ENOUGH_TO_OUTGROW, _OUTGROWN = 6, 0.9
"""Later steps, and the share that are right. A student who often errs has short runs by luck."""
_OVERRULED = 0.15


@dataclass(frozen=True)
class DatedObservation:
    """An observation, with the session that it is from and that session's weight."""

    observation: Observation
    session_id: str
    ended_at: datetime
    recency: float

    @property
    def weight(self) -> float:
        return self.recency * self.observation.weight

    @property
    def shown(self) -> float:
        """Work that is surely right, or surely wrong, counts as wholly so."""
        return round(self.observation.shown) if self.observation.chance else self.observation.shown

    @property
    def usable(self) -> bool:
        seen = self.observation
        sure = not seen.chance or max(seen.shown, 1 - seen.shown) >= _SURE
        return bool(self.weight and seen.quote and sure and not seen.struck)

    @property
    def area(self) -> tuple[str, str]:
        return self.observation.skill, self.observation.criterion

    @property
    def place(self) -> tuple[str, int]:
        return self.session_id, self.observation.turn


def agreeing(steps: Sequence[Observation], percent: float) -> Sequence[Observation]:
    """Without the praise, or the blame, that a reviewer's score has overruled."""
    moved = percent / 100 - mastery_of(steps) if standing(steps) else 0
    if abs(moved) < _OVERRULED:
        return steps
    return [seen for seen in steps if (seen.shown > _HALF) == (moved > 0)]


def areas(
    seen: Iterable[DatedObservation],
) -> tuple[list[DatedObservation], list[DatedObservation]]:
    """The example for each strength, and for each area to practise, the clearest first.

    An area is one criterion of one skill. No turn is quoted twice, and a turn with a mistake in
    it is never held up as a strength. A mistake that later sessions have outgrown is let go.
    """
    usable = [one for one in seen if one.usable]
    by_area: dict[tuple[str, str], list[DatedObservation]] = defaultdict(list)
    for one in _still_true(usable):
        by_area[one.area].append(one)
    strong = [area for area in by_area.values() if _shown(area) >= _STRONG]
    weak = [area for area in by_area.values() if _shown(area) < _STRONG]
    # A student who is right more often than not is still shown one thing that they did well.
    strong = strong or sorted((area for area in weak if _shown(area) > _HALF), key=_shown)[-1:]
    strong.sort(key=lambda area: -_shown(area) * _weight(area))
    weak.sort(key=lambda area: -(1 - _shown(area)) * _weight(area))
    by_weakness = sorted(by_area.values(), key=_shown)
    flawed = {one.place for one in usable if one.shown <= _LACKS}
    return (
        _examples(
            [s for s in area if s.shown >= _SHOWS and s.place not in flawed] for area in strong
        ),
        _examples([s for s in area if s.shown <= _LACKS] for area in weak)
        # Mistakes that are spread over several skills, or are half right, still need practice.
        or _examples([s for s in area if s.shown <= _HALF] for area in by_weakness),
    )


def _still_true(seen: Sequence[DatedObservation]) -> list[DatedObservation]:
    """Without the mistakes after which the skill, and that criterion of it, were shown well."""

    def outgrown(mistake: DatedObservation) -> bool:
        skill, criterion = mistake.observation.skill, mistake.observation.criterion
        later = [s for s in seen if s.ended_at > mistake.ended_at and s.observation.skill == skill]
        alike = [s for s in later if s.observation.criterion == criterion]
        return len(later) >= _ENOUGH_TO_OUTGROW and _shown(alike or later) >= _OUTGROWN

    return [one for one in seen if one.shown > _HALF or not outgrown(one)]


def _weight(area: Sequence[DatedObservation]) -> float:
    return sum(one.weight for one in area)


def _shown(area: Sequence[DatedObservation]) -> float:
    return sum(one.weight * one.shown for one in area) / _weight(area)


def _examples(candidates: Iterable[Sequence[DatedObservation]]) -> list[DatedObservation]:
    chosen: dict[tuple[str, int], DatedObservation] = {}
    for area in candidates:
        if fresh := [one for one in area if one.place not in chosen]:
            best = max(fresh, key=lambda one: (one.recency, abs(one.observation.shown - 0.5)))
            chosen[best.place] = best
    return list(chosen.values())[:MOST_AREAS]
