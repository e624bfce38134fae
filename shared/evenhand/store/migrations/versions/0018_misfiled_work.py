"""Work that a correction has moved to another student."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.create_table(
        "misfiled_work",
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("work", sa.String(length=32), nullable=False),
        sa.Column("key", sa.String(length=64), nullable=False),
        sa.Column("listed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("purged", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("student_key", "work"),
    )
    for column in ("listed_at", "purged"):
        op.create_index(op.f(f"ix_misfiled_work_{column}"), "misfiled_work", [column])
