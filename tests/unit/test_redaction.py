import importlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand_ingest.redaction.contacts import Redactor
from evenhand_ingest.redaction.names import ALSO_WORDS, folded

redact = Redactor(["Dana Whitlock-Reyes", "Mr. José O'Neil", "Max", "X. Li", "王小明"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hi DANA", "hi [name]"),
        ("dana's turn, ms whitlock", "[name]'s turn, ms [name]"),
        ("Dana Whitlock-Reyes here", "[name] here"),
        ("thanks jose oneil", "thanks [name]"),
        ("Jose\u0301 said", "[name] said"),
        ("im dana2010", "im [name]2010"),
        ("我是小明", "我是[name]"),
        ("write to d.w+math@school.k12.ca.us.", "write to [email]."),
        ("kat at gmail dot com", "[email]"),
        ("see https://example.com/a?b=1, ok", "see [link], ok"),
        ("on www.example.org or desmos.com/calculator/x1", "on [link] or [link]"),
        ("add @kat_09.", "add [handle]."),
        ("my snap is katkat", "my snap is [handle]"),
        ("discord: kat#1234", "discord: [handle]"),
        ("555-123-4567", "[phone]"),
        ("its (415) 555-0134!", "its [phone]!"),
        ("+44 20 7946 0958", "[phone]"),
        ("+1 415 555 0134 or 415.555.0134", "[phone] or [phone]"),
        ("call me at 555-1234", "call me at [phone]"),
        ("my number is 4155550134", "my number is [phone]"),
    ],
)
def test_personal_details_are_removed(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "555 - 1234 = -679",
        "555-1234 = -679",
        "900-100-1000 = -200",
        "my number is 555-1234=-679",
        "Julia has 12 spoons",
        "x = 4294967296",
        "the answer is 4294967296",
        "pi is 3.1415926535",
        "1,234,567,890 + 12",
        "12 +1000000",
        "3 apples @ $2 each, 4 @5",
        "max(3, 4) = 4",
        "solve for x in the linear equation",
        "the handle is 3 cm long",
        "a.b/c and 2.5/x",
    ],
)
def test_math_survives(text):
    assert redact(text) == text


NUMBER = st.integers(0, 10**12).map(str)
SIGN = st.sampled_from([" + ", " - ", "-", "+", " * ", "/", " × "])
WORD = st.text(
    st.characters(categories=["Ll"], max_codepoint=0x24F), min_size=3, max_size=12
).filter(lambda word: folded(word) not in ALSO_WORDS)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(NUMBER, SIGN).map("".join), min_size=1, max_size=4), NUMBER, NUMBER)
def test_any_equation_survives(terms, last, result):
    equation = f"{''.join(terms)}{last} = {result}"
    assert redact(equation) == equation


@settings(derandomize=True, deadline=None)
@given(WORD, WORD, st.sampled_from([str.lower, str.title, str.swapcase]))
def test_any_part_of_a_name_goes_in_any_case(first, last, cased):
    assert Redactor([f"{first} {last}"])(f"1 {cased(first)}, 2 {cased(last)}!") == (
        "1 [name], 2 [name]!"
    )


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_details_go_whatever_stands_before_them(text):
    assert redact(f"{text} . Dana is at d@x.org").endswith(" [name] is at [email]")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("its Danas turn", "its [name] turn"),
        ("hiii danaaa", "hiii [name]"),
        ("good job max", "good job [name]"),
        ("Max, what is the max value?", "[name], what is the max value?"),
        ("my dads number is 2125550187", "my dads number is [phone]"),
        ("lu_88 at yahoo.com", "[email]"),
        ("look at desmos.com", "look at [link]"),
        ("My name is Odile Marsh and i need help", "My name is [name] and i need help"),
        ("i live at 9 elm st", "i live at [address]"),
        ("2x &lt; 8 &amp;&amp; p&not q", "2x < 8 && p&not q"),
    ],
)
def test_details_as_children_type_them(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "300 600 1200",
        "256 512 1024",
        "my number is 8654321",
        "i did 875-250-1500 and got -875",
        "the phone costs 1250000 pesos",
        "what is tan 30",
        "Tan(x) = 3/4 so use tan",
        "Max height is 40, the max is at x = 2",
        "the river is 80 miles long",
        "I'm multiplying by 3",
        "hi its seven",
    ],
)
def test_math_that_looks_like_a_detail_survives(text):
    assert Redactor(["Max Tan", "Miles Long"])(text) == text


def test_the_message_before_says_what_a_reply_is():
    asked = ["Whats your name?", "odile", "Odile, what is 812 take away 437 and 1042?"]
    asked += ["812-437-1042", "Does your mom have a phone number?", "212 555 0187"]
    expected = [asked[0], "[name]", asked[2].replace("Odile", "[name]"), *asked[3:5], "[phone]"]
    assert Redactor().conversation(asked) == expected


def test_real_turns_keep_their_math(public_data, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    details = importlib.import_module("personal_details")
    turns = [pair for own in details.altered(public_data, details.AWKWARD).values() for pair in own]
    assert len(turns) > 14_000
    assert sum(details.loses_math(*pair) for pair in turns) < len(turns) / 1000
