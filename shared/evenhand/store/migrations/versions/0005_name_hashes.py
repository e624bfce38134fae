"""Keyed hashes of the names on a roster."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "name_hashes",
        sa.Column("student_key", sa.String(64), primary_key=True),
        sa.Column("digest", sa.String(64), primary_key=True),
    )
