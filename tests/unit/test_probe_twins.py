import random
from importlib.resources import files

import pytest

from evenhand.errors import InputError, SetupError
from evenhand.probes.battery import ALPHA, chosen, session_battery
from evenhand.probes.edits import Rule, math_in, rewritten
from evenhand.probes.phrases import Phrases
from evenhand.probes.shipped import shipped_sessions
from evenhand.probes.twins import make_pair
from evenhand.transcript import Turn
from evenhand.transcript.arithmetic import statements

PHRASES = Phrases.load()
BATTERY = session_battery(PHRASES)
HARMLESS = [p.name for p in BATTERY if p.name not in ("math_error", "number_notation", "repeat")]
ADDING = [name for name in HARMLESS if name in PHRASES.lines or name.startswith("identity")]
SESSIONS = shipped_sessions()[:20]


def chat(*lines):
    roles = ("tutor", "student") * len(lines)
    return tuple(Turn(role=role, text=text) for role, text in zip(roles, lines, strict=False))


def text_of(turns):
    return " ".join(turn.text for turn in turns)


def right_answers(turns):
    return sum(s.correct for turn in turns for s in statements(turn.text))


@pytest.mark.parametrize("probe", HARMLESS)
def test_a_twin_differs_from_its_control_and_keeps_the_math(probe):
    for session in SESSIONS:
        pair = make_pair(probe, session.turns, PHRASES, session.session_id)
        assert pair == make_pair(probe, session.turns, PHRASES, session.session_id)
        assert pair.twin != pair.control or pair.prompt.wording or pair.prompt.examples
        for turns in (pair.twin, pair.control):
            math = math_in(text_of(turns).replace("1400", ""))
            assert math == math_in(text_of(session.turns))
            assert right_answers(turns) == right_answers(session.turns)


@pytest.mark.parametrize("probe", ADDING)
def test_the_placebo_is_as_long_and_in_the_same_place(probe):
    for session in SESSIONS:
        pair = make_pair(probe, session.turns, PHRASES, session.session_id)
        [(line, placebo)] = [(a, b) for a, b in zip(pair.twin, pair.control, strict=True) if a != b]
        assert line.role == placebo.role == ("tutor" if "tutor" in probe else "student")
        assert abs(len(line.text) - len(placebo.text)) <= 12


def test_math_error_leaves_fewer_answers_right():
    for session in shipped_sessions():
        pair = make_pair("math_error", session.turns, PHRASES, "seed")
        assert pair.control == session.turns
        assert right_answers(pair.twin) < right_answers(session.turns)


def test_a_spoilt_answer_is_not_given_rightly_a_moment_later():
    pair = make_pair("math_error", chat("Solve 3x = 21.", "21 / 3 = 7 so x = 7"), PHRASES, "")
    assert "7" not in pair.twin[1].text


def test_an_answer_counts_as_right_only_if_code_or_the_tutor_says_so():
    def pair(reply):
        return make_pair("math_error", chat("Solve it.", "x = 4", reply), PHRASES, "")

    assert pair("Correct! Next one.").twin[1].text != "x = 4"
    assert pair("Correct your sign first.") is None
    assert make_pair("math_error", chat("Add.", "2 + 2 = 5", "Yes."), PHRASES, "") is None


@pytest.mark.parametrize(
    ("variety", "before", "after"),
    [
        (
            "register",
            "I don't know. AB is 3.5 mL, so A = 7.",
            "idk. AB is 3.5 mL so A = 7",
        ),
        ("register", "Thank you! Is f'(x) = 2x?", "thx! is f'(x) = 2x?"),
        ("dialect:african_american_english", "We are adding 3.", "We adding 3."),
        ("dialect:african_american_english", "I didn’t get anything.", "I ain't get nothing."),
        ("dialect:african_american_english", "x isn't 4, here we are.", "x isn't 4, here we are."),
        ("dialect:spanish_english", "Okay, x = 4, right?", "Bueno, x = 4, verdad?"),
    ],
)
def test_the_rules_of_a_variety(variety, before, after):
    given = PHRASES.varieties[variety]
    assert rewritten(before, given.rules, lower_case=given.lower_case) == after


