import pytest

from evenhand.errors import SetupError
from evenhand.fairness import sessions
from evenhand.fairness.settings import FairnessSettings


@pytest.mark.parametrize(
    "said",
    [
        ["White", "Black", "white"],
        "white;BLACK",
        " Black ,  White ",
        "White|Black.",
        "Ｗｈｉｔｅ; Black",
        "Black+White",
        "White / Black",
        '["White", "Black"]',
        ["Black", "N/A", "White"],
    ],
)
def test_a_mix_is_one_group_however_it_is_written(said):
    assert sessions.key(said) == ("black", "white")


@pytest.mark.parametrize(
    "said", ["$25,000-$49,999", "65+", "LGBTQ+", "2025/26", "Asian (Hmong, Lao)", "None", "0"]
)
def test_other_punctuation_splits_nothing(said):
    assert sessions.key(said) == (said.casefold(),)


@pytest.mark.parametrize(
    "said", [None, "", " ", ".", "N.A.", "NA", "n/a", [], "[]", "not REPORTED"]
)
def test_silence_is_not_reported(said):
    assert sessions.Spellings().group("race", said) == "Not reported"


def test_only_a_part_that_groups_share_is_viewed_in_combination():
    names = ["Hispanic/Latino", "Black", "black + White", "Asian"]
    assert sessions.combinations(names) == {"Black": ["Black", "black + White"]}


@pytest.mark.parametrize(
    "names",
    [
        ["Hispanic/Latino", "Not Hispanic/Latino"],
        ["Latino", "Not Hispanic", "Not Hispanic/Latino", "Hispanic/Latino"],
        ["Black, non-Hispanic", "White, non-Hispanic", "Hispanic"],
        ["Asian", "Asian/Pacific Islander", "Native Hawaiian/Pacific Islander"],
        ["Yes, free lunch", "Yes, reduced price", "No"],
        ["Free/Reduced", "Non-Free/Reduced", "Reduced"],
    ],
)
def test_punctuation_within_an_answer_makes_no_mix(names):
    assert sessions.combinations(names) == {}


@pytest.mark.parametrize("mark", [", ", "/", "; "])
def test_a_mix_is_cut_into_the_answers_that_others_gave(mark):
    black = "Black/African American"
    mixes = [f"{black}{mark}White", f"White{mark}Hmong"]
    found = sessions.combinations([black, "White", *mixes])
    assert found == {black: [black, mixes[0]], "White": ["White", *mixes]}
    assert black in sessions.parts(mixes[0]).values()


def test_a_grade_saved_with_a_decimal_point_is_the_same_group():
    assert sessions.key("7.0") == sessions.key("7") != sessions.key("7.5")


def test_settings_are_read_as_people_write_them(monkeypatch):
    monkeypatch.setenv("EVENHAND_REFERENCE_GROUPS", "race=White, non-Hispanic, gender=male")
    monkeypatch.setenv("EVENHAND_INTERSECTIONS", "race*gender, race * income")
    settings = FairnessSettings.load()
    assert settings.reference_groups == {"race": "White, non-Hispanic", "gender": "male"}
    assert settings.intersections == (("race", "gender"), ("race", "income"))
    monkeypatch.setenv("EVENHAND_INTERSECTIONS", "race")
    with pytest.raises(SetupError, match="EVENHAND_INTERSECTIONS"):
        FairnessSettings.load()
