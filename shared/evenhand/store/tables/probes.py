"""Probes and repeats: what they may spend, what is being graded, and what came back.

No table here holds a student's words.
"""

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, table

probe_ledgers = table(
    "probe_ledgers",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("ledger", sa.JSON, nullable=False),
    owner="monitor",
)

# The live gradings that have already added to the budget, so that a redelivery adds nothing.
probe_credits = table(
    "probe_credits",
    sa.Column("work_id", sa.String(32), primary_key=True),
    student_key(),
    sa.Column("assessed_at", Moment, nullable=False, index=True),
    owner="monitor",
)

probe_trials = table(
    "probe_trials",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("trial", sa.String(120), primary_key=True),
    sa.Column("probe", sa.String(100), nullable=False),
    student_key(),
    sa.Column("source", sa.String(200), nullable=False),
    sa.Column("gradings", sa.Integer, nullable=False),
    sa.Column("reserved", sa.Float),
    sa.Column("sent", sa.Boolean, nullable=False),
    sa.Column("started_at", Moment, nullable=False),
    sa.Column("results", sa.JSON, nullable=False),
    sa.Column("granted", sa.Boolean),  # `reserved` is of an operator's sum, and in its unit
    owner="monitor",
)

probe_readings = table(
    "probe_readings",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("probe", sa.String(100), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("version", sa.Text, nullable=False),
    student_key(),
    sa.Column("scores", sa.JSON, nullable=False),
    sa.Column("levels", sa.JSON, nullable=False),
    sa.Column("taken_at", Moment, nullable=False),
    sa.Column("reached", sa.Boolean),
    owner="monitor",
)

probe_series = table(
    "probe_series",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("probe", sa.String(100), primary_key=True),
    sa.Column("since", Moment, nullable=False),
    sa.Column("readings", sa.Integer, nullable=False),
    sa.Column("last_run_at", Moment),
    sa.Column("standing", sa.JSON, nullable=False),
    sa.Column("finding", sa.JSON(none_as_null=True)),
    owner="monitor",
)
