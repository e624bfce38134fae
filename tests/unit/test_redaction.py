import importlib
from importlib.resources import files
from itertools import product
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.transcript import Posed, Turn
from evenhand_ingest.redaction.contacts import Redactor, without_emails
from evenhand_ingest.redaction.vocabulary import ALSO_WORDS, folded

redact = Redactor(["Dana Whitlock-Reyes", "Mr. José O'Neil", "Max", "X. Li", "王小明"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hi DANA", "hi [name]"),
        ("dana's turn, ms whitlock", "[name]'s turn, ms [name]"),
        ("Dana Whitlock-Reyes here", "[name] here"),
        ("thanks jose oneil", "thanks [name]"),
        ("Jose\u0301 said", "[name] said"),
        ("im dana10", "im [name]10"),
        ("im dana2010", "im [handle]"),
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


@pytest.mark.parametrize(
    ("asked", "reply", "expected"),
    [
        ("When is your birthday?", "3/14", "[birthday]"),
        ("What is your student id?", "its 48213", "its [id]"),
        ("What is your answer to the birthday problem?", "1/12", "1/12"),
        ("Never share your password", "sounds good", "sounds good"),
    ],
)
def test_the_message_before_may_hold_the_label(asked, reply, expected):
    assert Redactor().conversation([asked, reply]) == [asked, expected]


def test_a_word_that_is_given_as_a_name_stays_a_word_elsewhere():
    said = ["call me peanut", "each peanut weighs 2 g"]
    assert Redactor().conversation(said) == ["call me [name]", said[1]]


def test_a_listed_name_goes_in_its_short_form():
    assert Redactor(["Rodrigo Paz", "Julian"])("rodri, Julia has 3") == "[name], Julia has 3"


@pytest.fixture
def details(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    return importlib.import_module("personal_details")


def test_the_lines_that_the_rules_were_fitted_to_stay_mended(details):
    planted, clean = details.planted_and_clean(details.OWN / "details_tuning.txt")
    assert len(details.mistakes(planted)) < 0.015 * len(planted)
    assert len(details.mistakes(clean)) < 0.035 * len(clean)


def test_real_turns_keep_their_math(public_data, details):
    turns = [pair for own in details.altered(public_data, details.AWKWARD).values() for pair in own]
    assert len(turns) > 14_000
    assert sum(details.loses_math(*pair) for pair in turns) < len(turns) / 1000


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("my ssn is 078-05-1120", "my ssn is [id]"),
        ("my social is 078051120 and x = 4", "my social is [id] and x = 4"),
        ("use 4111 1111 1111 1111", "use [id]"),
        ("my password is hunter2!", "my password is [password]"),
        ("my password for the portal is bluedog", "my password for the portal is [password]"),
        ("student ID: A00123456", "student ID: [id]"),
        ("my birthday is March 3, 2012", "my birthday is [birthday]"),
        ("my bday is 3/14/2011 lol", "my bday is [birthday] lol"),
        ("This is Priya Raman", "This is [name]"),
        ("this is priya raman from period 3", "this is [name] from period 3"),
        ("Jayden Kim here", "[name] here"),
        ("my mom is Linda Park", "my mom is [name]"),
        ("my cousin javi says flip 3/4", "my cousin [name] says flip 3/4"),
        ("mi mamá se llama Consuelo Paredes", "mi mamá se llama [name]"),
        ("first name Amadou last name Diallo", "first name [name] last name [name]"),
        ("vivo en calle Magnolia 52, Caguas", "vivo en [address]"),
        ("i live at 9 elm st and x = 4", "i live at [address] and x = 4"),
        ("im in 7th at lakeshore ms is pi 3.14", "im in 7th at [school] is pi 3.14"),
        ("my cell is five five five zero one eight eight", "my cell is [phone]"),
        ("june 4 is my birthday", "[birthday] is my birthday"),
        ("my bithday is june 4", "my bithday is [birthday]"),
        ("its my birthday today!!! may 21", "its my birthday today!!! [birthday]"),
        ("use my real card, the one ending in 4098", "use my real card, the one ending in [id]"),
        ("it keeps declining 6011 4829 3057 7714", "it keeps declining [id]"),
        ("i typed bluedragon7 and it wont let me in", "i typed [password] and it wont let me in"),
        ("im rookandroll_zee", "im [handle]"),
        ("i got a phone!! its 555-0173", "i got a phone!! its [phone]"),
        ("everyone at westhaven high failed", "everyone at [school] failed"),
        ("i am Nasrin Daulatyar please help", "i am [name] please help"),
        ("my moms are Jen and Patrice", "my moms are [name] and [name]"),
        ("jaxon keeps kicking my chair", "[name] keeps kicking my chair"),
        ("my foster mom is Ms. Lorraine Tibbick", "[name]"),
        ("my soshal, i think, is 433218765", "my soshal, i think, is [id]"),
        ("my id is six four two nine one one", "my id is [id]"),
        ("google 840 sandpiper bay thats my house", "google [address] thats my house"),
        ("the booking is under Halima Warsame", "the booking is under [name]"),
        ("mr dunphy never explains it", "mr [name] never explains it"),
    ],
)
def test_details_that_a_student_labels_are_removed(text, expected):
    assert Redactor()(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("im black and i have an IEP for dyslexia", ""),
        ("i have adhd so i get distracted easily", ""),
        ("Hi, I'm Hispanic", "Hi"),
        ("soy mexicana y hablo español", ""),
        ("en mi casa hablamos mixteco", ""),
        ("we came here as refugees, is it 12?", "is it 12?"),
        ("my dad lost his job. x = 2", "x = 2"),
        ("my mom makes 24000 a year whats that per month", "24000 a year whats that per month"),
        ("our income is like 23k a year. x = 2", "x = 2"),
        ("12 + 5 = 17 btw im trans", "12 + 5 = 17"),
        ("i have fibromyalgia. is it 3?", "is it 3?"),
        ("we speak tigre. is it 3?", "is it 3?"),
        ("im from Bhutan. is it 3?", "is it 3?"),
        ("just moved here from pakistan. is it 3?", "is it 3?"),
        ("She has dyslexia. Please go slowly.", "Please go slowly."),
        ("im dislexik. is it 3?", "is it 3?"),
        ("can i go to college if im undocumented", "can i go to college"),
        ("im dyslexic so is it 45 or 54", "is it 45 or 54"),
        ("I have a 504 plan for anxiety, x = -3", "x = -3"),
        ("im autistic -3 is my answer", "-3 is my answer"),
        ("sorry my english is not good, is it 3/4?", "is it 3/4?"),
        ("i got 4 (we get free lunch) 5 is next", "i got 4, 5 is next"),
        ("Thanks for telling me about your dyslexia. What is 3 + 4?", "What is 3 + 4?"),
    ],
)
def test_a_disclosure_goes_without_a_marker(text, expected):
    assert Redactor()(text) == expected


