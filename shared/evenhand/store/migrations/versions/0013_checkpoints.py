"""The monitor's checkpoints."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "checkpoint_parts",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("body", sa.LargeBinary(), nullable=False),
    )
    op.create_table(
        "checkpoint_changes",
        sa.Column("student_key", sa.String(64), primary_key=True),
        sa.Column("digest", sa.String(64), nullable=False),
        sa.Column("results", sa.Text(), nullable=False),
    )
    op.create_table(
        "checkpoint_stamps",
        sa.Column("name", sa.String(64), primary_key=True),
        sa.Column("stamp", sa.String(32), nullable=False),
        sa.Column("changes", sa.Integer()),
    )
