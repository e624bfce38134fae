"""What the open metrics last showed."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "published_figures",
        sa.Column("source", sa.String(length=16), nullable=False),
        sa.Column("grader", sa.String(length=200), nullable=False),
        sa.Column("settings", sa.String(length=64), nullable=False),
        sa.Column("shown", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("source", "grader"),
    )
