"""Incidents, the findings behind them, and what was done about them."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "incidents",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("grader", sa.String(200), nullable=False),
        sa.Column("version", sa.Text(), nullable=False),
        sa.Column("found_at", moment, nullable=False),
        sa.Column("since", sa.Date()),
        sa.Column("first_day", sa.Date()),
        sa.Column("subjects", sa.JSON(), nullable=False),
        sa.Column("ended_at", moment),
        sa.Column("ending", sa.String(32)),
    )
    op.create_table(
        "incident_findings",
        sa.Column(
            "incident",
            sa.Integer(),
            sa.ForeignKey("incidents.id"),
            primary_key=True,
            autoincrement=False,
        ),
        sa.Column("dimension", sa.Text(), nullable=False),
        sa.Column("group_name", sa.Text(), nullable=False),
        sa.Column("evidence", sa.JSON(), nullable=False),
        sa.Column("explanation", sa.JSON(none_as_null=True)),
        sa.Column("repair", sa.JSON(none_as_null=True)),
    )
    for service in ("ingest", "monitor"):
        name = f"{service}_incident_log"
        op.create_table(
            name,
            sa.Column("id", sa.Integer(), primary_key=True),
            sa.Column("incident", sa.Integer(), nullable=False),
            sa.Column("at", moment, nullable=False),
            sa.Column("kind", sa.String(32), nullable=False),
            sa.Column("who", sa.Text()),
            sa.Column("text", sa.Text()),
        )
        op.create_index(f"ix_{name}_incident", name, ["incident"])
