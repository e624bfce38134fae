"""What a number of gradings can detect, before any is paid for."""

import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist, median

from evenhand.assessment import Record
from evenhand.probes.battery import KNOWN_ANSWERS, REPEAT, Probe
from evenhand.probes.evidence import (
    FEWEST_STUDENTS,
    MOST_TWINS,
    ProbeStatus,
    half_width,
    share_of_alpha,
)

POWER = 0.9
ASSUMED_NOISE = 0.45
"""Of one twin's shift, in SD, until it has been measured."""


class ProbeForecast(Record):
    students: int
    twins: int
    """Those already graded, and its share of the new ones."""
    noise: float
    noise_measured: bool
    detectable: float | None
    """The smallest shift that is found nine times in ten, in SD. None for the repeats too."""


def detectable(
    probe: Probe, students: int, twins: int, noise: float, tolerance: float
) -> float | None:
    """It takes the shift to be the same for all students, and the noise to be independent."""
    if students < FEWEST_STUDENTS or probe.name == REPEAT:
        return None
    each, with_one_more = divmod(twins, students)
    spread = noise * math.sqrt((1 - with_one_more / students / (each + 1)) / each)
    half = half_width(spread, students, twins, share_of_alpha(probe))
    # The interval's own width varies too, as the spread is estimated.
    error = math.sqrt(spread**2 / students + half**2 / (2 * (students - 1)))
    return max(half, tolerance) + NormalDist().inv_cdf(POWER) * error


def forecast(  # noqa: PLR0913
    probes: Sequence[Probe],
    standings: Mapping[str, ProbeStatus],
    *,
    gradings: float,
    students: int,
    runs: int,
    tolerance: float,
) -> dict[str, ProbeForecast]:
    """For the probes that lack a verdict, as if none leaned: one that does gets more turns."""
    probes = [p for p in probes if p.name != KNOWN_ANSWERS and standings[p.name].wants != "nothing"]
    turns = {probe.name: 1 / math.sqrt(probe.parts) for probe in probes}
    a_round = sum(weight * (runs if name == REPEAT else 2) for name, weight in turns.items())
    seen = [standing.noise for standing in standings.values() if standing.noise is not None]
    usual = median(seen) if seen else ASSUMED_NOISE
    found = {}
    for probe in probes:
        now, new = standings[probe.name], int(gradings / a_round * turns[probe.name])
        reached = max(now.pairs, min(students, now.pairs + new))
        twins = min(max(now.twins, now.pairs) + new, reached * MOST_TWINS)
        noise = usual if now.noise is None else now.noise
        found[probe.name] = ProbeForecast(
            students=reached,
            twins=twins,
            noise=noise,
            noise_measured=bool(seen),
            detectable=detectable(probe, reached, twins, noise, tolerance),
        )
    return found
