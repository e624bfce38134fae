"""What the monitor keeps. No other service reads demographics or test scores."""

from datetime import UTC, datetime

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, table
from evenhand.store.tables.incidents import incidents

NEVER_JUDGED = datetime(1900, 1, 1, tzinfo=UTC)
"""The `judged_at` of the row that stands in for a session that was set aside, until its result."""

student_groups = table(
    "student_groups",
    student_key(primary_key=True),
    sa.Column("source", sa.String(16), primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("groups", sa.JSON, nullable=False),
    sa.Column("school_id", sa.String(200)),
    sa.Column("grade_level", sa.String(200)),
    owner="monitor",
)
reference_scores = table(
    "reference_scores",
    student_key(primary_key=True),
    sa.Column("taken_at", Moment, primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("score", sa.Float, nullable=False),
    sa.Column("test", sa.String(200), primary_key=True, server_default=""),
    sa.Column("subject", sa.String(200), primary_key=True, server_default=""),
    owner="monitor",
)
# A regraded session has a row for each version, or a regrade would erase the evidence against
# the old one. A score with no version has the empty one.
observed_scores = table(
    "observed_scores",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("version", sa.Text, primary_key=True),
    student_key(),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("review", sa.Integer, nullable=False),
    sa.Column("judged_at", Moment, nullable=False),
    sa.Column("ended_at", Moment, nullable=False),
    sa.Column("status", sa.String(16), nullable=False),
    sa.Column("score", sa.Float),
    sa.Column("draft", sa.Float),
    sa.Column("tutor_key", sa.String(64)),
    sa.Column("subject", sa.String(200)),
    owner="monitor",
)
grader_versions = table(
    "grader_versions",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("version", sa.Text, primary_key=True),
    sa.Column("model", sa.Text),
    sa.Column("shadow", sa.Boolean, nullable=False),
    sa.Column("last_judged_at", Moment, nullable=False),
    owner="monitor",
)
# Kept apart from the rows that they count, so that an erasure does not look like a counter reset.
monitor_counts = table(
    "monitor_counts",
    sa.Column("name", sa.String(32), primary_key=True),
    sa.Column("label", sa.String(32), primary_key=True),
    sa.Column("total", sa.BigInteger, nullable=False),
    owner="monitor",
)
# The part of an incident that names a group. Its figures are of groups, never of one student.
incident_findings = table(
    "incident_findings",
    sa.Column("incident", sa.ForeignKey(incidents.c.id), primary_key=True, autoincrement=False),
    sa.Column("dimension", sa.Text, nullable=False),
    sa.Column("group_name", sa.Text, nullable=False),
    sa.Column("evidence", sa.JSON, nullable=False),  # as it was when found
    sa.Column("explanation", sa.JSON(none_as_null=True)),
    sa.Column("repair", sa.JSON(none_as_null=True)),
    owner="monitor",
)
# What the monitor would otherwise work out from all of history at each start, in named parts.
checkpoint_parts = table(
    "checkpoint_parts",
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("digest", sa.String(64), nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    owner="monitor",
)
# Each student who has changed since the gaps' checkpoint, with their results as it has them.
checkpoint_changes = table(
    "checkpoint_changes",
    student_key(primary_key=True),
    sa.Column("digest", sa.String(64), nullable=False),
    sa.Column("results", sa.Text, nullable=False),
    owner="monitor",
)
# One row, which every change to scores, tests or groups stamps anew.
checkpoint_stamps = table(
    "checkpoint_stamps",
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("stamp", sa.String(32), nullable=False),
    sa.Column("changes", sa.Integer),  # rows of `checkpoint_changes`; null with no checkpoint
    owner="monitor",
)
CHECKPOINT_TABLES = checkpoint_parts, checkpoint_changes, checkpoint_stamps
"""They may be emptied at any time, and must be if the rest is changed behind the monitor's back."""
forecast_feedback = table(
    "forecast_feedback",
    student_key(primary_key=True),
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("kind", sa.String(16), primary_key=True),
    sa.Column("given_at", Moment, nullable=False, index=True),
    sa.Column("felt", sa.String(16)),
    sa.Column("error", sa.Float),
    sa.Column("covered", sa.Boolean),
    owner="monitor",
)
# For each session's latest result: its attempts, and those whose problem was not in the chat.
attempt_counts = table(
    "attempt_counts",
    sa.Column("session_id", sa.String(200), primary_key=True),
    student_key(),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("assessed_at", Moment, nullable=False, index=True),
    sa.Column("attempts", sa.Integer, nullable=False),
    sa.Column("unchecked", sa.Integer, nullable=False),
    owner="monitor",
)
published_figures = table(
    "published_figures",
    sa.Column("source", sa.String(16), primary_key=True),
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("settings", sa.String(64), nullable=False),
    sa.Column("shown", sa.Text, nullable=False),
    owner="monitor",
)
study_runs = table(
    "study_runs",
    sa.Column("study", sa.String(16), primary_key=True),
    sa.Column("model", sa.String(100), primary_key=True),
    sa.Column("variant", sa.String(100), primary_key=True),
    sa.Column("finished_at", Moment, nullable=False),
    sa.Column("simulated", sa.Boolean, nullable=False),
    sa.Column("run", sa.JSON, nullable=False),
    owner="monitor",
)


for _cache in CHECKPOINT_TABLES:
    _cache.info["cache"] = True
