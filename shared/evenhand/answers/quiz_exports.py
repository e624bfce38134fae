"""A quiz's export with a row for each student and a column for each question."""

import re
from collections import Counter
from collections.abc import Mapping

from evenhand.answers.items import Item
from evenhand.errors import InputError
from evenhand.spreadsheets.headers import spelling
from evenhand.spreadsheets.table import Table

MOST_ANSWERS = 1_000_000
RESPONDENT = (
    "student_id",
    "id_number",
    "id",
    "username",
    "email_address",
    "email",
    "response_id",
    "respondent_id",
)
_NAMES = (
    "name",
    "student_name",
    "full_name",
    "first_name",
    "last_name",
    "surname",
    "student",
    "recipient_first_name",
    "recipient_last_name",
)
_RESPONSE = re.compile(r"(?:response|respuesta|answer)(\d+)")
_NUMBERING = re.compile(r"^\s*(?:Q(?:uestion)?\s*)?\d+\s*[.):]\s+", re.IGNORECASE)


def question_columns(
    table: Table, items: Mapping[str, Item], named: Mapping[str, str]
) -> dict[str, str]:
    """Each question's column: as named, or by its wording (Google Forms), number (Moodle) or id."""
    found = {question_id: table.require(header) for question_id, header in named.items()}
    # Words that two items share, such as "Explain your answer", say which is meant for neither.
    times = Counter(spelling(item.question) for item in items.values())
    worded = {spelling(i.question): q for q, i in items.items() if times[spelling(i.question)] == 1}
    subtitles = dict(zip(table.columns, table.subtitles, strict=False))
    by_id: dict[str, str] = {}
    ids = {spelling(question_id): question_id for question_id in items}
    is_moodle = any(_RESPONSE.fullmatch(spelling(column)) for column in table.columns)
    for column in (column for column in table.columns if column not in found.values()):
        plain = spelling(column)
        if numbered := _RESPONSE.fullmatch(plain):
            question_id: str | None = _numbered(table, numbered[1], ids, worded)
        else:
            titles = filter(None, (column, subtitles.get(column)))
            forms = (form for title in titles for form in (title, _NUMBERING.sub("", title)))
            question_id = next(filter(None, (worded.get(spelling(form)) for form in forms)), None)
            if not question_id and not is_moodle and plain in ids:
                by_id.setdefault(ids[plain], column)
        if question_id:
            found.setdefault(question_id, column)
    found = by_id | found
    if len(found) * len(table) > MOST_ANSWERS:
        raise InputError(f"{table.name} holds over {MOST_ANSWERS:,} answers. Split it.")
    return {question_id: found[question_id] for question_id in items if question_id in found}


def answers_in(table: Table, column: str) -> list[str]:
    """Moodle writes a dash for no answer."""
    blank = "-" if _RESPONSE.fullmatch(spelling(column)) else None
    return ["" if cell in (None, blank) else cell or "" for cell in table.text(column)]


def names_in(table: Table) -> list[tuple[str, ...]]:
    columns = [table.text(column) for column in filter(None, map(table.find, _NAMES))]
    return [tuple(name for cells in columns if (name := cells[row])) for row in range(len(table))]


def _numbered(
    table: Table, number: str, ids: Mapping[str, str], worded: Mapping[str, str]
) -> str | None:
    """Never by an item's place in its file, which could score an answer to another question."""
    if shown := table.find(f"question {number}"):
        asked = {worded.get(spelling(cell)) for cell in table.text(shown) if cell}
        if len(asked) > 1:
            raise InputError(
                f"{table.name}: {shown!r} differs between students, as in a shuffled quiz. "
                "Give a row for each answer, with its question_id."
            )
        if known := next(iter(asked), None):
            return known
    forms = (number, f"q{number}", f"question{number}", f"response{number}")
    return next((ids[form] for form in forms if form in ids), None)
