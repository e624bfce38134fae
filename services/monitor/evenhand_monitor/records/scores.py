"""Storing scores, tests and groups. What is stored does not depend on the order of arrival."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from evenhand.answers.results import ANSWER_GRADER
from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import (
    Event,
    GroupsRecorded,
    OutsideScoreRecorded,
    ReferenceRecorded,
    SessionAssessed,
    now,
)
from evenhand.fairness.sessions import NOT_REPORTED, Spellings
from evenhand.results.precedence import FOR_STUDENTS, Precedence
from evenhand.store import upsert
from evenhand.store.database import erased
from evenhand.store.tables.monitor import (
    NEVER_JUDGED,
    grader_versions,
    monitor_counts,
    observed_scores,
    reference_scores,
    student_groups,
)
from evenhand_monitor.records.other_services import sessions

LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)
Counts = Counter[tuple[str, str]]
SESSIONS, CRITIC_ACTIONS = "sessions", "critic_actions"
_AFTER_A_RESULT = -1
"""The `review` of a row that stands in for a correction, whose session is already counted."""
_GROUPS_AS_TEXT = sa.cast(student_groups.c.groups, sa.Text)
GROUPS_SAID = sa.select(student_groups.c.student_key, student_groups.c.source, _GROUPS_AS_TEXT)
_STORED = sa.select(observed_scores).where(
    observed_scores.c.grader == sa.bindparam("grader"),
    observed_scores.c.session_id.in_(sa.bindparam("sessions", expanding=True)),
)
_COUNTS, _VERSIONS = sa.select(monitor_counts), sa.select(grader_versions)


class Observed(NamedTuple):
    """A row of `observed_scores`."""

    grader: str
    session_id: str
    version: str
    student_key: str
    revision: int
    review: int
    judged_at: datetime
    ended_at: datetime
    status: str
    score: float | None
    draft: float | None
    tutor_key: str | None = None
    subject: str | None = None

    @property
    def session(self) -> tuple[str, str]:
        return self.grader, self.session_id

    @property
    def stands_in(self) -> bool:
        """Its session was set aside, and has no result yet."""
        return self.grader in (OUR_GRADER, ANSWER_GRADER) and self.judged_at == NEVER_JUDGED

    @property
    def is_counted(self) -> bool:
        return not self.stands_in or self.review == _AFTER_A_RESULT

    @property
    def rank(self) -> tuple[Precedence, str]:
        return Precedence(self.revision, self.review, self.judged_at), self.version


class Version(NamedTuple):
    """A row of `grader_versions`."""

    grader: str
    version: str
    model: str | None
    shadow: bool
    last_judged_at: datetime


class ScoreEvent(NamedTuple):
    """What one event says of a score, and of the version that gave it."""

    observed: Observed
    version: Version | None
    critic_action: str | None = None


def score_event(event: Event) -> ScoreEvent | None:
    """None for an event that holds no score of a real session."""
    if isinstance(event, OutsideScoreRecorded):
        return _outside(event)
    if isinstance(event, SessionAssessed) and event.work.purpose in (*FOR_STUDENTS, "shadow"):
        return _ours(event)
    return None


def horizon() -> datetime:
    """The latest believable date. A later one is a mistake, and puts no version in service."""
    return now() + timedelta(days=1)


def _outside(event: OutsideScoreRecorded) -> ScoreEvent:
    in_service = event.ended_at if event.ended_at <= horizon() else LONG_AGO
    version = Version(event.grader, event.version or "", None, False, in_service)  # noqa: FBT003
    observed = Observed(
        **event.model_dump(exclude={"version", "course"}),
        subject=event.course,
        version=version.version,
        review=0,
        judged_at=event.ended_at,
        status="unscored" if event.score is None else "graded",
        draft=None,
    )
    return ScoreEvent(observed, version)


def _ours(event: SessionAssessed) -> ScoreEvent:
    work, final, shadow = event.work, event.final, event.work.purpose == "shadow"
    made = final.provenance or (event.draft.provenance if event.draft else None)
    observed = Observed(
        grader=f"{OUR_GRADER}-shadow" if shadow and work.grader == OUR_GRADER else work.grader,
        session_id=work.session_id,
        version=made.version if made else "",
        student_key=event.student_key,
        revision=work.revision,
        review=event.review,
        judged_at=event.assessed_at,
        ended_at=work.ended_at,
        status=final.status,
        score=final.score,
        draft=event.draft.score if event.draft else None,
    )
    version = None
    if made or final.score is not None:
        # A person's look at an old session does not bring its version back into service.
        in_service = LONG_AGO if event.review else event.assessed_at
        model = made.model if made else None
        version = Version(observed.grader, observed.version, model, shadow, in_service)
    return ScoreEvent(observed, version, final.critic_action)


class Batch:
    """Events about to be stored, in one transaction."""

    def __init__(self, connection: sa.Connection, events: Sequence[Event]) -> None:
        self._connection = connection
        gone = erased(connection, {event.student_key for event in events})
        self._events = [event for event in events if event.student_key not in gone]
        self._scores = _with_tutors(connection, self._events)
        self._stored = _stored(connection, [seen.observed for seen in self._scores])

    @property
    def students(self) -> set[str]:
        """The students whose figures may change. A correction can move a session to another."""
        former = {row.student_key for rows in self._stored.values() for row in rows.values()}
        return former | {event.student_key for event in self._events}

    def keep(self, spellings: Spellings) -> None:
        groups, tests = {}, {}
        people = [e for e in self._events if isinstance(e, GroupsRecorded | ReferenceRecorded)]
        for event in people:  # in order of arrival, which decides the spelling
            if isinstance(event, GroupsRecorded):
                row = {**event.model_dump(), "groups": spellings.student(event.groups)}
                groups[event.revision, event.student_key, event.source] = row
            else:
                row = event.model_dump()
                row["subject"] = subject = row.pop("subject_tested")
                tests[event.revision, event.student_key, event.taken_at, event.test, subject] = row
        for table, rows in ((student_groups, groups), (reference_scores, tests)):
            # PostgreSQL refuses to change one row twice in a statement.
            highest = {key[1:]: row for key, row in sorted(rows.items(), key=lambda x: x[0][0])}
            upsert(self._connection, table, list(highest.values()), newer=["revision"])
        replaced = self._keep_scores()
        self._keep_versions(replaced)

    def _keep_scores(self) -> list[Observed]:
        """Gives the rows that a correction has replaced."""
        added: Counts = Counter()
        kept = defaultdict(dict, {session: dict(rows) for session, rows in self._stored.items()})
        for seen in self._scores:
            new, rows = seen.observed, kept[seen.observed.session]
            if new.stands_in and any(row.revision >= new.revision for row in rows.values()):
                continue  # its result came first
            revision = max((row.revision for row in rows.values()), default=new.revision)
            awaited = new.revision >= revision and all(row.stands_in for row in rows.values())
            counted = any(row.is_counted for row in rows.values())
            if new.stands_in and counted:
                new = new._replace(review=_AFTER_A_RESULT)
            elif awaited and new.grader == OUR_GRADER and not (new.stands_in or counted):
                added.update(_counted(seen))
            if awaited or new.revision > revision:
                rows.clear()
            if new.revision >= revision and new.rank >= rows.get(new.version, new).rank:
                rows[new.version] = new
        for (grader, session_id), rows in self._stored.items():
            for version in rows.keys() - kept[grader, session_id].keys():
                outdated = {"grader": grader, "session_id": session_id, "version": version}
                self._connection.execute(observed_scores.delete().filter_by(**outdated))
        changed = [
            row._asdict()
            for session, rows in kept.items()
            for row in rows.values()
            if row != self._stored.get(session, {}).get(row.version)
        ]
        upsert(self._connection, observed_scores, changed)
        if added:
            totals = counts(self._connection) + added
            sums = [{"name": k[0], "label": k[1], "total": totals[k]} for k in added]
            upsert(self._connection, monitor_counts, sums)
        return [
            old
            for session, rows in self._stored.items()
            for old in rows.values()
            if any(new.revision > old.revision for new in kept[session].values())
        ]

    def _keep_versions(self, replaced: Sequence[Observed]) -> None:
        named = [seen.version for seen in self._scores if seen.version]
        named.sort(key=lambda version: version.last_judged_at)
        latest = {version[:2]: version._asdict() for version in named}
        upsert(self._connection, grader_versions, list(latest.values()), newer=["last_judged_at"])
        withdrawn = {(old.grader, old.version, old.judged_at) for old in replaced}
        for row in self._connection.execute(_VERSIONS).all() if named else ():
            own, at = {"grader": row.grader, "version": row.version}, row.last_judged_at
            if at > horizon() or (*own.values(), at) in withdrawn:
                mended = _last_judged(self._connection, own)
                change = grader_versions.update().filter_by(**own).values(last_judged_at=mended)
                self._connection.execute(change)


def _last_judged(connection: sa.Connection, version: Mapping[str, str]) -> datetime:
    judged_at = observed_scores.c.judged_at
    latest = sa.select(sa.func.max(judged_at)).filter_by(**version, review=0)
    return connection.scalar(latest.where(judged_at <= horizon())) or LONG_AGO


def _with_tutors(connection: sa.Connection, events: Sequence[Event]) -> list[ScoreEvent]:
    """Adds each session's tutor from ingest, because the grader is never told who it was."""
    found = [seen for event in events if (seen := score_event(event))]
    lacking = [seen.observed.session_id for seen in found if not seen.observed.tutor_key]
    tutors = sessions.tutors(connection, lacking)
    for place, (own, *_) in enumerate(found):
        tutor = tutors.get((own.session_id, own.revision, own.student_key))
        if tutor and not own.tutor_key:
            found[place] = found[place]._replace(observed=own._replace(tutor_key=tutor))
    return found


