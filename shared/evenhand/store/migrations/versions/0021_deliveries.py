"""What is needed to send again whatever the broker loses."""

import sqlalchemy as sa
from alembic import op

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    for service in ("ingest", "monitor", "reports"):
        op.create_table(
            table := f"{service}_unconfirmed",
            sa.Column("ticket", sa.String(64), primary_key=True),
            sa.Column("student_key", sa.String(64), nullable=False, index=True),
            sa.Column("work_id", sa.String(32)),
            sa.Column("route", sa.String(32), nullable=False),
            sa.Column("sent_at", sa.DateTime(timezone=True), nullable=False),
            sa.Column("words_arrived_at", sa.DateTime(timezone=True), index=True),
            sa.Column("subject", sa.Text(), nullable=False),
            sa.Column("headers", sa.JSON(), nullable=False),
            sa.Column("body", sa.LargeBinary(), nullable=False),
        )
        op.create_index(op.f(f"ix_{table}_route_sent_at"), table, ["route", "sent_at"])
    for service in ("ingest", "grader", "critic", "monitor", "reports"):
        op.create_table(
            f"{service}_confirmations",
            sa.Column("ticket", sa.String(64), primary_key=True),
            sa.Column("confirmed_at", sa.DateTime(timezone=True), nullable=False, index=True),
        )
    op.add_column("standing_results", sa.Column("notice", sa.BigInteger()))
    op.create_index(op.f("ix_standing_results_notice"), "standing_results", ["notice"])
