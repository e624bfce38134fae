"""How students are named, which have been erased, and the erasures under way."""

import sqlalchemy as sa

from evenhand.store.schema import EVERYONE, Moment, student_key, table

secrets = table(
    "secrets",
    sa.Column("name", sa.String(64), primary_key=True),
    sa.Column("value", sa.String(128), nullable=False),
    owner="ingest",
    readers=("monitor", "reports"),
)
tombstones = table(
    "tombstones",
    student_key(primary_key=True),
    sa.Column("erased_at", Moment, nullable=False),
    owner="ingest",
    readers=EVERYONE,
)
open_erasures = table(
    "open_erasures",
    # Not `student_key`: the erasure itself deletes every row that has that column.
    sa.Column("erased_key", sa.String(64), primary_key=True),
    sa.Column("asked_at", Moment, nullable=False),
    sa.Column("sequence", sa.BigInteger),
    sa.Column("finished_at", Moment),
    sa.Column("inbox_sequence", sa.BigInteger),  # the inbox's last message when it was announced
    owner="ingest",
)
tombstone_files = table(
    "tombstone_files", sa.Column("path", sa.Text, primary_key=True), owner="ingest"
)
