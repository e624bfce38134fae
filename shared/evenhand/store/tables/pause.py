"""Which scores are being held back. `pauses` has a row for each pause in force."""

import sqlalchemy as sa

from evenhand.store.schema import EVERYONE, Moment, student_key, table

pauses = table(
    "pauses",
    sa.Column("what", sa.String(16), primary_key=True),
    sa.Column("since", Moment, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("scope", sa.JSON(none_as_null=True)),
    sa.Column("suspect", sa.Text),  # the version that it named, else the one then in force
    owner="ingest",
    readers=EVERYONE,
)

past_pauses = table(
    "past_pauses",
    sa.Column("since", Moment, primary_key=True),
    sa.Column("until", Moment, nullable=False),
    sa.Column("reason", sa.Text),
    sa.Column("scope", sa.JSON(none_as_null=True)),
    sa.Column("overridden", sa.Text),
    # The suspect, if it had been replaced by the end, and the scopes of it to be regraded.
    sa.Column("replaced", sa.Text),
    sa.Column("to_regrade", sa.JSON(none_as_null=True)),
    owner="ingest",
    readers=EVERYONE,
)

paused_students = table(
    "paused_students",
    sa.Column("roll", sa.String(16), primary_key=True),
    student_key(primary_key=True),
    owner="ingest",
    readers=("critic", "reports"),
)
