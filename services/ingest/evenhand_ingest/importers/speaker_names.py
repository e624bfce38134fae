"""Telling a speaker's name from other words before a colon, and whether two names are one's."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.speaker_roles import role_word

ASIDE = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
LABEL = r"(?P<speaker>\S[^\t]{0,80}?)\s?(?::(?:\s|$)|：)"
_LABELLED = re.compile(LABEL)
_HEADS_WORK = re.compile(
    r"(?:(?:final|my) )?(?:step|question|answer|ans|problem|example|hint|note|part|check|solution"
    r"|work|given|formula|rule|total|sum|area|ratio|so|then|first|next|date|time|topic|subject"
    r"|duration|participants|attendees|q(?=\d)|working|width|length|height|perimeter|volume|radius"
    r"|slope|mean|median|mode|range|domain|equation|result|reason|method|proof|explanation|edit"
    r"|correction|simplify|solve|add|subtract|multiply|divide|substitute|try|now|option|case)"
    r"(?![^\W\d])",
    re.IGNORECASE,
)
_OF_A_SENTENCE = re.compile(r"[=?]|\s(?:is|are|was|be|gets?|got|gives|equals|this|that|it)\b")
_NUMBER = re.compile(r"\+[\d\s()*-]{7,}|[\d*]{5,}")
_WORD = re.compile(r"[^\W\d_]{2}|[^\x00-\u2e7f]")
_CODE = re.compile(r"\d{3,}|\d+[A-Z]|[a-z]\d+")
_DEVICE = re.compile(
    r"(?:['’]s)?\s*\b(?:iphone|ipad|phone|tablet|laptop|chromebook|macbook|pc)\b", re.IGNORECASE
)
_POSSESSIVE = re.compile(r"\w['’]s\s+\w", re.IGNORECASE)
_MOST_PLAIN_WORDS = 2


def speakers_among(labels: Iterable[str], hints: Hints, *, expected: bool = False) -> set[str]:
    """`Step 2` and `so the ratio is` name nobody.

    Where a name is `expected`, an odd one must not pass for the last speaker's words.
    """

    def is_speaker(label: str, times: int) -> bool:
        if role_word(label) or _NUMBER.fullmatch(label):
            return True
        is_name = all(not word[0].islower() for word in ASIDE.sub("", label).split())
        is_brief = len(label.split()) <= _MOST_PLAIN_WORDS
        is_name |= is_brief and any(map(str.isdigit, label[1:]))
        told = [name for name in (*hints.students, *hints.tutors) if is_one_of(label, [name])]
        # `good try Tobias: now halve it` is said to him.
        if any(name_words(label) <= name_words(name) for name in told):
            return True
        if told and (is_name or (is_brief and label.islower())):
            return True
        if _HEADS_WORK.match(label) or _OF_A_SENTENCE.search(ASIDE.sub("", label)):
            return False
        if _WORD.search(label):
            return is_name or expected or times > 1
        is_code = expected and _CODE.fullmatch(label)
        return bool(is_code) or (label[0].isupper() and (expected or times > 1))

    return {label for label, times in Counter(labels).items() if is_speaker(label, times)}


def speakers_of(lines: Sequence[str], hints: Hints, *, are_cues: bool = False) -> set[str]:
    """Those whose names begin these lines. Zoom puts a name on every cue."""
    found = [_LABELLED.match(line.strip()) for line in lines if line.strip()]
    labels = [each["speaker"] for each in found if each]
    is_all = are_cues and all(found)
    brief = [label for label in labels if is_all or len(label.split()) <= _MOST_PLAIN_WORDS]
    expected = 2 * len(labels) > len(found) if are_cues else all(found)
    return speakers_among(labels, hints) | speakers_among(brief, hints, expected=expected)


def spoken(line: str, speakers: Collection[str]) -> tuple[str | None, str]:
    """A line's speaker, if it begins with one of these, and its words."""
    if (found := _LABELLED.match(line.strip())) and found["speaker"] in speakers:
        return found["speaker"], line.strip()[found.end() :]
    label, colon, words = line.strip().partition(":")
    return (label, words) if colon and label in speakers else (None, line)


def is_one_of(label: str, names: Collection[str]) -> bool:
    """`Tobias` and `Quill, Tobias` are both `Tobias Quill (he/him)`, but `Tobias's mum` is not."""
    words = set(re.findall(r"\w+", label.casefold()))
    is_anothers = _POSSESSIVE.search(_DEVICE.sub("", label))
    return any(
        wanted and wanted <= words and (not is_anothers or "s" in wanted)
        for wanted in (set(re.findall(r"\w+", name.casefold())) for name in names)
    )


def name_words(label: str) -> frozenset[str]:
    """The name without a class, pronouns or a device: `7B Tobias's iPad (he/him)` is Tobias."""
    words = re.findall(r"\w+", _DEVICE.sub("", ASIDE.sub("", label)).casefold())
    return frozenset(filter(str.isalpha, words))
