import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.transcript.arithmetic import statements


@pytest.mark.parametrize(
    "text",
    [
        "12 + 5 = 17.",
        "so 2 x $2.25 = $4.50",
        "3,650 + 365 = 4,015",
        "8 x 30 is 240",
        "20% of 100 is 20",
        "0.2 * 100 = 20%",
        "2(4) + 6(2) = 20",
        "10 / 3 = 3.33",
        "6 / 1/2 = 12",
        "1 1/2 + 1/4 = 1 3/4",
        "-3 + 4 = 1",
        "3 x -4 = -12",
        "-2^2 = -4",
        "5² − 1 = 24",
        "3 x 4 = 12 + 5 = 17",
        "x = 21/3 = 7",
        "6 por 7 es 42",
        "the total (3 + 4 = 7) is fine",
        "2+3=5 5+4=9",
    ],
)
def test_right_work_is_called_right(text):
    found = statements(text)
    assert found
    assert all(s.correct and text[s.start : s.end] == s.text for s in found)


@pytest.mark.parametrize(
    "text",
    ["1/2 + 1/3 = 2/5", "80 - 20 = 50", "7 times 8 is 54", "5/0 = 0", "2 + 3 * 4 = 20", "10/3=3.5"],
)
def test_wrong_work_is_called_wrong(text):
    assert [statement.correct for statement in statements(text)] == [False]


@pytest.mark.parametrize(
    "text",
    [
        "3x + 5 = 26",
        "x + 2 + 3 = 9",
        "y -3 + 4 = 9",
        "2 + 3 = 5x",
        "7 / 2 = 3 r 1",
        "7 / 2 = 3 and a half",
        "sqrt(16) + 2 = 6",
        "sqrt 16 + 2 = 6",
        "5 apples + 3 + 2 = 10",
        "half of 4 + 6 = 8",
        "1/5 is 20",
        "15 = 3/4",
        "problem 4 is 12",
        "9^9^9^9 = 1",
        "__import__('os').getpid() + 1 = 2",
        "(" * 5000 + "1" + ")" * 5000 + " + 1 = 2",
        "9" * 5000 + " + 1 = 2",
    ],
    ids=lambda text: text[:30],
)
def test_what_is_not_plain_arithmetic_is_left_alone(text):
    assert statements(text) == []


@settings(deadline=None, max_examples=150)
@given(st.text("0129 +-*/x^()=.,%$²٣\n", max_size=24))
def test_no_text_breaks_the_checker(text):
    assert all(text[s.start : s.end] == s.text for s in statements(text))


@pytest.mark.parametrize(
    "text",
    [
        "2.500 + 600 = 3.100",
        "0,25 x 8 = 2",
        "1,5 + 1,5 = 3",
        "400 + 900 = 1 300",
        "1\u202f250 x 2 = 2\u202f500",
        "1'200 + 300 = 1'500",
        "1.234,5 + 0,5 = 1.235",
        "1,00,000 + 50,000 = 1,50,000",
        "negative 8 plus 3 is negative 5",
        "2 minus 9 is negative 7",
        "minus 4 plus 6 is 2",
        "moins 4 + 6 = 2",
        "9 divided by 2 is 4 point 5",
        "19 divided by 4 is 4 and 3 left over",
        "19 / 4 = 4, remainder 3",
        "19 / 4 = 4. The remainder is then just 3",
        "19 / 4 = 4",
        "29 x 52 ≈ 1500",
        "29 x 52 = 1500",
        "7/8 + 1/12 = 1",
        "50 + 40 = 1 hour 30 min",
        "50 + 40 = 1:30",
        "10 + 5 = 3",
        "6 + 6 = 1 foot",
        "80 + 10% = 88",
        "24 divided by 3 minus 1 is 12",
        "8/2(2+2) = 1",
        "twice 3 + 1 = 7",
        "4 x 6 = 4!",
        "3 + 4 = 8 is false",
        "5 x 4 = 20 + 3",
        "300 x 4 = 1.2 thousand",
    ],
)
def test_work_that_is_right_on_some_reading_is_never_called_wrong(text):
    assert all(statement.correct for statement in statements(text))
