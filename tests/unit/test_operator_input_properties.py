"""The file of outside graders, their replies, scopes and cursors."""

import base64
import json
from contextlib import closing, suppress
from datetime import UTC, date, datetime, time, timedelta

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from evenhand.assessment.graders import DeclaredGrader, declared_graders
from evenhand.errors import InputError, SetupError, UnreadableReplyError
from evenhand.model import Reply
from evenhand.results import current
from evenhand.store import Store, migrate, pseudonyms
from evenhand.store.scopes import Scope, ScopeRequest
from evenhand.store.tables.ingest import sessions
from evenhand_grader.outside.grader import score_in
from tests.support.outside import declare
from tests.support.properties import SEEDED, damaged, json_values, spoilt

URL = "https://grader.example.org/assess"
GRADERS = {
    "theirs": {"url": URL, "headers": {"X": "y"}, "body": {"m": "{{messages}}"}, "score": "a[0].b"},
    "prompted": {"prompt": "p.txt", "model": "m", "scale": [1, 5], "onto": [0, 9], "version": "1"},
}
PATHS = ("a", "a.b", "a[0]", "a[-1].b", "sum(a)", "avg(a[].b)", "max(a)", "to_number(a)", "a[::2]")
SUBJECTS = ("Algebra 1", "Geometry")
FIRST = date(2026, 3, 1)
ROWS = [
    {"session_id": name, "student_id": f"u{n % 3}", "course": SUBJECTS[n % 2]}
    | {"ended_at": datetime.combine(FIRST + timedelta(n), time.max if n % 2 else time.min, UTC)}
    for n, name in enumerate(("a", "A", "a b", "é", "10", "9", "%", "'", "🙂"))
]


@pytest.fixture(scope="module")
def graders_in(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graders")

    def read(text):
        with pytest.MonkeyPatch.context() as patch:
            declare(patch, folder, text)
            return declared_graders()

    return read


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    with closing(Store.at(tmp_path_factory.mktemp("scopes") / "store.db")) as store:
        migrate.upgrade(store)
        pseudonyms.create_key(store)
        with store.transaction(writes=True) as connection:
            key = pseudonyms.Pseudonyms.stored(connection).student
            rest = {"revision": 0, "work_id": "w", "accepted_at": datetime.now(UTC)}
            rows = [row | rest | {"student_key": key(row["student_id"])} for row in ROWS]
            connection.execute(sessions.insert(), rows)
            yield connection


@SEEDED
@given(spoilt(GRADERS, json_values()).map(yaml.safe_dump) | damaged(yaml.safe_dump(GRADERS)))
@example("theirs: &itself {score: [*itself]}")
def test_a_file_of_graders_is_read_or_refused(graders_in, text):
    try:
        found = graders_in(text)
    except SetupError as error:
        assert "validation error" not in str(error)  # noqa: PT017 (some such files are sound)
    else:
        assert all(bool(grader.url) != bool(grader.prompt) for grader in found.values())


@SEEDED
@given(st.lists(st.text(max_size=4) | st.just(0), min_size=1, max_size=4), st.floats(1, 5))
def test_a_score_is_found_at_any_path_and_put_on_our_scale(steps, score):
    reply, path = score, ""
    for step in reversed(steps):
        reply = [reply] if step == 0 else {step: reply}
        path = ("[0]" if step == 0 else f".{json.dumps(step)}") + path
    declared = DeclaredGrader(url=URL, score=f"@{path}", scale=(1, 5), onto=(400, 1200))
    assert score_in(Reply(text=json.dumps(reply)), declared) == pytest.approx(200 + 200 * score)


@SEEDED
@given(st.sampled_from(PATHS).flatmap(lambda p: st.just(p) | damaged(p)), json_values(keys="ab"))
@example("a[::0]", [1])
@example("ceil(a)", float("nan"))
def test_any_reply_gives_a_score_on_the_scale_or_none(path, value):
    try:
        declared = DeclaredGrader(url=URL, score=path)
    except ValidationError:
        return
    with suppress(UnreadableReplyError):
        assert 0 <= score_in(Reply(text=json.dumps({"a": value})), declared) <= 1400


@SEEDED
@given(
    st.lists(st.sampled_from(SUBJECTS)),
    st.lists(st.sampled_from(("u0", "u1", "u2"))),
    st.lists(st.integers(0, 9), min_size=2, max_size=2).map(sorted),
)
def test_a_scope_reaches_just_what_it_names_also_once_stored(db, subjects, students, span):
    first, last = (FIRST + timedelta(days) for days in span)
    spelt = [f" {subject.upper()}" for subject in subjects]
    asked = ScopeRequest(subjects=spelt, students=students, first_day=first, last_day=last)
    scope = Scope.stored(db, json.loads(json.dumps(asked.resolved(db).keep(db))))
    for row in db.execute(sessions.select()):
        named = row.course in (subjects or SUBJECTS) and first <= row.ended_at.date() <= last
        named &= row.student_id in (students or [row.student_id])
        assert scope.reaches(row.student_key, row.course, row.ended_at) == named


SCOPE = {"subjects": ["Geometry"], "students": ["u1"], "first_day": "2026-03-02"}


@SEEDED
@given(st.sampled_from((*ScopeRequest.model_fields, "race")), json_values())
def test_a_wrong_limit_is_refused_and_never_widens_the_scope(db, name, value):
    with suppress(InputError, ValidationError):
        assert not ScopeRequest.model_validate(SCOPE | {name: value}).resolved(db).is_everything


@settings(SEEDED, max_examples=10)
@given(st.lists(st.integers(1, 4), min_size=len(ROWS), max_size=len(ROWS)))
def test_pages_of_any_sizes_give_each_session_once(db, sizes):
    given_ids, cursor = [], None
    for size in sizes:
        page = current.page(db, cursor, size)
        given_ids, cursor = given_ids + [score.session_id for score in page.scores], page.cursor
    assert sorted(given_ids) == sorted(row["session_id"] for row in ROWS)


CURSOR = {
    "at": "2026-03-02T16:10:00Z",
    "digest": "d",
    "after": "a",
    "since": "2026-03-01T00:00:00Z",
}
CURSORS = spoilt(CURSOR, json_values() | st.datetimes().map("{}+23:59".format)).map(
    lambda fields: base64.urlsafe_b64encode(json.dumps(fields).encode()).decode()
)


@SEEDED
@given(CURSORS | CURSORS.flatmap(damaged))
def test_any_cursor_gives_a_page_or_a_refusal(db, cursor):
    with suppress(InputError):
        assert len(current.page(db, cursor, 2).scores) <= 2
