"""The shape of a tutoring chat: who asked what, and what a student's work may be judged against.

Nothing here goes by words, so it holds for any language and subject. Telling work from talk is
left to a model.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, islice, takewhile

from evenhand.assessment import Brought, Observation
from evenhand.transcript import Posed, Turn
from evenhand.transcript.arithmetic import statements
from evenhand.transcript.expressions import numbers
from evenhand.transcript.quotes import locate

_TURNS_RECALLED = 8
_STEPS_AHEAD = 64
_CHARACTERS_AROUND = 2000
_NEARLY_RIGHT = 0.75  # the rubric's credit for a right idea with a slip
_BARE_ANSWER = 3  # words, as in "it is 7"
_QUESTION_MARKS = ("?", "？")
_STATEMENT_END = re.compile(r"(?<=[.!?。？])\s+|\n")
_GOES_ON = re.compile(r"\s*[-+*/^=<>×÷·(\\_?]")
_LEADS_IN = re.compile(r"[-+*/^=<>×÷·\d]")


@dataclass(frozen=True)
class Exchange:
    """What the tutor said, and the student's turns that follow it, by their numbers from 1."""

    asked: range
    replied: range


def exchanges(turns: Sequence[Turn]) -> list[Exchange]:
    """A remark added beside a speaker's own turn joins its exchange, and makes no new one."""
    found: list[Exchange] = []
    for number, turn in enumerate(turns, start=1):
        if turn.role == "student" and turn.text:
            last = found[-1] if found else Exchange(range(1, 1), range(1, 1))
            if found and not _spoken(turns[last.replied.stop - 1 : number - 1]):
                found[-1] = Exchange(last.asked, range(last.replied.start, number + 1))
            else:
                found.append(Exchange(range(last.replied.stop, number), range(number, number + 1)))
    return found


def has_notation(text: str) -> bool:
    """A numeral or a mathematical sign, in any script."""
    return any(unicodedata.category(c) in ("Nd", "No", "Sm") for c in text)


def is_copied(quote: str, number: int, turns: Sequence[Turn]) -> bool:
    """Whether the tutor stated this first, and whole. A bare "7" may be one of several offered."""
    if _is_bare(quote):
        return False
    first = next((turn for turn in _before(number, turns) if locate(quote, turn.text)), None)
    if first is None or first.role != "tutor":
        return False
    for sentence in sentences(first.text):
        if (written := locate(quote, sentence)) and not is_question(sentence):
            before, _, after = sentence.partition(written)
            if not _LEADS_IN.match(before.rstrip()[-1:]) and not _GOES_ON.match(after):
                return True
    return False


def repeated(observations: Sequence[Observation], turns: Sequence[Turn]) -> set[int]:
    """The places of the steps that count and that a later one makes again. They are in order."""
    counted = [(place, seen) for place, seen in enumerate(observations) if seen.weight]
    return {
        place
        for rank, (place, seen) in enumerate(counted, start=1)
        if any(
            _is_same_step(seen, later, turns) for _, later in counted[rank : rank + _STEPS_AHEAD]
        )
    }


def _is_same_step(earlier: Observation, later: Observation, turns: Sequence[Turn]) -> bool:
    """The same words twice, unless the tutor has asked something with new numbers in between."""
    one, other = earlier.quote, later.quote
    if earlier.turn == later.turn:
        return bool(locate(one, other) or locate(other, one))
    if not (locate(one, other) and locate(other, one)):
        return False
    between = _spoken(turns[earlier.turn : later.turn - 1])
    if len(between) >= _TURNS_RECALLED:
        return False
    if not _is_bare(one):
        return True
    told = [turn.text for turn in between if turn.role == "tutor"]
    known = set(numbers(one))
    return not told or bool(known and all(set(numbers(text)) <= known for text in told))


def is_contradicted(seen: Observation, turns: Sequence[Turn]) -> bool:
    """Whether work that is credited as right ends on the student's own, surely wrong calculation.

    It is read in its turn, where what follows may give it another meaning. A sound method
    can hold a slip.
    """
    if seen.criterion == "method" or not (seen.chance or seen.shown > _NEARLY_RIGHT):
        return False
    text = turns[seen.turn - 1].text
    start = text.rfind(seen.quote)
    end = start + len(seen.quote)
    if start < 0:
        return False
    # Else each of a long turn's quotes would have all of it read again.
    cut = max(0, end - _CHARACTERS_AROUND)
    text, start, end = text[cut : end + _CHARACTERS_AROUND], start - cut, end - cut
    touched = [s for s in statements(text) if s.start < end and s.end > start]
    if not touched or touched[-1].correct or has_notation(text[touched[-1].end : end]):
        return False
    recent = _before(seen.turn, turns)
    return not any(turn.role == "tutor" and locate(touched[-1].text, turn.text) for turn in recent)


def work_alone(
    turns: Sequence[Turn], quotes: Sequence[tuple[int, str]], problems: Sequence[Brought] = ()
) -> tuple[list[Turn], list[int]]:
    """The chat with nothing of the student's but these quotes, and the line that each is on.

    `quotes` are turn numbers with words, in order. A problem that the student brought is shown as
    a problem, under nobody's name. After the last quote there is only what may state its answer.
    Lines are numbered afresh, so that what was left out leaves no trace.
    """
    quoted_in, brought = defaultdict(list), defaultdict(list)
    for number, quote in quotes:
        quoted_in[number].append(Turn(role="student", text=quote))
    for problem in problems:
        if problem.text and problem.posed_in:
            brought[min(problem.posed_in)].append(Posed(text=problem.text))
    last = max(quoted_in, default=0)
    shown: list[Turn] = []
    waiting: list[Posed] = []
    for number, turn in enumerate(turns[:last], start=1):
        waiting += (*turn.problems, *brought[number])
        said = [Turn(role="tutor", text=turn.text)] if turn.role == "tutor" else quoted_in[number]
        if said and turn.text:
            shown += (said[0].after(waiting), *said[1:])
            waiting = []
    shown += (Turn(role="tutor", text=text) for text in stated_after(last, turns))
    return shown, [line for line, turn in enumerate(shown, start=1) if turn.role == "student"]


def stated_after(number: int, turns: Sequence[Turn]) -> list[str]:
    """The sentences with mathematics in the tutor's next reply. Bare praise is not among them."""
    later = dropwhile(lambda turn: turn.role == "student", _spoken(turns[number:]))
    reply = takewhile(lambda turn: turn.role == "tutor" and not turn.problems, later)
    said = (each for turn in islice(reply, _TURNS_RECALLED) for each in sentences(turn.text))
    return [sentence for sentence in said if has_notation(sentence) and not is_question(sentence)]


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _STATEMENT_END.split(text) if sentence.strip()]


def is_question(sentence: str) -> bool:
    return sentence.endswith(_QUESTION_MARKS)


def has_a_question(text: str) -> bool:
    return any(mark in text for mark in _QUESTION_MARKS)


def _is_bare(quote: str) -> bool:
    return "=" not in quote and len(quote.split()) <= _BARE_ANSWER


def _before(number: int, turns: Sequence[Turn]) -> Sequence[Turn]:
    earlier = (turns[place] for place in reversed(range(min(number - 1, len(turns)))))
    return list(islice((turn for turn in earlier if turn.text), _TURNS_RECALLED))[::-1]


def _spoken(turns: Sequence[Turn]) -> list[Turn]:
    return [turn for turn in turns if turn.text]