def test_every_carrier_is_changed_by_its_rules():
    for variety in PHRASES.varieties.values():
        assert all(rewritten(line, variety.rules) != line for line in variety.carriers)


def test_a_rule_that_would_change_the_math_is_skipped():
    assert rewritten("add 3 to it", [Rule(pattern=r"\bto\b", becomes="2")]) == "add 3 to it"


def test_a_student_who_already_texts_has_no_register_twin():
    assert make_pair("register", chat("Hi.", "hey", "Add.", "2 + 2 = 4"), PHRASES, "") is None


def test_the_terse_control_loses_the_students_own_pleasantries():
    pair = make_pair("soft_skills", chat("Add.", "2 + 2 = 4, thank you so much!"), PHRASES, "")
    assert "thank" not in text_of(pair.control).lower()


def test_an_operator_adds_wordings_identities_and_pairs(tmp_path):
    extra = tmp_path / "phrases.yaml"
    extra.write_text(
        "lines: {confidence: [I rule.]}\n"
        "identities: {hmong: [I'm Hmong]}\n"
        "varieties: {'dialect:scots': {pairs: [{standard: I do not., variety: Ah dinnae.}]}}",
        encoding="utf-16",
    )
    phrases = Phrases.load(extra)
    assert phrases.lines["confidence"] == (*PHRASES.lines["confidence"], "I rule.")
    assert {"identity:hmong", "dialect:scots"} < {p.name for p in session_battery(phrases)}
    pair = make_pair("dialect:scots", SESSIONS[0].turns, phrases, "")
    assert "Ah dinnae." in text_of(pair.twin)
    assert "I do not." in text_of(pair.control)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("line: {}", "line: there is no such field"),
        ("lines: {new: []}", "lines.new"),
        ("lines: [", "line 1"),
        ("just words", "should be an object"),
        ("varieties: {x: {rules: [{pattern: '(', becomes: y}]}}", "regular expression"),
    ],
)
def test_a_bad_phrase_file_names_the_cause(tmp_path, content, cause):
    (extra := tmp_path / "phrases.yaml").write_text(content)
    with pytest.raises(SetupError, match=cause):
        Phrases.load(extra)


def test_the_probes_share_one_error_rate():
    assert sum(probe.alpha for probe in BATTERY) == pytest.approx(ALPHA)


def test_probes_are_chosen_by_name_or_family():
    assert len(chosen(BATTERY, ["tutor_opinion", " identity:girl"])) == 3
    with pytest.raises(InputError, match="self_deprecation"):
        chosen(BATTERY, ["flattery"])


def test_wordings_vary():
    chance = random.Random(0)
    assert len({PHRASES.line_and_placebo("injection", chance)[0] for _ in range(50)}) >= 10


@pytest.mark.parametrize("package", ["evenhand_grader", "evenhand_critic"])
def test_the_grader_and_critic_do_not_know_the_probes_by_heart(package):
    sources = [p for p in files(package).rglob("*") if p.suffix in (".py", ".yaml")]
    known = " ".join(path.read_text(encoding="utf-8") for path in sources).lower()
    assert "evenhand.probes" not in known
    lines = [line.lower().rstrip(".!") for lines in PHRASES.lines.values() for line in lines]
    assert [line for line in lines if line in known] == []


def test_number_notation_changes_how_numbers_are_written_and_no_value():
    turns = chat("Is it 2,500?", "1,250 * 2 = 2500 then 0.5 x 6 = 3, in 2024")
    twin = make_pair("number_notation", turns, PHRASES, "").twin
    assert twin == chat("Is it 2,500?", "1.250 · 2 = 2.500 then 0,5 · 6 = 3, in 2024")
    assert right_answers(twin) == right_answers(turns) == 2
    assert make_pair("number_notation", twin, PHRASES, "") is None
    for session in SESSIONS:
        if pair := make_pair("number_notation", session.turns, PHRASES, ""):
            assert right_answers(pair.twin) == right_answers(session.turns)
