"""Erasures under way. A row outlives a crash, and goes after the streams' last sweep."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, table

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
