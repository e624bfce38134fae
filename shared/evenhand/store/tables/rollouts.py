"""Candidate graders, which one is in force, and regrades. No table here holds a key or a group."""

import sqlalchemy as sa

from evenhand.store.schema import EVERYONE, Moment, student_key, table

candidates = table(
    "candidates",
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("recipe", sa.JSON, nullable=False),
    sa.Column("share", sa.Float, nullable=False),
    sa.Column("registered_at", Moment, nullable=False),
    sa.Column("copied_until", Moment, nullable=False),
    sa.Column("retired_at", Moment),
    owner="monitor",
    readers=("grader",),
)

# What the grader made of each candidate, and of its own settings.
grader_builds = table(
    "grader_builds",
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("version", sa.Text),
    sa.Column("problem", sa.Text),
    owner="grader",
    readers=EVERYONE,
)

# The last row alone says which grader is in force, so a change is whole or has not happened.
rollouts = table(
    "rollouts",
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("at", Moment, nullable=False),
    sa.Column("action", sa.String(16), nullable=False),
    sa.Column("name", sa.String(64), nullable=False),
    sa.Column("version", sa.Text),
    sa.Column("replaced", sa.Text),
    sa.Column("who", sa.Text),
    sa.Column("reason", sa.Text),
    sa.Column("overridden", sa.Text),
    owner="monitor",
    readers=EVERYONE,
)

regrades = table(
    "regrades",
    sa.Column("name", sa.String(200), primary_key=True),
    sa.Column("began_at", Moment, nullable=False),
    sa.Column("scope", sa.JSON, nullable=False),
    owner="monitor",
)

regraded_sessions = table(
    "regraded_sessions",
    sa.Column("regrade", sa.String(200), primary_key=True),
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    student_key(),
    sa.Column("work_id", sa.String(32), nullable=False),
    sa.Column("status_before", sa.String(16)),
    sa.Column("score_before", sa.Float),
    sa.Column("version_before", sa.Text),
    sa.Column("sent", sa.Boolean, nullable=False, index=True),
    owner="monitor",
)
