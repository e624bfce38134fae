"""Each session's chance of being drawn. Neither its score nor its words have any part in it.

Chances follow Neyman's allocation: they minimise the sum of the groups' variances, each weighted by
how much its verdict is wanted. Any chances give valid verdicts, so these affect only the wait.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from scipy.special import expit

from evenhand.fairness.report import FairnessReport
from evenhand.fairness.sessions import POOLED, Labels, combinations, in_combination
from evenhand.fairness.settings import FairnessSettings
from evenhand.stats.sequences import Floats
from evenhand_monitor.analyses.marks.report import MarksReport

Needs = Mapping[tuple[str, str], tuple[bool, float]]
"""For a dimension's group: whether its verdict is open, and how far it leans to harm, 0 to 1."""

_FEARED = 2.5
"""The harm that is looked for, in tolerances."""
_PRIOR_LOG_ODDS = -2.0
_URGENCY = 300.0
"""Large, as harm is found soonest when half of the marks go to the group that leans to it."""
_DECIDED = 0.25
"""A decided group is still watched, this much as keenly."""
_LIFTS = 0.25, 8.0
_PASSES = 30


def lean(hints: Iterable[tuple[float, float]], tolerance: float) -> float:
    """The chance of harm, given estimates with their errors, if there is either that or no gap."""
    feared = _FEARED * tolerance
    evidence = [-feared * (gap + feared / 2) / max(error, 1e-3) ** 2 for gap, error in hints]
    return float(expit(_PRIOR_LOG_ODDS + np.nansum(evidence)))


def needs_of(
    reports: Iterable[MarksReport], tolerance: float, tested: Iterable[FairnessReport] = ()
) -> Needs:
    """Over all graders, as they share the marks. Harm that tests have found wants marks too."""
    found: dict[tuple[str, str], tuple[bool, float]] = defaultdict(lambda: (False, 0.0))
    for report in reports:
        for place, group in report.groups().items():
            undecided, leaning = found[place]
            found[place] = (
                undecided or group.verdict == "not_enough_evidence",
                max(leaning, lean(group.hints, tolerance)),
            )
    for against_tests in tested:
        for by, own in against_tests["by"].items():
            for name in (n for n, g in own["groups"].items() if g["verdict"] == "under_scored"):
                if found.get((by, name), UNKNOWN)[0]:
                    found[by, name] = True, 1.0
    return dict(found)


UNKNOWN = True, float(expit(_PRIOR_LOG_ODDS))


def lifts(
    groups: Mapping[str, Labels], sessions: int, needs: Needs, settings: FairnessSettings
) -> Floats:
    """How much likelier than usual each of these sessions should be to be drawn."""
    demand = np.zeros(sessions)
    for by, labels in groups.items():
        small = np.bincount(labels.codes)[labels.codes] < settings.min_group_students
        members = {(by, POOLED): small}
        for code in np.unique(labels.codes[~small]):
            members[by, labels.names[code]] = labels.codes == code
        for view, part in needs:
            if view == in_combination(by):
                named = combinations(labels.names).get(part, [part])
                holders = [n for n, name in enumerate(labels.names) if name in named]
                members[view, part] = np.isin(labels.codes, holders)
        for group, member in members.items():
            if 0 < (share := member.mean()) < 1:
                undecided, leaning = needs.get(group, UNKNOWN)
                wanted = (share**2 + _URGENCY * share * leaning**2) * (1 if undecided else _DECIDED)
                demand += wanted / np.where(member, share, 1 - share) ** 2
    if not demand.any():
        return np.ones(sessions)
    return np.asarray(np.clip(np.sqrt(demand) / np.sqrt(demand).mean(), *_LIFTS))


def chances(sizes: Floats, share: float) -> Floats:
    """In proportion to the sizes, as far as none passes 1, and with a mean of `share`."""
    if share >= 1:
        return np.ones_like(sizes)
    scale = share / sizes.mean()
    for _ in range(_PASSES):
        scale *= share / np.minimum(scale * sizes, 1).mean()
    return np.asarray(np.minimum(scale * sizes, 1))
