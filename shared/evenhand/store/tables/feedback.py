"""What students say about their forecasts. A result here is never used as a test score."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, table

forecast_feedback = table(
    "forecast_feedback",
    student_key(primary_key=True),
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("kind", sa.String(16), primary_key=True),
    sa.Column("given_at", Moment, nullable=False, index=True),
    sa.Column("felt", sa.String(16)),
    sa.Column("error", sa.Float),
    sa.Column("covered", sa.Boolean),
    owner="monitor",
)
