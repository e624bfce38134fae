"""Outside graders, and several twins of one student."""

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    pass
