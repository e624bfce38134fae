"""Why an answer was set aside, and indexes by which the monitor finds all work that was."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("answers", sa.Column("set_aside", sa.Text(), nullable=True))
    set_aside = sa.text("set_aside IS NOT NULL")
    for table in ("sessions", "answers"):
        op.create_index(
            op.f(f"ix_{table}_set_aside"),
            table,
            ["set_aside"],
            postgresql_where=set_aside,
            sqlite_where=set_aside,
        )
