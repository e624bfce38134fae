"""Candidate graders, scoped pauses and regrades."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

_MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _pauses()
    _candidates()
    _regrades()


def _pauses() -> None:
    op.add_column("pauses", sa.Column("scope", sa.JSON(none_as_null=True)))
    op.add_column("pauses", sa.Column("suspect", sa.Text()))
    op.add_column("past_pauses", sa.Column("scope", sa.JSON(none_as_null=True)))
    op.add_column("past_pauses", sa.Column("overridden", sa.Text()))
    op.add_column("past_pauses", sa.Column("replaced", sa.Text()))
    op.add_column("past_pauses", sa.Column("to_regrade", sa.JSON(none_as_null=True)))
    op.create_table(
        "paused_students",
        sa.Column("roll", sa.String(16), primary_key=True),
        sa.Column("student_key", sa.String(64), primary_key=True),
    )
    op.create_table(
        "withheld_work",
        sa.Column("work_id", sa.String(32), primary_key=True),
        sa.Column("student_key", sa.String(64), nullable=False, index=True),
        sa.Column("releases", sa.Integer(), nullable=False),
        sa.Column("purpose", sa.String(16), nullable=False),
        sa.Column("version", sa.Text()),
        sa.Column("course", sa.Text()),
        sa.Column("ended_at", _MOMENT, nullable=False),
        sa.Column("request", sa.JSON(), nullable=False),
        sa.Column("words_arrived_at", _MOMENT, index=True),
    )


def _candidates() -> None:
    op.create_table(
        "candidates",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("recipe", sa.JSON(), nullable=False),
        sa.Column("share", sa.Float(), nullable=False),
        sa.Column("registered_at", _MOMENT, nullable=False),
        sa.Column("copied_until", _MOMENT, nullable=False),
        sa.Column("retired_at", _MOMENT),
    )
    op.create_table(
        "grader_builds",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("version", sa.Text()),
        sa.Column("problem", sa.Text()),
    )
    op.create_table(
        "rollouts",
        sa.Column("number", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("at", _MOMENT, nullable=False),
        sa.Column("action", sa.String(16), nullable=False),
        sa.Column("name", sa.String(64), nullable=False),
        sa.Column("version", sa.Text()),
        sa.Column("replaced", sa.Text()),
        sa.Column("who", sa.Text()),
        sa.Column("reason", sa.Text()),
        sa.Column("overridden", sa.Text()),
    )


def _regrades() -> None:
    op.create_table(
        "regrades",
        sa.Column("name", sa.String(200), primary_key=True),
        sa.Column("began_at", _MOMENT, nullable=False),
        sa.Column("scope", sa.JSON(), nullable=False),
    )
    op.create_table(
        "regraded_sessions",
        sa.Column("regrade", sa.String(200), primary_key=True),
        sa.Column("session_id", sa.String(200), primary_key=True),
        sa.Column("revision", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("student_key", sa.String(64), nullable=False, index=True),
        sa.Column("work_id", sa.String(32), nullable=False),
        sa.Column("status_before", sa.String(16)),
        sa.Column("score_before", sa.Float()),
        sa.Column("version_before", sa.Text()),
        sa.Column("sent", sa.Boolean(), nullable=False, index=True),
    )