def _counted(seen: ScoreEvent) -> Iterable[tuple[str, str]]:
    yield SESSIONS, seen.observed.status
    if seen.critic_action:
        yield CRITIC_ACTIONS, seen.critic_action


def _stored(
    connection: sa.Connection, arrived: Sequence[Observed]
) -> dict[tuple[str, str], dict[str, Observed]]:
    found: dict[tuple[str, str], dict[str, Observed]] = {}
    for grader in {new.grader for new in arrived}:
        ids = [new.session_id for new in arrived if new.grader == grader]
        for row in connection.execute(_STORED, {"grader": grader, "sessions": ids}):
            old = Observed(*row)
            found.setdefault(old.session, {})[old.version] = old
    return found


def remove(connection: sa.Connection, student_key: str) -> None:
    for table in (observed_scores, reference_scores, student_groups):
        connection.execute(table.delete().filter_by(student_key=student_key))


def counts(connection: sa.Connection) -> Counts:
    rows = connection.execute(_COUNTS)
    return Counter({(row.name, row.label): row.total for row in rows})


def versions(connection: sa.Connection) -> dict[str, list[Version]]:
    """Each grader's versions, with the one that judged most recently last."""
    found = defaultdict(list)
    rows = [Version(*row) for row in connection.execute(_VERSIONS)]
    for row in sorted(rows, key=lambda v: (v.last_judged_at, len(v.version), v.version)):
        found[row.grader].append(row)
    return dict(found)


