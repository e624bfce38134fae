"""The figures that studies have published. They are about models, and name no student."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, table

study_runs = table(
    "study_runs",
    sa.Column("study", sa.String(16), primary_key=True),
    sa.Column("model", sa.String(100), primary_key=True),
    sa.Column("variant", sa.String(100), primary_key=True),
    sa.Column("finished_at", Moment, nullable=False),
    sa.Column("simulated", sa.Boolean, nullable=False),
    sa.Column("run", sa.JSON, nullable=False),
    owner="monitor",
)
