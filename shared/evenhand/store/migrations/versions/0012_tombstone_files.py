"""Where the copies of the tombstones are, what an erasure waits for, and smaller indexes."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table("tombstone_files", sa.Column("path", sa.Text, primary_key=True))
    op.add_column("open_erasures", sa.Column("inbox_sequence", sa.BigInteger))
    op.drop_index("ix_drafts_drafted_at")
    index, queued = "ix_standing_results_queue_assessed_at", sa.text("queue IS NOT NULL")
    op.drop_index(index)
    op.create_index(
        index,
        "standing_results",
        ["queue", "assessed_at"],
        postgresql_where=queued,
        sqlite_where=queued,
    )
