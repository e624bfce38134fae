"""Whether scores are being held back. The table has one row while they are, and else none."""

import sqlalchemy as sa

from evenhand.store.schema import EVERYONE, Moment, table

pauses = table(
    "pauses",
    sa.Column("what", sa.String(16), primary_key=True),
    sa.Column("since", Moment, nullable=False),
    sa.Column("reason", sa.Text),
    owner="ingest",
    readers=EVERYONE,
)
