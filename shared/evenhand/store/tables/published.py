"""What /metrics and the monitor's page last showed, so that a restart does not move it."""

import sqlalchemy as sa

from evenhand.store.schema import table

published_figures = table(
    "published_figures",
    sa.Column("source", sa.String(16), primary_key=True),
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("settings", sa.String(64), nullable=False),
    sa.Column("shown", sa.Text, nullable=False),
    owner="monitor",
)
