"""Whiteboard images. Neither the grader nor the critic may read them."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, table
from evenhand.store.words import student_words

boards = table(
    "boards",
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    student_key(),
    sa.Column("accepted_at", Moment, nullable=False, index=True),
    sa.Column("role", sa.String(16), nullable=False),
    sa.Column("after", sa.Integer, nullable=False),
    sa.Column("status", sa.String(16), nullable=False),  # waiting, read or unreadable
    sa.Column("model", sa.Text),
    sa.Column("turn", sa.Integer),
    sa.Column("text", sa.Text),
    sa.Column("image", sa.LargeBinary),
    student_words(clear=("image", "text")),
    owner="ingest",
    readers=("reports",),
)
