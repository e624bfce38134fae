"""Blind marks: each session's chance, the sessions that were drawn, and their marks."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "blind_draws",
        sa.Column("session_id", sa.String(200), primary_key=True),
        sa.Column("student_key", sa.String(64), nullable=False, index=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("drawn_at", moment, nullable=False, index=True),
        sa.Column("chance", sa.Float(), nullable=False),
        sa.Column("lot", sa.Float(), nullable=False),
        sa.Column("weight", sa.Float(), nullable=False),
    )
    op.create_table(
        "blind_cases",
        sa.Column("session_id", sa.String(200), primary_key=True),
        sa.Column("student_key", sa.String(64), nullable=False, index=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("case_id", sa.String(32), nullable=False, index=True),
        sa.Column("drawn_on", sa.Date(), nullable=False),
        sa.Column("marks_wanted", sa.Integer(), nullable=False),
        sa.Column("scored", sa.Boolean(), nullable=False, index=True),
        sa.Column("words_arrived_at", moment, index=True),
    )
    op.create_table(
        "blind_marks",
        sa.Column("session_id", sa.String(200), primary_key=True),
        sa.Column("revision", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("marker", sa.Text(), primary_key=True),
        sa.Column("student_key", sa.String(64), nullable=False, index=True),
        sa.Column("mark", sa.Float()),
        sa.Column("marked_at", moment, nullable=False, index=True),
    )
