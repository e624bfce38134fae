"""Math outlives redaction and a change of notation, and right work is never called wrong."""

from decimal import Decimal

from hypothesis import example, given
from hypothesis import strategies as st

from evenhand.probes.edits import renotated
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.transcript import Turn
from evenhand.transcript.arithmetic import statements
from evenhand_ingest.envelope import event_of
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_ingest.redaction.roster import hashes_in, on_roster
from tests.support.events import described, session
from tests.support.properties import SEEDED

NUMBERS = st.builds(
    lambda digits, places: Decimal(digits).scaleb(-places),
    st.integers(1, 999) | st.integers(1000, 10**10),
    st.integers(0, 2),
)
SIGNS = {"+": Decimal.__add__, "-": Decimal.__sub__, "*": Decimal.__mul__, "×": Decimal.__mul__}
NOTATIONS = {
    "plain": lambda n: f"{n:f}",
    "grouped": lambda n: f"{n:,f}",
    "decimal comma": lambda n: f"{n:,f}".translate(str.maketrans(",.", ".,")),
    "spaced": lambda n: f"{n:,f}".replace(",", " "),
}
NAMES = st.sampled_from(("Noor", "Zoë", "D'Andre", "Mary-Kate", "Xiomara", "Nguyễn", "Oluwaseun"))
PHONES = st.builds(
    str.format,
    st.sampled_from(("({}) {}-{}", "{}-{}-{}", "{}.{}.{}", "+1 {} {} {}", "{} {} {}", "{}{}{}")),
    st.sampled_from((212, 305, 415, 773)),
    st.just(555),
    st.integers(100, 199).map("0{}".format),
)


@st.composite
def equations(draw, notations=tuple(NOTATIONS), off_by=0):
    one, other, sign = draw(NUMBERS), draw(NUMBERS), draw(st.sampled_from(list(SIGNS)))
    written, gap = NOTATIONS[draw(st.sampled_from(notations))], draw(st.sampled_from(("", " ")))
    result = SIGNS[sign](one, other) + off_by
    return gap.join((written(one), sign, written(other), "=", written(result)))


@SEEDED
@given(equations())
def test_right_work_is_right_in_any_notation(equation):
    assert [found.correct for found in statements(f"so {equation}")] == [True]


@SEEDED
@given(st.integers(1, 9).flatmap(lambda slip: equations(("plain",), off_by=slip)))
def test_a_slip_is_never_called_right_where_there_is_one_reading(equation):
    if "." not in equation:  # else it may be rounded, or in another notation
        assert not any(found.correct for found in statements(equation))


@SEEDED
@given(st.integers(0, 1).flatmap(lambda slip: equations(("plain", "grouped"), off_by=slip)))
def test_a_twin_in_another_notation_has_the_same_digits_and_is_no_more_wrong(equation):
    (twin,) = renotated([turn := Turn(role="student", text=equation)]) or [turn]
    assert list(filter(str.isdigit, twin.text)) == list(filter(str.isdigit, equation))
    before, after = ([found.correct for found in statements(t.text)] for t in (turn, twin))
    assert before != [True] or after == [True]


@SEEDED
@given(equations(), NAMES, PHONES, st.sampled_from(("listed", "on the roster", "introduced")))
@example("1 - 121 099 088.5 = -121 099 087.5", "Noor", "212.555.0191", "listed")
def test_a_name_and_a_phone_go_and_the_math_beside_them_stays(equation, name, phone, known):
    hashing = Pseudonyms("made up")
    roster = hashes_in([event_of(described("u1") | {"names": [name]})], hashing)
    redactor = {
        "listed": Redactor([name]),
        "on the roster": Redactor((), on_roster(roster, hashing, hashing.student("u1"))),
        "introduced": Redactor(),
    }[known]
    said = [f"my name is {name}", f"text me at {phone}", f"{name}, what next?", equation]
    *details, math = redactor.conversation(said)
    assert math == equation
    assert details == ["my name is [name]", "text me at [phone]", "[name], what next?"]


@SEEDED
@given(
    st.lists(
        PHONES | NAMES | st.text(max_size=6) | st.sampled_from(("call me", "i'm", "&#0;", "\ud800"))
    )
)
def test_any_text_can_be_redacted_and_stored(pieces):
    event = event_of(session(messages=[{"role": "student", "text": f"{' '.join(pieces)} Noor"}]))
    cleaned = Redactor(["Noor"])(event.messages[0].text)
    assert cleaned.endswith("]")
    assert "\0" not in cleaned
    cleaned.encode()
