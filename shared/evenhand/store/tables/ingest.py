"""What has arrived. Text in these tables is already de-identified."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, table

receipts = table(
    "receipts",
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("type", sa.String(32), nullable=False),
    student_key(),
    sa.Column("digest", sa.String(64), nullable=False),
    sa.Column("accepted_at", Moment, nullable=False),
    sa.Column("published", sa.Boolean, nullable=False),
    owner="ingest",
    readers=("monitor",),
)

sessions = table(
    "sessions",
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    student_key(),
    sa.Column("student_id", sa.String(200), nullable=False),
    sa.Column("work_id", sa.String(32), nullable=False),
    sa.Column("ended_at", Moment, nullable=False),
    sa.Column("accepted_at", Moment, nullable=False, index=True),
    sa.Column("course", sa.Text),
    sa.Column("concept", sa.Text),
    sa.Column("turns", sa.JSON(none_as_null=True)),
    sa.Column("ineligible", sa.Text),
    owner="ingest",
    readers=("monitor", "reports"),
)
