"""Whatever a student types, the work of reading it grows in step with its length.

Time cannot be asserted on, so this compares one process's own cost at two lengths, at its best of
several tries. Eight times the text costs about 8 times as much if linear, and 64 if quadratic.
"""

import gc
import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.assessment import steps
from evenhand.errors import InputError
from evenhand.transcript import Turn, quoted, wording
from evenhand.transcript.arithmetic import statements
from evenhand.transcript.expressions import numbers
from evenhand.transcript.quotes import locate
from evenhand_ingest.boards.transcribing import is_mathematics
from evenhand_ingest.redaction.contacts import Redactor
from evenhand_ingest.turns import parse_transcript
from tests.support.properties import SEEDED

SHORT, TIMES, MOST_GROWTH = 2500, 8, 28
MEASURABLE = 0.02  # seconds, below which a ratio is noise


def transcript(text):
    with suppress(InputError):
        parse_transcript(f"Student: {text}")


def copied(text):
    turns = [Turn(role="tutor", text=f"{text} x = 4"), Turn(role="student", text="x = 4")]
    steps.is_copied("x = 4", 2, turns)


PARSERS = {
    "arithmetic": statements,
    "numbers": numbers,
    "quotes": lambda text: locate(text[: len(text) // 2], text),
    "prompt": quoted,
    "copying": copied,
    "redaction": Redactor(["Dana Whitlock", "Max Tan"]),
    "transcript": transcript,
    "whiteboard": is_mathematics,
    "terms": wording.terms,
    "asides": wording.without_asides,
}
SCRAPS = (
    *("1", "1 ", "111", ",", ".", " ", "\n", "=", "+", "-", "/", "(", ")", "^", "%", "x", "a", "é"),
    *("1+1=3", "1,5+1=2,5 ", "1 000", " is ", "negative ", "@", "&", "'", "[", ":", "www.", "dana"),
    *("im ", "black ", "my ", "half ", "and ", "so ", "btw ", "iep ", "password ", "ssn ", "hi "),
)
KNOWN = ("1 ", "1", " ", "1+1=3=", "1,5+1=2,5 ", "(", "a.", "im black ", "my pw ", "\n")
KNOWN += ("my snap is kat_09 ", "my mom Dana ", "i go to Oak High ")


def cost(parser, text):
    gc.disable()
    try:
        begun = time.thread_time()
        parser(text)
        return time.thread_time() - begun
    finally:
        gc.enable()


def grows_in_step(parser, opening, piece, ending):
    short, long = (opening + piece * (n // len(piece)) + ending for n in (SHORT, TIMES * SHORT))
    return any(
        (spent := cost(parser, long)) < MEASURABLE or spent < MOST_GROWTH * cost(parser, short)
        for _ in range(3)
    )


@pytest.mark.parametrize("name", PARSERS)
def test_texts_that_are_known_to_be_hard(name):
    slow = [piece for piece in KNOWN if not grows_in_step(PARSERS[name], "1+1=3", piece, "z")]
    assert not slow


PIECES = st.lists(st.sampled_from(SCRAPS), min_size=1, max_size=3).map("".join)


@pytest.mark.parametrize("name", PARSERS)
@settings(SEEDED, max_examples=20)
@given(PIECES, PIECES, PIECES)
def test_any_text_that_repeats_itself(name, opening, piece, ending):
    assert grows_in_step(PARSERS[name], opening, piece, ending)
