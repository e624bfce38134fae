"""What reports are made from, what students said back, and what reviewers decided."""

import sqlalchemy as sa

from evenhand.store.packed import Packed
from evenhand.store.schema import Moment, student_key, student_words, table

_QUEUED = sa.text("queue IS NOT NULL")
_WITH_READINGS = sa.text("readings IS NOT NULL")

standing_results = table(
    "standing_results",
    # In this order, or SQLite would answer `grader = ?` by walking nearly the whole table.
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("grader", sa.String(200), primary_key=True),
    student_key(),
    sa.Column("work_id", sa.String(32), nullable=False, index=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("review", sa.Integer, nullable=False),
    sa.Column("assessed_at", Moment, nullable=False),
    sa.Column("course", sa.Text),
    sa.Column("ended_at", Moment, nullable=False),
    sa.Column("status", sa.String(16), nullable=False),
    sa.Column("percent", sa.Float),
    sa.Column("calibrated", sa.Boolean, nullable=False),
    sa.Column("simulated", sa.Boolean, nullable=False),
    sa.Column("queue", sa.String(16)),
    sa.Column("announced", sa.Boolean, nullable=False, index=True),
    sa.Column("event", Packed(), nullable=False),
    # Its notice's number in the stream, for as long as the platform may still need it.
    sa.Column("notice", sa.BigInteger, index=True),
    # A row from before 0.4.0 has none until it has been checked against the forecast before it.
    sa.Column("evidence", sa.JSON(none_as_null=True)),
    sa.Column("checked", sa.Boolean, nullable=False, server_default=sa.false(), index=True),
    # With the transcript gone there is nothing to review, so the result leaves its queue.
    student_words(clear=("queue",), blank=("event",)),
    sa.Index(None, "queue", "assessed_at", postgresql_where=_QUEUED, sqlite_where=_QUEUED),
    owner="reports",
)

forecast_fits = table(
    "forecast_fits",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("course", sa.Text, nullable=False),
    sa.Column("target", sa.String(16), nullable=False),
    sa.Column("made_at", Moment, nullable=False),
    sa.Column("constants", sa.JSON, nullable=False),
    sa.Index(None, "course", "target", "made_at"),
    owner="reports",
)

# A session's result, or the class mark reported after it, beside what was expected of that.
forecast_checks = table(
    "forecast_checks",
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("target", sa.String(16), primary_key=True),
    student_key(),
    sa.Column("course", sa.Text, nullable=False),
    sa.Column("ended_at", Moment, nullable=False),
    sa.Column("checked_at", Moment, nullable=False),
    sa.Column("outlook", sa.JSON, nullable=False),
    sa.Column("result", sa.Float, nullable=False),
    # The rest are null if no fit had yet been made.
    sa.Column("fit", sa.Integer),
    sa.Column("low", sa.Integer),
    sa.Column("middle", sa.Integer),
    sa.Column("high", sa.Integer),
    sa.Column("course_mean", sa.Float),
    sa.Index(None, "target", "checked_at"),
    sa.Index(None, "target", "ended_at"),
    sa.Index(None, "target", "course", "ended_at"),
    owner="reports",
)

appeals = table(
    "appeals",
    student_key(primary_key=True),
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("asked_at", Moment, nullable=False),
    sa.Column("answered", sa.Boolean, nullable=False, index=True),
    sa.Column("note", sa.Text),
    student_words(clear=("note",)),
    owner="reports",
)

decisions = table(
    "decisions",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("review", sa.Integer, primary_key=True, autoincrement=False),
    student_key(),
    sa.Column("queue", sa.String(16)),
    sa.Column("decision", sa.String(16), nullable=False),
    sa.Column("model_score", sa.Float),
    sa.Column("reviewer_score", sa.Float),
    sa.Column("reviewer", sa.Text, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("decided_at", Moment, nullable=False),
    sa.Column("published", sa.Boolean, nullable=False, index=True),
    sa.Column("event", sa.JSON, nullable=False),
    # What the case was first decided from. An amendment inherits it; 0.2.0 kept none of it.
    sa.Column("model_result", sa.JSON(none_as_null=True)),
    sa.Column("appealed_at", Moment),
    sa.Column("appealed_score", sa.Float),
    sa.Column("appeal_note", sa.Text),
    sa.Column("carried", sa.Boolean),  # from an earlier revision, with no new look by a person
    sa.Column("readings", sa.JSON(none_as_null=True)),  # of whiteboards, by their numbers
    # A reviewer's reason may quote the student.
    student_words(clear=("reason", "appeal_note", "readings"), blank=("event", "model_result")),
    sa.Index(None, "review", postgresql_where=_WITH_READINGS, sqlite_where=_WITH_READINGS),
    owner="reports",
    readers=("ingest",),
)

replies = table(
    "replies",
    student_key(primary_key=True),
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("felt", sa.String(16)),
    sa.Column("felt_about", sa.String(16)),  # the forecast's range, as the student saw it
    sa.Column("result", sa.Float),
    owner="reports",
)

# That a student chose to describe themselves, and not what they said.
consents = table(
    "consents",
    student_key(primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("given", sa.Boolean, nullable=False),
    sa.Column("changed_at", Moment, nullable=False),
    # From then on the monitor is told to forget their answers, until that is known to be sent.
    sa.Column("withdraw_at", Moment, index=True),
    owner="reports",
)

# Sign-ins that were ended while their cookies were still young enough to be believed.
sign_outs = table(
    "sign_outs",
    sa.Column("sign_in", sa.String(64), primary_key=True),
    sa.Column("ended_at", Moment, nullable=False),
    owner="reports",
)
