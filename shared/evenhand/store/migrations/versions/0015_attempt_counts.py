"""How many of each session's attempts could not be checked."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "attempt_counts",
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("assessed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("unchecked", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("session_id"),
    )
    for column in ("student_key", "assessed_at"):
        op.create_index(op.f(f"ix_attempt_counts_{column}"), "attempt_counts", [column])
