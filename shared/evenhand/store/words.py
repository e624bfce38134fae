"""Marking the columns that hold a student's own words, so that they expire with the transcript."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

from evenhand.store.schema import Moment

ARRIVAL = "words_arrived_at"
# What a student wrote, and the free text of a model that may repeat it.
_WORDED = frozenset(
    ("answer", "claim", "detail", "evidence", "explanation", "quote", "rationale", "text")
)


@dataclass(frozen=True)
class Words:
    clear: tuple[str, ...]
    blank: tuple[str, ...]


def student_words(*, clear: tuple[str, ...] = (), blank: tuple[str, ...] = ()) -> sa.Column[Any]:
    """The column that says when a row's words arrived; it is null once they have expired.

    At expiry the columns in `clear` become null, and the JSON columns in `blank` lose their
    words and keep their figures. With neither, the row is deleted. A row that is written after
    the words arrived should set the column, to `work.accepted_at`.
    """
    return sa.Column(
        ARRIVAL,
        Moment,
        index=True,
        default=lambda: datetime.now(UTC),
        info={"words": Words(clear, blank)},
    )


def blanked(value: Any) -> Any:
    """The same JSON, with each quote and each piece of free text emptied."""
    if isinstance(value, list):
        return [blanked(item) for item in value]
    if isinstance(value, dict):
        # A problem's `kind` is a model's own words; a finding's is one of a fixed list.
        worded = _WORDED | {"kind"} if "evidence" in value else _WORDED
        return {
            name: "" if name in worded and isinstance(item, str) else blanked(item)
            for name, item in value.items()
        }
    return value
