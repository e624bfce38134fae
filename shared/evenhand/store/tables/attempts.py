"""What has gone wrong with each message that is being retried. Each service has its own table."""

import sqlalchemy as sa

from evenhand.store.schema import EVERYONE, table

attempts = {
    service: table(
        f"{service}_attempts",
        sa.Column("message", sa.String(128), primary_key=True),
        sa.Column("unfinished", sa.Integer, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("first_failed", sa.Double, nullable=False),
        sa.Column("last_failed", sa.Double, nullable=False),
        sa.Column("written", sa.Double, nullable=False, index=True),
        owner=service,
    )
    for service in EVERYONE
}
