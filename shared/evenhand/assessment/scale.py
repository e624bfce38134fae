"""The levels shown to a student: five stretches of the 0 to 1400 scale, whatever the grade."""

from bisect import bisect_right

LEVELS = ("beginning", "developing", "approaching", "proficient", "advanced")
CUTS = (800.0, 900.0, 1000.0, 1100.0)
"""The lowest score of each level after the first. They are conventions, not published norms."""


def level_of(score: float) -> str:
    return LEVELS[bisect_right(CUTS, score)]
