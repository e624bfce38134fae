"""What has arrived. Text in these tables is already de-identified."""

import sqlalchemy as sa

from evenhand.store.packed import Packed
from evenhand.store.schema import EVERYONE, Moment, student_key, student_words, table

_SET_ASIDE = sa.text("set_aside IS NOT NULL")

receipts = table(
    "receipts",
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("type", sa.String(32), nullable=False),
    student_key(),
    sa.Column("digest", sa.String(64), nullable=False),
    sa.Column("accepted_at", Moment, nullable=False, index=True),
    sa.Column("published", sa.Boolean, nullable=False),
    # Where to look for the outcome: see `Origin`.
    sa.Column("name", sa.String(200)),
    sa.Column("grader", sa.String(200)),
    sa.Column("taken_at", Moment),
    # "lost" if it must be sent again; "discarded" if an operator gave it up, or it was misfiled.
    sa.Column("fate", sa.String(16)),
    owner="ingest",
    readers=("monitor",),
)
# The message for each receipt that is not yet known to be in JetStream.
outbox = table(
    "outbox",
    sa.Column("key", sa.String(64), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    student_key(),
    sa.Column("subject", sa.Text, nullable=False),
    sa.Column("headers", sa.JSON, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sa.Column("due_at", Moment, nullable=False, index=True),
    student_words(),
    owner="ingest",
)
sessions = table(
    "sessions",
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    student_key(),
    sa.Column("student_id", sa.String(200), nullable=False),
    sa.Column("work_id", sa.String(32), nullable=False),
    sa.Column("ended_at", Moment, nullable=False),
    sa.Column("accepted_at", Moment, nullable=False, index=True),
    sa.Column("course", sa.Text),
    sa.Column("concept", sa.Text),
    sa.Column("turns", Packed()),
    sa.Column("tutor_key", sa.String(64)),
    sa.Column("ineligible", sa.Text),
    sa.Column("images", sa.JSON(none_as_null=True)),  # how many were read, unreadable, left out
    sa.Column("set_aside", sa.Text),  # why its message is a dead letter, while it is one
    student_words(clear=("turns",)),
    sa.Index(None, "set_aside", postgresql_where=_SET_ASIDE, sqlite_where=_SET_ASIDE),
    owner="ingest",
    readers=("monitor", "reports"),
)
# Work that was sent for this student, and that a correction has since said is another's.
misfiled_work = table(
    "misfiled_work",
    student_key(primary_key=True),
    sa.Column("work", sa.String(32), primary_key=True),  # its id
    sa.Column("key", sa.String(64), nullable=False),  # its receipt's
    sa.Column("listed_at", Moment, nullable=False, index=True),
    sa.Column("purged", sa.Boolean, nullable=False, index=True),  # from the streams
    owner="ingest",
    readers=EVERYONE,
)
# The words of each student's name, from a roster, by which they are removed from the work.
name_hashes = table(
    "name_hashes",
    student_key(primary_key=True),
    sa.Column("digest", sa.String(64), primary_key=True),
    owner="ingest",
)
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
    sa.Column("review", sa.Integer),  # the decision that gave its text, once that is sent on
    student_words(clear=("image", "text")),
    owner="ingest",
    readers=("reports",),
)