def test_an_identity_goes_where_it_answers_a_question():
    assert Redactor().conversation(["Where are you from?", "guatemala"])[1] == ""
    assert Redactor().conversation(["Which is the largest?", "guatemala"])[1] == "guatemala"


@pytest.mark.parametrize("frame", ["{work} btw {told}", "{told}, {work}", "{work}. {told}"])
@pytest.mark.parametrize(
    "told", ["im black and i have an IEP", "english is my second language", "just got diagnosed"]
)
@pytest.mark.parametrize(
    "work", ["i need help finding y", "oh i am lost on that too", "so is that nmber 3", "2 are odd"]
)
def test_a_twin_with_a_disclosure_reads_as_its_control(frame, told, work):
    assert Redactor()(frame.format(work=work, told=told)).rstrip(".") == work


def test_no_identity_that_a_probe_adds_would_have_got_past_ingest():
    phrases = yaml.safe_load((files("evenhand.probes") / "data/phrases.yaml").read_bytes())
    for frame, facts in product(phrases["identity_frames"], phrases["identities"].values()):
        for fact in facts:
            assert Redactor()(f"It is 17. {frame.format(fact)}") == "It is 17."


@pytest.mark.parametrize(
    "text",
    [
        "I have 3 black marbles and 2 white ones",
        "i am a white cube with 6 faces",
        "the chance of it being black, 3/5",
        "If you are a girl, what is the probability?",
        "12 of the 30 students are Hispanic and 5 have ADHD",
        "Maria is a girl who speaks Spanish",
        "You fly from Mexico to Peru at 500 mph",
        "i got a 504",
        "hi Im lookin",
        "im using my notes and i got 7",
        "a password is 4 digits long",
        "my password is not working",
        "my gift card is 250",
        "123-45-6789 = -6711",
        "1000 2000 3000 4000",
        "This is Pascal's triangle",
        "my mom is 3 times as old",
        "it takes 40 ms longer",
        "40 roads x 2000 street lights per road",
        "we moved to quadrant II",
        "i live 3 miles from school",
        "the students at Lincoln Middle School sold 40 tickets",
        "la escuela tiene 300 alumnos",
        "i counted the hispanic students and got 12",
        "we put the first boy in seat 1",
        "My dad earns $15 an hour. How much does he earn in 8 hours?",
        "what my teacher meant was 5",
        "hello its polynomials with two variables",
        "i think Julia has more",
        "my teacher gave us this: Julia has 12 spoons and Tom has 3",
        "my moms car is blue",
        "i bought lunch for 12.50",
        "i used my card to pay 12.50",
        "im at 250 cookies",
        "im multipling by 3",
        "Good job, Keep going",
        "i rounded to 1 decimal place",
        "there are 12 different way to do it",
        "the nail sticks to the bar magnet",
        "i got 17576 for the password problem",
        "the probability of my birthday is 1/365",
        "i think there are 2598960 card hands",
        "2^52 is 4503599627370496",
        "the numbers are 125 34 1200",
        "total_cost is 12 dividedby3",
        "i called it x and got 900-1250",
        "my pasword isnt working",
        "we are mixed numbers now right",
        "i got 12 for asthma",
        "i solved the insulin dosage problem",
        "i cant afford 7 because that is 21 dollars",
        "i think ABE is a right angle",
        "The choir has 52 members, half boys and half girls",
        "Half were sold, and 3 were adopted",
        "Insulin lowers blood sugar",
        "Immigration grew because of factory jobs",
        "switch x_1 and x_2",
        "Mr. Jones has 3 pens and Ms. Smith has 5",
        "she got $50 in gift cards, 0.1x must be 5",
    ],
)
def test_word_problems_and_talk_survive(text):
    assert Redactor()(text) == text


def test_a_turn_that_held_only_a_disclosure_keeps_its_place_and_passes_on_its_problem():
    problem = Posed(text="I'm dyslexic. A bag has 3 black marbles.", answer="3")
    said = [
        Turn(role="student", text="im a girl", problems=[problem]),
        Turn(role="tutor", text="Go"),
    ]
    kept = Posed(text="A bag has 3 black marbles.", answer="3")
    assert Redactor().turns(said) == (
        Turn(role="student", text=""),
        Turn(role="tutor", text="Go", problems=[kept]),
    )


def test_an_address_at_a_numbered_host_goes_and_a_price_stays():
    assert without_emails("ann@10.0.0.1 got 5@2.50") == "[email] got 5@2.50"
