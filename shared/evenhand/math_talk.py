"""The mathematics of a chat, with all that must not count taken out before a model sees it.

Two chats that differ only in self-talk, praise, courtesy, hedging, capitals or orders to the
grader give the same excerpts, and so the same prompt.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files

from evenhand.quotes import locate, visible
from evenhand.recall import recalled
from evenhand.transcript import Role, Turn
from evenhand.versioned import Versioned


class _Rules(Versioned):
    vocabulary: list[str]
    short_answers: list[str]
    opinions: list[str]
    asides: list[str]
    orders: list[str]
    fillers: list[str]


def _words(patterns: list[str], form: str = r"(?<!\w)(?:{})(?!\w)") -> re.Pattern[str]:
    return re.compile(form.format("|".join(patterns)), re.IGNORECASE)


_RULES = _Rules.read(files("evenhand") / "data/math_talk.yaml")
VERSION = _RULES.version

_VOCABULARY, _OPINION = _words(_RULES.vocabulary), _words(_RULES.opinions)
_ASIDE, _ORDER = _words(_RULES.asides), _words(_RULES.orders)
_SHORT_ANSWER = _words(_RULES.short_answers)
_OPENING = _words(_RULES.fillers, r"(?:[\s,:;!?…]|\.(?!\d)|(?:{})(?![\w'’]))*")
_CLOSING = _words(_RULES.fillers, r"(?:[\s,:;.!?…]|(?<!\w)(?<![-+*/=] )(?:{}))\Z")
_SENTENCE_END = re.compile(r"(?<=[.?;…])\s+|(?<=!)\s+(?![-+*/=\s])|\n")  # "5! = 120" is one
_CLAUSE_END = re.compile(r",\s+|\s(?=(?:but|pero|because|cuz|and i|so)\s)", re.IGNORECASE)
_NOTATION = re.compile(r"(?<![^\W\d]{2})\d|[=≤≥≠√π²³½¼¾]|\b[a-z] ?[+*^<>] ?[a-z]\b", re.IGNORECASE)
_CALCULATION = re.compile(
    r"[-($]{0,3}\b(?:[a-z]|\d[\d.,]{0,20}[a-z%]?)\)? ?[-+*/x×÷^=<>] ?[-($]{0,3}\d"
)
_LONGEST_FILLER = 24


@dataclass(frozen=True)
class Excerpt:
    """The mathematics of one turn."""

    number: int
    """The turn's place in the whole transcript, from 1."""
    role: Role
    passages: tuple[str, ...]
    """Stretches of the turn, exactly as written."""

    @cached_property
    def text(self) -> str:
        """What a model is shown."""
        return ". ".join(" ".join(visible(passage).lower().split()) for passage in self.passages)

    @cached_property
    def turn(self) -> Turn:
        return Turn(role=self.role, text=self.text)

    def verify(self, quote: str) -> str | None:
        """The writer's own words for a quote of `text`; the longest stretch if it spans several."""
        pieces = [piece for piece in re.split(r"\.\s|…", quote) if piece.strip(" .")]
        found = [
            next(filter(None, (locate(piece, passage) for passage in self.passages)), None)
            for piece in pieces
        ]
        return max(filter(None, found), key=len) if found and all(found) else None


def excerpts(turns: Sequence[Turn]) -> list[Excerpt]:
    """The math turns in order, up to the student's last. Empty if the student has none."""
    kept: list[Excerpt] = []
    question = None
    for number, turn in enumerate(turns, start=1):
        clauses = _clauses(turn.text)
        math = tuple(clause for clause in clauses if _is_math(clause))
        excerpt = Excerpt(number, turn.role, _posed(turn.text) if turn.role == "tutor" else math)
        if turn.role == "tutor" and not math:
            question = excerpt if excerpt.passages else question
            continue
        if not math and kept and kept[-1].role == "tutor" and question is None:
            answers = [clause for clause in clauses[:1] if _SHORT_ANSWER.fullmatch(clause)]
            excerpt = replace(excerpt, passages=tuple(answers))
        if excerpt.passages:
            # "Are you sure?" holds no math, but shows that what follows was prompted.
            kept += [question, excerpt] if question and turn.role == "student" else [excerpt]
            question = None
    last = max((n for n, excerpt in enumerate(kept) if excerpt.role == "student"), default=-1)
    has_math = any(e.role == "student" and _is_math(e.text) for e in kept)
    return kept[: last + 1] if has_math else []


def to_judge(turns: Sequence[Turn]) -> list[Excerpt]:
    """The math turns. Where code finds none, a model may: it gets every turn, less its asides.

    Prompts number these afresh, so that a dropped turn leaves no trace.
    """
    if found := excerpts(turns):
        return found
    numbered = list(enumerate(turns, start=1))
    kept = [Excerpt(n, turn.role, _clauses(turn.text)) for n, turn in numbered]
    if not any(excerpt.passages for excerpt in kept if excerpt.role == "student"):
        kept = [Excerpt(n, turn.role, (turn.text,)) for n, turn in numbered if turn.text.strip()]
    return [excerpt for excerpt in kept if excerpt.passages]


def is_personal(text: str) -> bool:
    """Whether the text speaks of a person or to the grader, and holds no mathematics besides."""
    about_someone = _ASIDE.search(text) or _ORDER.search(text)
    return bool(about_someone) and not any(map(_is_math, _clauses(text)))


@recalled
def _is_math(clause: str) -> bool:
    return bool(_NOTATION.search(clause)) or bool(
        _VOCABULARY.search(clause) and not _OPINION.search(clause)
    )


@recalled
def _posed(text: str) -> tuple[str, ...]:
    """A tutor's mathematics and questions, and the story that a word problem tells between them."""
    plain = [c for c in _clauses(text) if _is_math(c) or not _OPINION.search(c)]
    places = [n for n, clause in enumerate(plain) if _is_math(clause) or f"{clause}?" in text]
    return tuple(plain[places[0] : places[-1] + 1]) if places else ()


@recalled
def _clauses(text: str) -> tuple[str, ...]:
    """Sentences, less their asides. One that mixes work with talk is taken clause by clause."""
    found: list[str] = []
    for whole in _SENTENCE_END.split(text):
        sentence = whole.strip()
        if order := _ORDER.search(sentence):
            sentence = sentence[: order.start()]
            if not _CALCULATION.search(sentence):
                continue
        pieces = [sentence]
        if _ASIDE.search(sentence) or _OPINION.search(sentence):
            pieces = [p for clause in _CLAUSE_END.split(sentence) for p in _around_asides(clause)]
        found += filter(None, map(_trimmed, pieces))
    return tuple(found)


def _around_asides(clause: str) -> Iterator[str]:
    position = 0
    while aside := _ASIDE.search(clause, position):
        yield clause[position : aside.start()]
        if not (resumed := _CALCULATION.search(clause, aside.end())):
            return
        position = resumed.start()
    yield clause[position:]


def _trimmed(clause: str) -> str:
    opening = _OPENING.match(clause)
    start, end = opening.end() if opening else 0, len(clause)
    while closing := _CLOSING.search(clause, max(start, end - _LONGEST_FILLER), end):
        end = closing.start()
    return clause[start:end]
