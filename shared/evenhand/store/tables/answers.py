"""Items, short answers and their results. Text from students is already de-identified."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, student_words, table

_SET_ASIDE = sa.text("set_aside IS NOT NULL")

items = table(
    "items",
    sa.Column("question_id", sa.String(200), primary_key=True),
    sa.Column("digest", sa.String(32), nullable=False),
    sa.Column("item", sa.JSON, nullable=False),
    sa.Column("registered_at", Moment, nullable=False),
    owner="ingest",
    readers=("grader", "monitor", "reports"),
)

# Each item as it was when it scored an answer, since `items` holds only the latest.
scored_items = table(
    "scored_items",
    sa.Column("digest", sa.String(32), primary_key=True),
    sa.Column("item", sa.JSON, nullable=False),
    owner="critic",
    readers=("reports",),
)

answers = table(
    "answers",
    sa.Column("answer_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    student_key(),
    sa.Column("student_id", sa.String(200), nullable=False),
    sa.Column("work_id", sa.String(32), nullable=False, index=True),
    sa.Column("question_id", sa.String(200), nullable=False),
    sa.Column("answer", sa.Text),
    sa.Column("submitted_at", Moment, nullable=False),
    sa.Column("accepted_at", Moment, nullable=False, index=True),
    sa.Column("set_aside", sa.Text),  # why its message is a dead letter, while it is one
    student_words(clear=("answer",)),
    sa.Index(None, "set_aside", postgresql_where=_SET_ASIDE, sqlite_where=_SET_ASIDE),
    owner="ingest",
    readers=("monitor", "reports"),
)

# Answers that came before their item. They wait here, where they hold up no other.
early_answers = table(
    "early_answers",
    sa.Column("work_id", sa.String(32), primary_key=True),
    student_key(),
    sa.Column("question_id", sa.String(200), nullable=False, index=True),
    sa.Column("request", sa.JSON, nullable=False),
    student_words(),
    owner="grader",
    readers=("ingest", "monitor"),
)

answer_plans = table(
    "answer_plans",
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
    owner="grader",
)


def _opinions(owner: str) -> sa.Table:
    """The model's probability of Yes by a hash of the prompt, so that like answers score alike."""
    return table(
        f"{owner}_opinions",
        sa.Column("key", sa.String(64), primary_key=True),
        student_key(),
        sa.Column("value", sa.Text, nullable=False),
        student_words(),
        owner=owner,
    )


grader_opinions = _opinions("grader")
critic_opinions = _opinions("critic")

answer_results = table(
    "answer_results",
    sa.Column("work_id", sa.String(32), primary_key=True),
    student_key(),
    sa.Column("purpose", sa.String(16), nullable=False),
    sa.Column("status", sa.String(16), nullable=False),
    sa.Column("assessed_at", Moment, nullable=False, index=True),
    sa.Column("result", sa.JSON, nullable=False),
    sa.Column("event", sa.JSON, nullable=False),
    student_words(blank=("result", "event")),
    owner="critic",
    readers=("ingest", "monitor", "reports"),
)
