"""An index of the few sessions that were set aside, which the monitor counts as unscored."""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    set_aside = sa.text("set_aside IS NOT NULL")
    op.create_index(
        op.f("ix_sessions_set_aside"),
        "sessions",
        ["set_aside"],
        postgresql_where=set_aside,
        sqlite_where=set_aside,
    )
