import hashlib
import json

import pytest
import sqlalchemy as sa

from evenhand.assessment import Assessment, Usage
from evenhand.events.internal import SessionAssessed, Work, now
from evenhand.results.regrades import SCORE, USAGE
from evenhand.store import packed
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import sessions

TURNS = [{"role": "student", "text": f"مرحبا 🙂 is it {n}?"} for n in range(30)]


def both_ways(connection, table, column, value, **row):
    """One row as it is written today, and one as earlier versions wrote it."""
    key = next(iter(table.primary_key)).name
    connection.execute(table.insert(), [row | {key: name, column: value} for name in "ab"])
    plain = {column: sa.type_coerce(value, sa.JSON)}
    connection.execute(table.update().filter_by(**{key: "b"}).values(plain))
    texts = sa.select(sa.cast(table.c[column], sa.Text)).order_by(key)
    return connection.scalars(texts).all()


def test_a_packed_result_and_an_old_one_answer_alike(store):
    final = Assessment(status="graded", score=901.5, usage=Usage(calls=3))
    work = Work(session_id="s1", ended_at=now(), parent="a probe")
    event = SessionAssessed(student_key="k", work=work, final=final, draft=final)
    row = {**dict(work), "student_key": "k", "status": "graded", "assessed_at": now()}
    parent, variant = (assessments.c.event["work", n].as_string() for n in ("parent", "variant"))
    with store.transaction(writes=True) as connection:
        small, plain = both_ways(connection, assessments, "event", event, **row)
        found = connection.execute(sa.select(assessments.c.event, SCORE, USAGE, parent, variant))
        read = [(whole, score, Usage(**usage), *rest) for whole, score, usage, *rest in found]
        assert read == [(json.loads(plain), 901.5, final.usage, "a probe", None)] * 2
    assert len(small) < len(plain) / 2


def test_a_packed_transcript_is_whole_and_has_a_length_until_it_expires(store):
    row = dict.fromkeys(("student_key", "student_id", "work_id"), "k") | {"revision": 0}
    row |= dict.fromkeys(("ended_at", "accepted_at"), now())
    with store.transaction(writes=True) as connection:
        both_ways(connection, sessions, "turns", TURNS, **row)
        connection.execute(sessions.insert(), row | {"session_id": "c", "turns": None})
        turns = sessions.c.turns
        query = sa.select(turns, packed.length_of(turns), turns.is_(None)).order_by("session_id")
        found = list(map(tuple, connection.execute(query)))
    assert found == [(TURNS, 30, False), (TURNS, 30, False), (None, None, True)]


def test_a_query_cannot_ask_for_what_is_not_in_the_clear():
    with pytest.raises(LookupError, match="level"):
        assessments.c.event["final", "level"]


def test_the_dictionary_that_stored_rows_need_never_changes():
    assert hashlib.sha256(packed.DICTIONARY).hexdigest()[:16] == "22ae7082c22d2462"
