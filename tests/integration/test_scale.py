from datetime import UTC, datetime, timedelta

import pytest

from evenhand.assessment import Line, Scoring, scale
from evenhand.assessment.scoring import scored
from evenhand.errors import InputError, SetupError
from evenhand_ingest.envelope import event_of
from evenhand_monitor.records import joined
from tests.support import events
from tests.support.fairness import assessed, examined, new_watch

RIT = """
range: [100, 350]
levels: {low: 100, average: 210, high: 230}
tests:
  growth: {subject: math, reliability: 0.94, valid_days: 60}
  state: {subject: math, range: [2000, 3000]}
  theta: {subject: reading, range: [-4, 4]}
"""


@pytest.fixture
def scale_file(tmp_path, monkeypatch):
    def use(text):
        (path := tmp_path / "scale.yaml").write_text(text)
        monkeypatch.setenv("EVENHAND_SCALE_FILE", str(path))
        scale.current.cache_clear()

    yield use
    scale.current.cache_clear()


def test_each_test_is_held_to_its_own_range(scale_file):
    scale_file(RIT)
    for test, score in (("State", 2550), ("theta", -0.4), (None, 220)):
        assert event_of(events.scored("u", score, test=test)).score == score
    with pytest.raises(InputError, match="from 100 to 350"):
        event_of(events.scored("u", 2550))


def test_two_subjects_on_one_day_are_two_events():
    plain, math, reading = (event_of(events.scored("u", 9, subject=s)) for s in (None, "m", "r"))
    assert len({plain.key, math.key, reading.key}) == 3
    assert plain.key == ("test.scored", "u", plain.taken_at.isoformat())


def test_scores_and_levels_follow_the_scale(scale_file):
    scale_file(RIT)
    scoring = Scoring(floor=1000, span=0, error=40)
    middle = scored(scoring, [])
    assert (middle.score, middle.level, middle.interval.high) == (225, "average", 246)
    line = Line(intercept=17, slope=1, error=4)
    final = scored(scoring.model_copy(update={"calibration": line}), [])
    assert (final.level, scale.current().shown(final.score)) == (
        "high",
        "242 on a scale of 100 to 350",
    )

    scale_file("range: [-4, 4]\nlevels: {below: -4, above: 0}")
    assert scored(Scoring(floor=957, span=0, error=40), []).score == -0.43


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (RIT.replace("[100, 350]", "[350, 100]"), "lowest, highest"),
        (RIT.replace("230", "200"), "above the one before"),
        (RIT.replace("valid_days", "days"), "tests.growth.days"),
        ("range: [", "expected"),
        ("", "the scale"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(scale_file, text, cause):
    scale_file(text)
    with pytest.raises(SetupError, match=cause):
        scale.current()


def test_a_session_takes_a_test_of_its_subject_before_a_nearer_one():
    now = datetime(2026, 3, 2, tzinfo=UTC)
    tests = [joined.Taken(now, 1, subject="reading"), joined.Taken(now, 2)]
    tests.append(joined.Taken(now - timedelta(3), 3, subject="math"))
    assert [joined.matching(tests, now, s, 7).score for s in ("reading", "art", "math")] == [
        1,
        2,
        3,
    ]


async def test_the_monitor_takes_validity_and_reliability_from_the_file(scale_file, store):
    scale_file(RIT)
    watch = new_watch(store)
    for student, test in (("a", "growth"), ("b", "state"), ("c", "theta")):
        taken = examined(student, 220, days=0 if test == "theta" else -50)
        await watch.keep([assessed(student, student, 225), taken.model_copy(update={"test": test})])
    report = await watch.report()
    assert (report["used"], report["reliability_source"]) == (1, "setting")
