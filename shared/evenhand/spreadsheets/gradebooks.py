"""The rows of a gradebook that describe its assignments, and no student."""

import re

import numpy as np
from numpy.typing import NDArray

from evenhand.spreadsheets.table import Table

_LABEL = re.compile(
    r"(?:(?:points?|pts|marks?) (?:possible|available)|(?:possible|total) (?:points|marks)"
    r"|max(?:imum|\.)?[ _](?:possible ?)?(?:points?|pts|score|marks?|grade)?|maximum|out of"
    r"|manual posting|muted|due date|puntos posibles|(?:class|overall|group) average)\s*:?",
    re.IGNORECASE,
)
_ROWS_AT_EACH_END = 5


def about_the_marks(table: Table) -> NDArray[np.bool_]:
    """Rows such as "Points Possible", which stand at the top or the bottom."""
    found = np.zeros(len(table), dtype=bool)
    inner = np.zeros(len(table), dtype=bool)
    inner[_ROWS_AT_EACH_END:-_ROWS_AT_EACH_END] = True
    for place, (_, row) in zip(np.flatnonzero(~inner), table.without(inner).records(), strict=True):
        found[place] = bool(_LABEL.fullmatch(next(filter(None, row.values()), "")))
    return found
