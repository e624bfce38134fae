"""How students are named, and which of them have been erased."""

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
