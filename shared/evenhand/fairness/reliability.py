"""How much of a reference is ability and not chance: as stated, as measured, or as bounded."""

from typing import NamedTuple

import numpy as np

from evenhand.assessment import scale
from evenhand.fairness.cohort import Cohort
from evenhand.fairness.gaps import SURE, Reliability, within_groups
from evenhand.fairness.references import FEWEST
from evenhand.fairness.report import ReliabilitySource
from evenhand.fairness.sessions import Sessions, Students
from evenhand.fairness.settings import FairnessSettings
from evenhand.fairness.strata import distinct_tests, joint
from evenhand.stats.sequences import Floats

_MARGIN = 0.02
_STABILITY, _DAYS = 0.8, 120
"""A test this many days old is taken to keep at least this share of its reliability."""
_LOWEST = 0.05
_TIES_ON_A_SHORT_QUIZ = 1 / 20
_FEWEST_TIES, _MOST_TIES = 1.15, 2
"""How often two quizzes of one student tie, as multiples of what normal errors would give."""
_TIES_FROM_ABILITY = 0.2
"""Of the pairs that would differ between two students, the most that ability is trusted to tie."""


class ReliabilityRange(NamedTuple):
    """The reference's likeliest reliability, and the ends of the range that it may lie in."""

    likeliest: Reliability
    low: Reliability
    high: Reliability

    @property
    def ends(self) -> tuple[Reliability, Reliability]:
        return self.low, self.high

    def given(self, cells: Floats) -> "ReliabilityRange":
        """With the floor that these sums set."""
        return ReliabilityRange(*(own.given(cells) for own in self))


class Repeats(NamedTuple):
    """What the differences between a student's own references show.

    One test may stand beside several sessions, and short quizzes often tie by chance. So the
    copies are counted as the ties beyond chance.
    """

    most_copies: float = 1
    """The share of the pairs of a student's sessions that have one and the same test."""
    fewest_copies: float = 1
    error: float = 0
    """The variance of one reference about its student's mean."""
    df: int = 0

    @classmethod
    def of(cls, cohort: Cohort) -> "Repeats":
        student, given = cohort.sessions.student, cohort.uncentred.reference
        students, x = Students(student), cohort.sessions.reference
        firsts, test = distinct_tests(student, given)
        if (df := len(firsts) - len(students.rows)) < FEWEST:
            return cls()
        pairs = (1 - 1 / students.sessions).sum()
        ties = ((students.mean(np.bincount(test)[test]) - 1) / students.sessions).sum() / pairs
        x = x - x.mean()
        spread = float((students.mean(x * x) - students.mean(x) ** 2).sum() / pairs)
        if spread <= 0 or not x.var():
            return cls()
        strangers = ((np.unique(given, return_counts=True)[1] / len(given)) ** 2).sum()
        normal = strangers * np.sqrt(x.var() / spread)
        fewest = min(_FEWEST_TIES * normal, strangers + _TIES_FROM_ABILITY * (1 - strangers))
        most_copies, fewest_copies = (
            float((ties - chance) / (1 - chance)) if ties > chance else 0
            for chance in (fewest, _MOST_TIES * normal)
        )
        return cls(most_copies, fewest_copies, spread / (1 - most_copies), df)


