"""Names that nobody listed, but that people give: `my name is Dana Quill`, `Hi Dana!`.

The people of a word problem are introduced in none of these ways, and so they stay.
"""

import re
from collections.abc import Iterator

from evenhand_ingest.redaction.names import ALSO_WORDS, NOT_NAMES, TITLE_OR_PARTICLE, folded

_NEAR = 80
_TITLE = r"(?:mrs?|ms|miss|mx|dr|coach|profe)\.? ?"
_WORD = r"[^\W\d_][^\W\d_]{0,30}(?:['’-][^\W\d_]{2,30})?"
_NAME = rf"(?:(?:{_TITLE})(?<=[. ]))?(?P<name>{_WORD}(?: {_WORD}){{0,2}})"
# After these, a name is expected in any letter case.
_SURE = re.compile(
    r"\b(?:(?:my|mi) (?:(?:full|real|first|last|middle|nick) ?)?(?:name|nmae|naem|nombre)"
    r"(?:['’]?s| is| es|:|(?= \w+\W*$))"
    r"|my (?:mom|mum|dad|mother|father|sister|brother|teacher|friend|tutor)"
    r"(?:['’]?s)? name(?:['’]?s| is)"
    r"|^(?:the )?name(?:['’]?s| is)"
    r"|me llamo|it['’]?s me,?|i go by|i['’]?m called"
    r"|(?:can|just|pls|please|they|everyone|people|ppl|u|you|friends) calls? me"
    rf"|(?:my (?:math )?teacher(?: is)?,?|hi+|hey+|hello|thanks|thx|ty|thank (?:you|u)|bye+"
    rf"|i['’]?m|i am),?(?= {_TITLE}(?<=[. ])))"
    rf" {{1,3}}{_NAME}",
    re.IGNORECASE,
)
# After these, only a capital shows one.
_LIKELY = re.compile(
    r"\b(?:i['’]?m|i am|soy|call me"
    r"|hi+|hey+|hello|hola|(?:good)?bye+|thanks|thank you|welcome(?: back)?"
    r"|good (?:morning|afternoon)"
    rf"),? {{1,3}}{_NAME}",
    re.IGNORECASE,
)
# Or its place: all that is said after a greeting, as in `hi im dana`.
_AFTER_A_GREETING = re.compile(
    rf"\b(?:hi+|hey+|hello|hola)\W{{1,3}}(?:i['’]?m|i am|soy|this is|it['’]?s) {_NAME}",
    re.IGNORECASE,
)
_BEFORE_AN_ASIDE = re.compile(
    rf"\b(?:i['’]?m|i am|this is) {_NAME},? (?:btw|by the way|nice to meet|what['’]?s (?:ur|your)"
    r"|from (?:\d+th|period|mr|ms|class)|and i(?:['’]?m)?\b|in \d+th)",
    re.IGNORECASE,
)
_SOMEONE_CLOSE = re.compile(
    rf"\bmy (?:best )?(?:friend|sister|brother|cousin|mom|dad|classmate|partner|teacher),? {_NAME}",
    re.IGNORECASE,
)
_ASKS_THE_NAME = re.compile(
    r"\b(?:your|ur) name\b[^.!]{0,20}$|\bcall (?:you|u)\W*$|te llamas", re.IGNORECASE
)
_A_REPLY = re.compile(rf"^(?:(?:it['’]?s|i['’]?m|i am|soy) )?{_NAME}\W*$", re.IGNORECASE)
# Not Emily, Jared or Mohamed.
_A_VERB = re.compile(r"\w{3}ing$|\w\w(?<!am|mm|hm|ar|fr)ed$|(?:al|ful|ab|ct|te|se|st)ly$")
_COULD_INTRODUCE = re.compile(
    r"na?m|naem|nombre|llamo|go by|call|teacher|my |s me"
    r"|\b(?:h[ieo]|th[aix]|ty|bye|good|welcome|i['’]?m|i am|soy|this is)"
)
_SENTENCE_ENDS = re.compile(
    r"\s*(?:$|[^\w\s=+*/^(-]|(?:and|here|btw|lol|i|im|from|nice)\b)", re.IGNORECASE
)


def introduced(text: str, asked: str = "") -> Iterator[str]:
    """`asked` is the message before."""
    patterns = [_A_REPLY] if _ASKS_THE_NAME.search(asked[-_NEAR:]) else []
    if _COULD_INTRODUCE.search(text.lower()):
        patterns += (_SURE, _LIKELY, _AFTER_A_GREETING, _BEFORE_AN_ASIDE, _SOMEONE_CLOSE)
    for pattern in patterns:
        for found in pattern.finditer(text):
            words = _leading_names(
                found["name"], sure=pattern is _SURE, capitals=pattern in (_LIKELY, _SOMEONE_CLOSE)
            )
            end = found.start("name") + len(" ".join(words))
            if words and (
                pattern in (_SURE, _BEFORE_AN_ASIDE, _SOMEONE_CLOSE)
                or _SENTENCE_ENDS.match(text, end)
            ):
                yield " ".join(words)


def _leading_names(said: str, *, sure: bool, capitals: bool) -> list[str]:
    words: list[str] = []
    for word in said.split(" "):
        plain = folded(word)
        expected = sure and not words
        needs_capital = (
            capitals or (words and words[0].istitle()) or (plain in ALSO_WORDS and not expected)
        )
        if (
            plain in NOT_NAMES
            or len(plain) == 1
            or TITLE_OR_PARTICLE.fullmatch(plain)
            or (needs_capital and not word[0].isupper())
            or (not expected and _A_VERB.search(plain))
        ):
            break
        words.append(word)
    return words