def spellings(connection: sa.Connection) -> Spellings:
    """The spellings in use. Every stored row has the same one for the same group."""
    found = Spellings()
    for groups in connection.scalars(sa.select(_GROUPS_AS_TEXT).distinct()):
        found.student(json.loads(groups))
    return found


def groups_of(
    connection: sa.Connection, student_keys: Collection[str]
) -> dict[str, dict[str, str]]:
    """Each student's group in each dimension."""
    said = connection.execute(GROUPS_SAID.where(student_groups.c.student_key.in_(student_keys)))
    return {student: dict(groups) for student, groups in merged_groups(said).items()}


def merged_groups(said: Iterable[Sequence[Any]]) -> dict[str, Mapping[str, str]]:
    """From rows of `GROUPS_SAID`. Students who are alike share one mapping."""
    platform: dict[str, str] = {}
    own: dict[str, str] = {}
    for student, source, groups in said:
        (own if source == "student" else platform)[student] = groups
    return {key: groups_from(platform.get(key), own.get(key)) for key in platform | own}


@lru_cache(maxsize=4096)
def groups_from(platform: str | None, own: str | None) -> Mapping[str, str]:
    """From the JSON of what each said. The student's own answer wins over the platform's."""
    found, said = (json.loads(groups or "{}") for groups in (platform, own))
    return {**found, **{by: g for by, g in said.items() if g != NOT_REPORTED or by not in found}}
