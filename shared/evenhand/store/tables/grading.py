"""Drafts, final assessments and outside graders' results. `work_id` names the work."""

import sqlalchemy as sa

from evenhand.store.packed import Packed
from evenhand.store.schema import Moment, student_key, student_words, table

_QUERIED = (("final", "score"), ("final", "usage"), ("work", "parent"), ("work", "variant"))
drafts = table(
    "drafts",
    sa.Column("work_id", sa.String(32), primary_key=True),
    sa.Column("sent_back", sa.Boolean, primary_key=True),
    student_key(),
    sa.Column("draft", Packed(), nullable=False),
    sa.Column("drafted_at", Moment, nullable=False),
    student_words(blank=("draft",)),
    owner="grader",
)
returned_drafts = table(
    "returned_drafts",
    sa.Column("work_id", sa.String(32), primary_key=True),
    student_key(),
    sa.Column("returned", sa.JSON, nullable=False),
    student_words(blank=("returned",)),
    owner="critic",
)
assessments = table(
    "assessments",
    sa.Column("work_id", sa.String(32), primary_key=True),
    student_key(),
    sa.Column("session_id", sa.String(200), nullable=False, index=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("purpose", sa.String(16), nullable=False),
    sa.Column("version", sa.Text),
    sa.Column("run", sa.Integer, nullable=False),
    sa.Column("status", sa.String(16), nullable=False),
    sa.Column("assessed_at", Moment, nullable=False, index=True),
    sa.Column("event", Packed(clear=_QUERIED), nullable=False),
    student_words(blank=("event",)),
    owner="critic",
    readers=("ingest", "monitor", "reports"),
)
# Work whose draft may not reach a student yet. It goes back to the grader when it may.
withheld_work = table(
    "withheld_work",
    sa.Column("work_id", sa.String(32), primary_key=True),
    student_key(),
    sa.Column("releases", sa.Integer, nullable=False),
    sa.Column("purpose", sa.String(16), nullable=False),
    sa.Column("version", sa.Text),
    sa.Column("course", sa.Text),
    sa.Column("ended_at", Moment, nullable=False),
    sa.Column("request", sa.JSON, nullable=False),
    student_words(),
    owner="critic",
    readers=("ingest", "reports"),
)
# Nothing of a reply is kept but its score, so no row holds a student's words.
outside_results = table(
    "outside_results",
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("grader", sa.String(200), primary_key=True),
    student_key(),
    sa.Column("version", sa.Text),
    sa.Column("score", sa.Float),
    sa.Column("reason", sa.Text),
    sa.Column("assessed_at", Moment, nullable=False),
    owner="grader",
    readers=("ingest",),
)
outside_calls = table(
    "outside_calls",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("day", sa.String(10), primary_key=True),
    sa.Column("calls", sa.Integer, nullable=False),
    owner="grader",
)
