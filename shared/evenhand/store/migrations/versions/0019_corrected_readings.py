"""A reviewer's readings of whiteboards, and the decision that each board's text came from."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("decisions", sa.Column("readings", sa.JSON(none_as_null=True), nullable=True))
    given = sa.text("readings IS NOT NULL")
    op.create_index(
        op.f("ix_decisions_review"),
        "decisions",
        ["review"],
        postgresql_where=given,
        sqlite_where=given,
    )
    op.add_column("boards", sa.Column("review", sa.Integer(), nullable=True))
