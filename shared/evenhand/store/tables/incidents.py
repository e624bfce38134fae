"""Incidents as every service may know them. Whom one harmed is in the monitor's own tables."""

import sqlalchemy as sa

from evenhand.store.schema import EVERYONE, Moment, table

incidents = table(
    "incidents",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("grader", sa.String(200), nullable=False),
    sa.Column("version", sa.Text, nullable=False),
    sa.Column("found_at", Moment, nullable=False),
    sa.Column("since", sa.Date),
    sa.Column("first_day", sa.Date),
    sa.Column("subjects", sa.JSON, nullable=False),
    sa.Column("ended_at", Moment),
    sa.Column("ending", sa.String(32)),
    owner="monitor",
    readers=EVERYONE,
)

# One for each service that acts, so that an action and its record are one transaction.
incident_logs = {
    service: table(
        f"{service}_incident_log",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("incident", sa.Integer, nullable=False, index=True),
        sa.Column("at", Moment, nullable=False),
        sa.Column("kind", sa.String(32), nullable=False),
        sa.Column("who", sa.Text),
        sa.Column("text", sa.Text),
        owner=service,
        readers=("monitor",),
    )
    for service in ("ingest", "monitor")
}
