"""Whether scores are being held back. `pauses` has one row while they are, and else none."""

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

past_pauses = table(
    "past_pauses",
    sa.Column("since", Moment, primary_key=True),
    sa.Column("until", Moment, nullable=False),
    sa.Column("reason", sa.Text),
    owner="ingest",
    readers=("monitor",),
)
