"""What the monitor joins. No other service reads demographics or test scores."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, table

student_groups = table(
    "student_groups",
    student_key(primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("groups", sa.JSON, nullable=False),
    owner="monitor",
)

reference_scores = table(
    "reference_scores",
    student_key(primary_key=True),
    sa.Column("taken_at", Moment, primary_key=True),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("score", sa.Float, nullable=False),
    owner="monitor",
)

observed_scores = table(
    "observed_scores",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("session_id", sa.String(200), primary_key=True),
    student_key(),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("ended_at", Moment, nullable=False),
    sa.Column("status", sa.String(16), nullable=False),
    sa.Column("score", sa.Float),
    sa.Column("model", sa.Text),
    sa.Column("version", sa.Text),
    owner="monitor",
)
