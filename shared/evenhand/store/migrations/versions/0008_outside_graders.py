"""Outside graders, and probes that an operator has paid for."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("probe_trials", sa.Column("granted", sa.Boolean(), nullable=True))
    op.create_table(
        "outside_results",
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("revision", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("version", sa.Text(), nullable=True),
        sa.Column("score", sa.Float(), nullable=True),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("assessed_at", sa.DateTime(timezone=True), nullable=False),
        sa.PrimaryKeyConstraint("session_id", "revision", "grader"),
    )
    op.create_index("ix_outside_results_student_key", "outside_results", ["student_key"])
    op.create_table(
        "outside_calls",
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("day", sa.String(length=10), nullable=False),
        sa.Column("calls", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("grader", "day"),
    )