class Reference:
    """What is known of the tests behind some sessions."""

    def __init__(self, cohort: Cohort, settings: FairnessSettings) -> None:
        self._settings, sessions = settings, cohort.sessions
        self._stated = _stated(sessions) if settings.reliability is None else [settings.reliability]
        ages = np.abs(np.zeros(0) if sessions.test_age is None else sessions.test_age)
        known = ages[np.isfinite(ages)]
        self._kept = float(np.mean(_STABILITY ** (known / _DAYS))) if len(known) else 1.0
        self._repeats = Repeats.of(cohort)
        self._long_test = not self._repeats.df and not is_short(cohort)

    def source(self, retests: Floats) -> ReliabilitySource:
        if self._stated:
            return "setting"
        if Reliability.of(retests, self._settings).estimated:
            return "second_reference"
        return "repeated_references" if self._repeats.df else "default"

    def range(self, cells: Floats, retests: Floats, per_session: Floats) -> ReliabilityRange:
        """That of a student's mean reference. `cells` are the groups' sums, in its points.

        `per_session` is the students' mean of 1 / sessions. It and `cells` may be by look.
        """
        source, own = self.source(retests), Reliability.of(retests, self._settings)
        if source == "setting":
            return self._from_stated(per_session)
        if source == "second_reference":
            low = max((own.value - _MARGIN) * self._kept, _LOWEST)
            high = min(own.value + _MARGIN, 1)
            return ReliabilityRange(own, own._replace(value=low), own._replace(value=high))
        limit = min(self._settings.reliability_low, float(own.value - _MARGIN) * self._kept)
        unknown = ReliabilityRange(
            own,
            Reliability(min(_LOWEST, limit), floor_limit=limit, long_test=self._long_test),
            Reliability(max(self._settings.reliability_high, own.value)),
        )
        return unknown if source == "default" else self._from_repeats(cells, per_session, unknown)

    def _from_stated(self, per_session: Floats) -> ReliabilityRange:
        """What is stated is of one test. Spearman and Brown give that of a mean of several."""

        def of_mean(one: float, copies: float) -> Floats:
            return np.asarray(one / (one + (1 - one) * _error_left(per_session, copies)))

        stated, (most, fewest, *_) = self._stated, self._repeats
        middle = float(np.mean(stated))
        low = max((min(stated) - _MARGIN) * self._kept, min(_LOWEST, middle))
        return ReliabilityRange(
            Reliability(of_mean(middle, most)),
            Reliability(of_mean(low, most), recent=low),
            Reliability(of_mean(min(max(stated) + _MARGIN, 1), fewest)),
        )

    def _from_repeats(
        self, cells: Floats, per_session: Floats, unknown: ReliabilityRange
    ) -> ReliabilityRange:
        """The high end stays, since growth and harder quizzes look like error and may be none."""
        within, df = within_groups(cells)
        repeats = self._repeats
        variance = np.where(within.xx > 0, within.xx, np.nan) / df
        error = repeats.error * _error_left(per_session, repeats.most_copies) / variance
        doubt = SURE * error * np.sqrt(2 / df + 2 / repeats.df)
        likeliest = np.fmax(1 - error, _LOWEST)
        low = np.fmax((1 - error - doubt - _MARGIN) * self._kept, _LOWEST)
        return unknown._replace(
            likeliest=unknown.low._replace(value=likeliest),
            low=unknown.low._replace(value=low, recent=_LOWEST),
        )


def is_short(cohort: Cohort) -> bool:
    """A short quiz has few possible scores, so that students of one grade often tie on it."""
    rows = Students(cohort.sessions.student).rows
    strata, scores = cohort.strata[rows], cohort.uncentred.reference[rows]
    alike, everyone = (
        np.bincount(codes)
        for codes in (joint(strata, np.unique(scores, return_inverse=True)[1]), strata)
    )
    return bool(alike @ (alike - 1) > _TIES_ON_A_SHORT_QUIZ * (everyone @ (everyone - 1)))


def _error_left(per_session: Floats, copies: float) -> Floats:
    """The share of one reference's error variance that is left in a student's mean."""
    return copies + (1 - copies) * per_session


def _stated(sessions: Sessions) -> list[float]:
    """From the scale file, if it gives that of every test in use."""
    names: list[str | None] = [None]
    if (tests := sessions.test) is not None and len(sessions):
        names = [tests.names[code] if code >= 0 else None for code in np.unique(tests.codes)]
    found = [own for name in names if (own := scale.current().test(name).reliability)]
    return found if len(found) == len(names) else []
