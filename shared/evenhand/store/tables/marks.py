"""Blind marking. A chance depends on the student's groups, so only the monitor may read one."""

import sqlalchemy as sa

from evenhand.store.schema import Moment, student_key, student_words, table

# Every session that could have been drawn. It was, if its lot is below its chance.
blind_draws = table(
    "blind_draws",
    sa.Column("session_id", sa.String(200), primary_key=True),
    student_key(),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("drawn_at", Moment, nullable=False, index=True),
    sa.Column("chance", sa.Float, nullable=False),
    sa.Column("lot", sa.Float, nullable=False),
    sa.Column("weight", sa.Float, nullable=False),
    owner="monitor",
)

# Those that were drawn, for as long as there is a transcript to mark.
blind_cases = table(
    "blind_cases",
    sa.Column("session_id", sa.String(200), primary_key=True),
    student_key(),
    sa.Column("revision", sa.Integer, nullable=False),
    sa.Column("case_id", sa.String(32), nullable=False, index=True),
    sa.Column("drawn_on", sa.Date, nullable=False),
    sa.Column("marks_wanted", sa.Integer, nullable=False),
    sa.Column("scored", sa.Boolean, nullable=False, index=True),  # else a mark would be wasted
    student_words(),
    owner="monitor",
    readers=("reports",),
)

blind_marks = table(
    "blind_marks",
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("revision", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("marker", sa.Text, primary_key=True),
    student_key(),
    sa.Column("mark", sa.Float),  # null where the marker found too little to judge
    sa.Column("steps", sa.JSON(none_as_null=True)),  # by turn, where the mark was derived from them
    sa.Column("grade", sa.Integer),
    sa.Column("marked_at", Moment, nullable=False, index=True),
    owner="reports",
)

# Who has been shown a session with its score, and so can no longer mark it blind.
case_openings = table(
    "case_openings",
    sa.Column("session_id", sa.String(200), primary_key=True),
    sa.Column("reviewer", sa.Text, primary_key=True),
    student_key(),
    owner="reports",
)
