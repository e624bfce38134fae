"""Where the copies of the tombstones are, and how much of the inbox an erasure waits for."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table("tombstone_files", sa.Column("path", sa.Text, primary_key=True))
    op.add_column("open_erasures", sa.Column("inbox_sequence", sa.BigInteger))
