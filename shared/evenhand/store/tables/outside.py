"""What outside graders said of live sessions, and how often each was called."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, table

# Nothing of a reply is kept but its score, so no row holds a student's words.
outside_results = table(
    "outside_results",
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("grader", sa.String(200), primary_key=True),
    student_key(),
    sa.Column("version", sa.Text),
    sa.Column("score", sa.Float),
    sa.Column("reason", sa.Text),
    sa.Column("assessed_at", Moment, nullable=False),
    owner="grader",
    readers=("ingest",),
)

outside_calls = table(
    "outside_calls",
    sa.Column("grader", sa.String(200), primary_key=True),
    sa.Column("day", sa.String(10), primary_key=True),
    sa.Column("calls", sa.Integer, nullable=False),
    owner="grader",
)
