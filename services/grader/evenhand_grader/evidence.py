"""The evidence that code gathers unaided, and its check that work is the student's own."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from evenhand.arithmetic import Statement, statements
from evenhand.assessment import Observation
from evenhand.expressions import numbers
from evenhand.math_talk import Excerpt
from evenhand.quotes import locate

_MOST_CHECKED = 60
_TURNS_RECALLED = 8
_NEW_PROBLEM = 2  # numbers not seen before


def arithmetic(excerpts: Sequence[Excerpt], skill: str) -> list[Observation]:
    """Each calculation that the student was the first to write, once however often it comes."""
    written: set[str] = set()
    checked = []
    for excerpt in excerpts:
        for statement in _statements(excerpt):
            if (key := _spelling(statement)) not in written and excerpt.role == "student":
                checked.append((excerpt.number, statement))
            written.add(key)
    step = max(1, len(checked) / _MOST_CHECKED)  # a very long session gives an even sample
    sample = (
        checked[-1 - int(n * step)] for n in reversed(range(min(len(checked), _MOST_CHECKED)))
    )
    return [
        Observation(
            skill=skill,
            criterion="arithmetic",
            turn=number,
            quote=statement.text,
            shown=statement.correct,
            explanation=f"The calculation is {'right' if statement.correct else 'wrong'}.",
            source="code",
        )
        for number, statement in sample
    ]


def unrevised(excerpts: Sequence[Excerpt], skill: str) -> list[Observation]:
    """Each time that the student, asked again, ends on a result that they had given before.

    A tutor seldom goes on asking about a right result. This is a stand-in for a model that cannot
    follow a dialogue. A new problem may have the same result by chance.
    """
    found = []
    results: list[Fraction] = []
    known: set[Fraction] = set()
    asked_again = False
    for excerpt in excerpts:
        written = numbers(excerpt.text)
        if excerpt.role == "tutor":
            asked_again = len(set(written) - known) < _NEW_PROBLEM
        elif ending := [passage for passage in excerpt.passages if numbers(passage)]:
            result = numbers(ending[-1])[-1]
            if asked_again and result in results[-_TURNS_RECALLED:]:
                found.append(
                    Observation(
                        skill=skill,
                        criterion="revision",
                        turn=excerpt.number,
                        quote=ending[-1],
                        shown=0,
                        explanation="Asked again, the student returns to an earlier result.",
                        source="code",
                    )
                )
            results.append(result)
        known.update(written)
    return found[-_MOST_CHECKED:]


def is_copied(quote: str, index: int, excerpts: Sequence[Excerpt]) -> bool:
    """Whether the tutor wrote this first. A bare "7" may be a choice among those offered."""
    if "=" not in quote and len(quote.split()) <= len(("it", "is", "7")):
        return False
    recent = excerpts[max(0, index - _TURNS_RECALLED) : index]
    first = next((excerpt for excerpt in recent if locate(quote, excerpt.text)), None)
    return first is not None and first.role == "tutor"


def _statements(excerpt: Excerpt) -> Iterator[Statement]:
    for passage in excerpt.passages:
        yield from statements(passage)


def _spelling(statement: Statement) -> str:
    return "".join(statement.text.lower().split()).translate(str.maketrans("x×·÷", "***/", "$,"))
