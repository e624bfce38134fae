"""The rows of a gradebook that describe its assignments, and no student."""

import re

import numpy as np
from numpy.typing import NDArray

from evenhand.spreadsheets.table import Table

_LABEL = re.compile(
    r"(?:(?:points?|pts|marks?) (?:possible|available)|(?:possible|total) (?:points|marks)"
    r"|max(?:imum|\.)?[ _](?:possible ?)?(?:points?|pts|score|marks|grade)|out of"
    r"|manual posting|muted|due date|puntos posibles|(?:class|overall|group) average)\s*:?",
    re.IGNORECASE,
)
_WORDED = re.compile(r"[^\W\d]{2}")
_FILLER = re.compile(r"\(read only\)|n/?a|null|none", re.IGNORECASE)
_ROWS_AT_EACH_END = 5


def about_the_marks(table: Table) -> NDArray[np.bool_]:
    """Rows such as "Points Possible", which stand at the top or the bottom."""
    found = np.zeros(len(table), dtype=bool)
    inner = np.zeros(len(table), dtype=bool)
    inner[_ROWS_AT_EACH_END:-_ROWS_AT_EACH_END] = True
    for place, (_, row) in zip(np.flatnonzero(~inner), table.without(inner).records(), strict=True):
        worded = [" ".join(cell.split()) for cell in row.values() if cell and _WORDED.search(cell)]
        labels = [cell for cell in worded if _LABEL.fullmatch(cell)]
        # Beside a name, such words are somebody's answer or status.
        rest = [cell for cell in worded if cell not in labels and not _FILLER.fullmatch(cell)]
        found[place] = bool(labels) and (not rest or worded[0] in labels)
    return found
