"""What a decision was made from, withdrawals still to send, sign-outs and past pauses."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.add_column("decisions", sa.Column("model_result", sa.JSON(none_as_null=True)))
    op.add_column("decisions", sa.Column("appealed_at", moment))
    op.add_column("decisions", sa.Column("appealed_score", sa.Float()))
    op.add_column("decisions", sa.Column("appeal_note", sa.Text()))
    op.add_column("decisions", sa.Column("carried", sa.Boolean()))
    op.add_column("consents", sa.Column("withdraw_at", moment))
    op.create_index("ix_consents_withdraw_at", "consents", ["withdraw_at"])
    op.create_table(
        "sign_outs",
        sa.Column("sign_in", sa.String(64), primary_key=True),
        sa.Column("ended_at", moment, nullable=False),
    )
    op.create_table(
        "past_pauses",
        sa.Column("since", moment, primary_key=True),
        sa.Column("until", moment, nullable=False),
        sa.Column("reason", sa.Text()),
    )
