"""What each session says of ability, each forecast beside its result, and the forecast's fits."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("standing_results", sa.Column("evidence", sa.JSON(none_as_null=True)))
    op.add_column(
        "standing_results",
        sa.Column("checked", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    op.execute("UPDATE standing_results SET checked = true WHERE grader <> 'evenhand'")
    op.add_column("replies", sa.Column("felt_about", sa.String(length=16)))
    op.create_table(
        "forecast_fits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("course", sa.Text(), nullable=False),
        sa.Column("target", sa.String(length=16), nullable=False),
        sa.Column("made_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("constants", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "forecast_checks",
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("target", sa.String(length=16), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.Column("course", sa.Text(), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("checked_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("outlook", sa.JSON(), nullable=False),
        sa.Column("result", sa.Float(), nullable=False),
        sa.Column("fit", sa.Integer()),
        sa.Column("low", sa.Integer()),
        sa.Column("middle", sa.Integer()),
        sa.Column("high", sa.Integer()),
        sa.Column("course_mean", sa.Float()),
        sa.PrimaryKeyConstraint("session_id", "target"),
    )
    for table, *columns in (
        ("standing_results", "checked"),
        ("forecast_fits", "course", "target", "made_at"),
        ("forecast_checks", "student_key"),
        ("forecast_checks", "target", "checked_at"),
        ("forecast_checks", "target", "ended_at"),
        ("forecast_checks", "target", "course", "ended_at"),
    ):
        op.create_index(op.f(f"ix_{table}_{'_'.join(columns)}"), table, columns)
