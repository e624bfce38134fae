"""The columns that a table of events may have, each with the other names that it goes by."""

import re

from evenhand.spreadsheets.table import Table

NAMES = {
    "session_id": ("session", "conversation_id", "chat_id"),
    "student_id": ("student", "learner_id", "student_number"),
    "role": ("speaker", "sender", "sender_type", "author", "from", "user"),
    "text": ("message", "contents", "content", "message_text", "utterance", "body"),
    "sent_at": ("timestamp", "time", "created_at", "date_time"),
    "turn": ("turn_number", "message_number", "sequence"),
    "transcript": ("conversation", "chat", "messages"),
    "started_at": ("start", "started", "start_time"),
    "ended_at": ("end", "ended", "end_time"),
    "discipline": (),
    "subject": ("course",),
    "concept": (),
    "names": ("student_name", "tutor_name"),
    "revision": (),
    "score": ("test_score", "reference", "scaled_score", "scale_score", "star_score"),
    "taken_at": ("test_date", "date_taken", "tested_at", "date"),
    "grader": (),
    "answer_id": (),
    "question_id": (),
    "answer": (),
}
DEMOGRAPHICS = (
    *("race", "ethnicity", "race_ethnicity", "gender", "sex", "language", "home_language"),
    *("first_language", "income", "low_income", "free_lunch", "frl", "english_learner", "ell"),
    *("disability", "iep", "grade_level"),
)
EVERY_NAME = (*NAMES, *(name for names in NAMES.values() for name in names), *DEMOGRAPHICS)


def find(table: Table, column: str) -> str | None:
    return table.find(column, *NAMES[column])


def require(table: Table, column: str) -> str:
    return table.require(column, *NAMES[column])


def ids(table: Table, found: str) -> list[str | None]:
    """A column of whole numbers that was saved as 101.0, 102.0 still names 101 and 102."""
    cells = table.text(found)
    if all(re.fullmatch(r"\d+\.0", cell) for cell in cells if cell):
        return [cell and cell.removesuffix(".0") for cell in cells]
    return cells


def texts(table: Table, column: str, *, na: bool = True) -> list[str | None]:
    """The column's cells; all None if the table lacks it."""
    found = find(table, column)
    return table.text(found, na=na) if found else [None] * len(table)


def times(table: Table, column: str) -> list[str | None]:
    """The column's cells in ISO 8601. One that is no date stays as it is, for ingest to refuse."""
    if (found := find(table, column)) is None:
        return [None] * len(table)
    read = zip(table.times(found, strict=False), table.text(found, na=True), strict=True)
    return [moment.isoformat() if moment else cell for moment, cell in read]
