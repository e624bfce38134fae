"""A sieve saves time, and never hides a match."""

import gc
import re
from functools import _lru_cache_wrapper

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.transcript.memoising import forget_all
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_ingest.redaction.patterns import Sieve

FORMS = [
    r"\bmam[aá] de\b",
    r"(?<![\w'’])(?:ni[ñn][oa]|i['’]?m)(?!\w)",
    r"\b[^\W\d_]{2,30}+ (?=\d)",
    r"\d{2}([ .-])\d\1\d",
    r"(?P<mark>[.-])\w{1,6}?(?P=mark)",
    r"(?-i:[A-Z])[^a-z’]\Z",
    r"^(?:ask|kiss)\s\S{2,8}$",
    r"(?<!\d )[(\[]at[)\]]|[^\s’]!",
]
SIEVE = Sieve()
SIEVED = {form: SIEVE.pattern(form) for form in FORMS}
CHARACTERS = "aádeikmnñosK1٣²_ .-!’'()[]\n\x0b\xa0\u017f\u212aİı😀\ud800"


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=60, deadline=None)
@given(data=st.data())
def test_a_sieved_pattern_finds_what_the_plain_one_does(form, data):
    around = st.lists(st.sampled_from(CHARACTERS), max_size=4).map("".join)
    plain = re.compile(form, re.IGNORECASE)
    text = data.draw(around) + data.draw(st.from_regex(plain)) + data.draw(around)

    found = [match.span() for match in SIEVED[form].finditer(text)]

    assert found == [match.span() for match in plain.finditer(text)]


@pytest.mark.parametrize(
    ("form", "text"),
    [
        (FORMS[0], "la MAMÁ de"),
        (FORMS[1], "¿niña?"),
        (FORMS[3], "٣٣-٣-٣"),
        (FORMS[5], "KÉ"),
        (FORMS[6], "\u212aıſſ\x0bme\n"),
        (FORMS[7], "😀!"),
    ],
)
def test_characters_that_re2_does_not_know_hide_nothing(form, text):
    assert SIEVED[form].sub("", text) != text


def test_a_text_that_nothing_could_match_is_not_caught():
    assert not SIEVE.catches("many+more=most")


def test_a_parent_who_names_their_child_in_spanish_is_understood():
    assert "Kevin" not in Redactor()("buenas tardes, soy la mamá de Kevin")


def test_a_label_that_sessions_share_loses_each_students_own_name():
    labels = [Redactor([name]).label("fractions for Tavion") for name in ("Tavion", "Dana")]

    assert labels == ["fractions for [name]", "fractions for Tavion"]


def test_an_erasure_leaves_no_message_or_word_in_the_redactors_memory():
    said = "my pasword is Zaltorin7 and i am Quevanna"
    assert "Quevanna" not in Redactor()(said)

    def is_held():
        caches = (each for each in gc.get_objects() if isinstance(each, _lru_cache_wrapper))
        keys = (key for own in gc.get_referents(*caches) if isinstance(own, dict) for key in own)
        return any("quevanna" in str(key).lower() for key in keys)

    assert is_held()
    forget_all()
    assert not is_held()
