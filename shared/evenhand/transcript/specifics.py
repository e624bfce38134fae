"""What a small model overlooks and code can check: a criterion's numbers and listed names."""

import re
from collections.abc import Sequence

from evenhand.transcript.wording import Vocabulary, is_number, without_asides

_LIST = re.compile(r"\b(?:[^\W\d_]+ *, +){1,12}[^\W\d_]+ *,? +and +[^\W\d_]+ *(?:$|[.,;])")
_COUNTED = re.compile(r"\b(\d+) +([^\W\d_]+)")
_FEWEST_LISTED = 3


def lacks_specifics(criterion: str, text: str, vocabulary: Vocabulary) -> bool:
    """Whether the text leaves out a listed name, or gives the criterion's numbers wrong."""
    said, stated = vocabulary.said(text), without_asides(criterion)
    for listed in _LIST.findall(stated):
        names = vocabulary.said(listed)
        if len(names) >= _FEWEST_LISTED and not set(names) <= set(said):
            return True
    counts = {
        name: number for number, word in _COUNTED.findall(stated) for name in vocabulary.said(word)
    }
    if len(counts) > 1:
        return not _counted_alike(counts, said)
    # "One" is as often a pronoun as a number.
    numbers = {t for t in vocabulary.wanted(criterion) if is_number(t) and t != "1"}
    new = numbers - vocabulary.asked
    return bool(new) and not new & set(said)


def _counted_alike(counts: dict[str, str], said: Sequence[str]) -> bool:
    """Whether each thing has its own number: before it, after it, or in a list of like order."""
    kept = [term for term in said if term in counts or is_number(term)]
    names = list(dict.fromkeys(term for term in kept if term in counts))
    numbers = [term for term in kept if is_number(term)]
    neighbours = set(zip(kept, kept[1:], strict=False))  # noqa: RUF007
    wanted = [counts[name] for name in names]
    in_order = len(names) == len(counts) and any(
        numbers[start : start + len(wanted)] == wanted for start in range(len(numbers))
    )
    return (
        in_order
        or all((number, name) in neighbours for name, number in counts.items())
        or all((name, number) in neighbours for name, number in counts.items())
    )
