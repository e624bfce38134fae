"""Messages that have been sent, and the word of those who have had them."""

import sqlalchemy as sa

from evenhand.store.schema import EVERYONE, Moment, student_key, student_words, table

SENDERS = ("ingest", "monitor", "reports")

# A copy of each message that must not be lost, until all who need it have confirmed it.
unconfirmed = {
    service: table(
        f"{service}_unconfirmed",
        sa.Column("ticket", sa.String(64), primary_key=True),
        student_key(),
        sa.Column("work_id", sa.String(32)),  # by which a misfiled session's copies are removed
        sa.Column("route", sa.String(32), nullable=False),
        sa.Column("sent_at", Moment, nullable=False),
        student_words(),
        sa.Column("subject", sa.Text, nullable=False),
        sa.Column("headers", sa.JSON, nullable=False),
        sa.Column("body", sa.LargeBinary, nullable=False),
        sa.Index(None, "route", "sent_at"),
        owner=service,
    )
    for service in SENDERS
}
confirmations = {
    service: table(
        f"{service}_confirmations",
        sa.Column("ticket", sa.String(64), primary_key=True),
        sa.Column("confirmed_at", Moment, nullable=False, index=True),
        owner=service,
        readers=SENDERS,
    )
    for service in EVERYONE
}
