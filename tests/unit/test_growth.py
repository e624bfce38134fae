import numpy as np
import pytest

from benchmarks.growth import WORLDS, measured
from evenhand.stats.growth import growth, slopes

NAMES = list(WORLDS)


@pytest.mark.parametrize("name", [NAMES[0], NAMES[2], NAMES[-1]])
def test_the_interval_covers_the_truth_in_nine_terms_of_ten(name):
    covered, estimate, _, _ = measured(WORLDS[name])
    assert covered >= 0.9
    assert estimate == pytest.approx(WORLDS[name].growth, abs=1.5)


def of(*sessions):
    """Each is a student, a subject, a version, a day and a score."""
    columns = np.array(sessions, dtype=np.int64).reshape(-1, 5).T
    return slopes(*columns[:3], *columns[3:].astype(float))


def test_a_slope_is_within_a_version_and_without_the_first_and_last_session():
    scores = ((0, 0, 100), (0, 10, 900), (0, 40, 910), (1, 50, 500), (1, 80, 510), (1, 90, 1400))
    assert of(*((0, 0, *each) for each in reversed(scores))).slope == pytest.approx([10])


@pytest.mark.parametrize("days", [(), (0, 30, 60), (0, 30, 31, 60)])
def test_too_few_sessions_or_too_close_together_give_no_growth(days):
    followed = of(*((student, 0, 0, day, 900 + day) for student in range(20) for day in days))
    assert growth(followed) is None
