"""Whether a twin reached the model differently from its control."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("probe_readings", sa.Column("reached", sa.Boolean(), nullable=True))
