"""What the monitor does not keep of a session, read from the other services' tables when needed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import polars as pl
import sqlalchemy as sa
from py3langid.langid import MODEL_FILE, LanguageIdentifier  # type: ignore[import-untyped]

from evenhand.fairness.sessions import Labels
from evenhand.store.tables.monitor import observed_scores
from evenhand_monitor.records.other_services import results, sessions

MOST_READ = 5000
"""Transcripts and assessments are read for this many of the latest sessions."""
_AT_ONCE = 500
_MOST_CHARACTERS, _LEAST_CONFIDENCE = 600, 0.5
_seen = observed_scores.c


def lengths(connection: sa.Connection, grader: str, ids: pl.Series) -> Labels:
    """Sorts the sessions into the shortest, middle and longest third, by number of turns."""
    counts: dict[str, int] = {}
    for part in _parts(ids):
        counts |= sessions.turn_counts(connection, grader, part)
    turns = np.array([counts.get(session, np.nan) for session in ids], dtype=float)
    if not (known := np.isfinite(turns)).any():
        return Labels(np.full(len(ids), -1), [])
    tops = np.unique(np.quantile(turns[known], [1 / 3, 2 / 3, 1], method="lower"))
    bottoms = [turns[known].min(), *(tops[:-1] + 1)]
    names = [f"{low:.0f} to {high:.0f} turns" for low, high in zip(bottoms, tops, strict=True)]
    return Labels(np.where(known, np.searchsorted(tops, turns), -1), names)


def languages(connection: sa.Connection, grader: str, ids: pl.Series) -> Labels:
    """The ISO code of the language that the student writes in, where it is clear."""
    found = {}
    for part in _parts(ids.tail(MOST_READ)):
        for session, turns in sessions.transcripts(connection, grader, part).items():
            text = " ".join(turn["text"] for turn in turns if turn["role"] == "student")
            words = " ".join(word for word in text.split() if word.strip(".,;:¿?¡!").isalpha())
            language, chance = _identifier().classify(words[:_MOST_CHARACTERS])
            found[session] = language if chance >= _LEAST_CONFIDENCE else None
    return Labels.of([found.get(session) for session in ids])


def decided(connection: sa.Connection, grader: str) -> list[str]:
    """The sessions whose result is a person's, which no regrade replaces."""
    found = sa.select(_seen.session_id).where(_seen.grader == grader, _seen.review > 0)
    return list(connection.scalars(found))


def marks(
    connection: sa.Connection, rows: pl.DataFrame
) -> dict[str, dict[str, list[tuple[int, float, float]]]]:
    """By `criterion` or `skill` and its name: each observation's row, mark and weight."""
    found: dict[str, Any] = {kind: defaultdict(list) for kind in ("criterion", "skill")}
    for row, final in finals(connection, rows):
        for seen in final["observations"]:
            if not seen["struck"]:
                for kind, own in found.items():
                    own[seen[kind]].append((row, seen["shown"], seen["weight"]))
    return found


def finals(connection: sa.Connection, rows: pl.DataFrame) -> Iterator[tuple[int, dict[str, Any]]]:
    """The assessment behind each of these rows, for those that the critic has stored."""
    keys: Sequence[tuple[str, ...]] = rows.select(
        "session_id", "version", "student", "grader"
    ).rows()
    places = {key: row for row, key in enumerate(keys)}
    for part in _parts(rows["session_id"]):
        for key, final in results.final_assessments(connection, part):
            if (row := places.pop(key, None)) is not None:
                yield row, final


def _parts(ids: pl.Series) -> Iterator[list[str]]:
    return (ids.slice(first, _AT_ONCE).to_list() for first in range(0, len(ids), _AT_ONCE))


@cache
def _identifier() -> LanguageIdentifier:
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
