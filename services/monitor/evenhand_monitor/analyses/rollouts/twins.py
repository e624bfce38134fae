"""Probes and repeats for a comparison: both graders get the very same twins."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from statistics import stdev

import sqlalchemy as sa

from evenhand.events.internal import GradingRequested
from evenhand.probes.battery import MATH_ERROR, REPEAT, by_family, family_of
from evenhand.probes.evidence import FEWEST_STUDENTS
from evenhand.probes.trials import TrialGrading, place_in_trial, relabelled, sample_of
from evenhand.store.scopes import digest
from evenhand_monitor.analyses.probes.material import SessionMaterial
from evenhand_monitor.records.other_services import rollout_work
from evenhand_monitor.records.other_services.probe_sources import Source

Readings = dict[str, dict[tuple[str, str], float]]
"""Points, by family, and then by student and trial. Lower is better."""

_SESSIONS_TO_A_TWIN = 20
_PREFIX = "compare"


def requests(
    connection: sa.Connection, material: SessionMaterial, sources: Sequence[Source]
) -> list[GradingRequested]:
    """Each family on the first few students. Its parts, such as the identities, take turns."""
    families = by_family(material.probes)
    students = {source.student_key: source for source in reversed(sources)}
    firsts = [source for source in sources if students[source.student_key] == source]
    found, firsts = [], firsts[: len(sources) // _SESSIONS_TO_A_TWIN]
    for turn, source in enumerate(firsts if len(firsts) >= FEWEST_STUDENTS else ()):
        for parts in families:
            name = parts[turn % len(parts)].name
            found += material.requests(connection, source, name, name)
    return found


def still_due(
    connection: sa.Connection, trials: Sequence[GradingRequested], grader: str, version: str
) -> list[GradingRequested]:
    """The trials as that grader's, less those that it has done."""
    its = {}
    for request in trials:
        parent = f"{_PREFIX} {digest(version)} {request.work.parent}"
        theirs = relabelled(request, grader=grader, parent=parent, candidate=True)
        its[theirs.work.id] = theirs
    done = rollout_work.graded_among(connection, its)
    return [request for work_id, request in its.items() if work_id not in done]


def readings(
    connection: sa.Connection, version: str | None, session_ids: Collection[str]
) -> Readings:
    """How far each twin moved the score; for repeats, their SD."""
    trials: dict[tuple[str, str, str], dict[int, float]] = defaultdict(dict)
    for row in rollout_work.trial_scores(connection, version, session_ids, f"{_PREFIX} "):
        if row.score is not None:
            probe = row.parent.split(maxsplit=2)[2]
            place = place_in_trial(row.variant, row.run)
            trials[probe, row.student_key, row.session_id][place] = row.score
    read: Readings = defaultdict(dict)
    for (probe, student, session), scores in trials.items():
        if len(scores) > 1:
            read[family_of(probe)][student, f"{probe} {session}"] = _reading(probe, scores)
    return dict(read)


def _reading(probe: str, scores: dict[int, float]) -> float:
    if probe == REPEAT:
        return stdev(scores.values())
    shift = sample_of([TrialGrading(scores[place]) for place in sorted(scores)]).shift or 0
    return shift if probe == MATH_ERROR else abs(shift)  # a mistake should lower the score
