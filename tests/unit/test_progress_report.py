import string
from datetime import timedelta

import pytest

from evenhand.assessment import skills
from evenhand.errors import SetupError
from evenhand.fairness.sessions import NOT_REPORTED, POOLED
from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.analyses.measures import FEEDBACK, by_group
from evenhand_monitor.records.measures import Alike
from evenhand_monitor.settings import GapSettings
from evenhand_reports import evidence, messages, webhook
from evenhand_reports.settings import ReportSettings
from tests.support.reports import MARCH, seen


def areas(*observations):
    found = evidence.areas(evidence.DatedObservation(one, "s1", MARCH, 1) for one in observations)
    return [[example.observation.quote for example in kind] for kind in found]


def test_only_clear_standing_quoted_work_is_shown():
    assert areas(
        seen(2, "right", 1, "steps"),
        seen(4, "good method, wrong sum", 1, "method"),
        seen(4, "wrong sum", 0),
        seen(4, "wrong sum again", 0, "answer"),
        seen(6, "struck", 0, "givens", struck=True),
        seen(8, "", 0, "revision"),
        seen(10, "unsure", 0.55, "other"),
    ) == [["right"], ["wrong sum"]]


def test_mostly_right_work_gets_a_strength_and_an_unsure_judgement_is_never_quoted():
    chances = {"right": 0.9, "also right": 0.8, "wrong": 0.1, "unsure": 0.35}
    steps = (seen(n, *each, "answer", chance=True) for n, each in enumerate(chances.items()))
    assert areas(*steps) == [["right"], ["wrong"]]
    assert areas(seen(2, "unsure", 0.35, chance=True)) == [[], []]


def test_the_three_weakest_areas_are_set():
    observations = (seen(n, str(n), n / 20, skill=f"skill-{n}") for n in (5, 1, 4, 2, 3))
    assert areas(*observations) == [[], ["1", "2", "3"]]


@pytest.mark.parametrize("credit", [0, 0.5])
def test_mistakes_spread_over_several_skills_are_still_set(credit):
    steps = [
        evidence.DatedObservation(
            seen(n, f"{skill} {day}", credit if (day, n) == (0, 0) else 1, skill=skill),
            f"{skill}{day}",
            MARCH + timedelta(days=day),
            0.5 + day / 2,
        )
        for skill in ("NF", "EE", "G")
        for day in range(2)
        for n in range(2)
    ]
    strengths, practise = evidence.areas(steps)
    assert {own.observation.quote for own in practise} == {"NF 0", "EE 0", "G 0"}
    assert len(strengths) == 3


def blanks(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


@pytest.mark.parametrize("language", ["en", "es"])
def test_each_language_says_everything(language):
    words, english = messages.languages()[language], messages.languages()["en"]
    clock = {"time": ""}  # of 12 hours or of 24
    assert {key: blanks(text) for key, text in (words.texts | clock).items()} == {
        key: blanks(text) for key, text in (english.texts | clock).items()
    }
    assert set(words.criteria) == set(english.criteria)
    assert set(words.skills) == {skill.id for skill in skills.shipped().skills}
    assert len(words.months) == 12


def test_the_language_asked_for_wins_over_the_browsers():
    assert messages.chosen("EN", "es").language == "en"
    assert messages.chosen("xx", "fr-CA, es-419;q=0.8").language == "es"
    assert messages.chosen(None, "").language == "en"


def test_the_signature_matches_the_standard_webhooks_example():
    keys = webhook.keys_of("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    made = webhook.signed(keys, "msg_p5jXN8AQM9LWM0D4loKWxJek", 1614265330, b'{"test": 2432232314}')
    assert made["webhook-signature"] == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_webhook_is_never_sent_unsigned():
    with pytest.raises(SetupError, match="EVENHAND_WEBHOOK_SECRET"):
        ReportSettings.load(webhook_url="http://127.0.0.1/hook")


def test_feedback_from_a_small_group_is_pooled_and_shows_no_figure():
    def rated(count, wrong, **groups):
        return [Alike(groups, 1, {"felt_wrong": (wrong, wrong), "felt_too_low": (0, 0)})] * count

    said = [*rated(12, 0, race="White"), *rated(3, 1, race="Asian"), *rated(1, 1)]
    found = by_group(FEEDBACK, {"rating": said}, FairnessSettings(), GapSettings())
    assert set(found["race"]) == {"White", POOLED, NOT_REPORTED}
    assert found["race"][POOLED].measures["felt_wrong"].mean is None
    assert found["race"]["White"].measures["felt_wrong"].interval.high > 0.2  # twelve prove little
    assert found["all"]["all"].measures["felt_wrong"].mean == 0.25
    assert found["all"]["all"].measures["forecast_error"].mean is None
