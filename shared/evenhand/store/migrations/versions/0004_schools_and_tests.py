"""Schools, grades, tutors and subjects, and several tests on one day."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("sessions", sa.Column("tutor_key", sa.String(64), nullable=True))
    op.add_column("observed_scores", sa.Column("tutor_key", sa.String(64), nullable=True))
    op.add_column("observed_scores", sa.Column("subject", sa.String(200), nullable=True))
    op.add_column("student_groups", sa.Column("school_id", sa.String(200), nullable=True))
    op.add_column("student_groups", sa.Column("grade_level", sa.String(200), nullable=True))
    # SQLite cannot change a primary key, so the table is made anew.
    op.execute("CREATE TABLE earlier_tests AS SELECT * FROM reference_scores")
    op.drop_table("reference_scores")
    op.create_table(
        "reference_scores",
        sa.Column("student_key", sa.String(64), primary_key=True),
        sa.Column("taken_at", sa.DateTime(timezone=True), primary_key=True),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("score", sa.Float(), nullable=False),
        sa.Column("test", sa.String(200), primary_key=True, server_default=""),
        sa.Column("subject", sa.String(200), primary_key=True, server_default=""),
    )
    op.execute(
        "INSERT INTO reference_scores (student_key, taken_at, revision, score) "
        "SELECT student_key, taken_at, revision, score FROM earlier_tests"
    )
    op.drop_table("earlier_tests")
