"""The items that answers were scored by, who opened each case, and the steps of a blind mark."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    scored_items = op.create_table(
        "scored_items",
        sa.Column("digest", sa.String(length=32), nullable=False),
        sa.Column("item", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    items = sa.table("items", sa.column("question_id"), sa.column("digest"), sa.column("item"))
    one_of_each = sa.select(sa.func.min(items.c.question_id)).group_by(items.c.digest)
    current = sa.select(items.c.digest, items.c.item)
    current = current.where(items.c.question_id.in_(one_of_each.correlate(None)))
    op.execute(scored_items.insert().from_select(["digest", "item"], current))
    op.create_table(
        "case_openings",
        sa.Column("session_id", sa.String(length=200), nullable=False),
        sa.Column("reviewer", sa.Text(), nullable=False),
        sa.Column("student_key", sa.String(length=64), nullable=False),
        sa.PrimaryKeyConstraint("session_id", "reviewer"),
    )
    op.create_index(op.f("ix_case_openings_student_key"), "case_openings", ["student_key"])
    op.add_column("blind_marks", sa.Column("steps", sa.JSON(), nullable=True))
    op.add_column("blind_marks", sa.Column("grade", sa.Integer(), nullable=True))
