"""Names that nobody listed, but that people give: `my name is Dana Quill`, `Hi Dana!`.

The people of a word problem are introduced in none of these ways, and so they stay.
"""

import re
from collections.abc import Iterator

from evenhand_ingest.redaction.names import (
    ALSO_WORDS,
    GIVEN_NAMES,
    NOT_NAMES,
    SURNAMES,
    TITLE_OR_PARTICLE,
    folded,
)

_NEAR = 80
_TITLE = r"(?:mrs?|ms|miss|mx|dr|coach|profe|mister|sra?|se[ñn]ora?|maestr[oa])\.? ?"
_RELATIVE = (
    r"(?:(?:best|little|big|older|younger|baby|twin|step|math|science|old|lil|half|foster"
    r"|mejor) ?)?"
    r"(?:mom|mum|mama|dad|mother|father|sister|sis|brother|bro|cousin|aunt|auntie|uncle|grandma"
    r"|grandpa|grandmother|grandfather|guardian|teacher|tutor|counselor|principal|coach|friend|bff"
    r"|classmate|partner|neighbou?r|boyfriend|girlfriend|son|daughter|twin|niece|nephew|nana|granny"
    r"|mommy|daddy|aunty|babysitter|bestie|case manager|therapist|bf|gf|caseworker"
    r"|godmother|mam[aá]|pap[aá]|mami|papi"
    r"|madre|padre|(?:herman|hermanit|abuel|abuelit|prim|amig|maestr|t[ií])[oa]|profe(?:sora?)?)"
)
_WORD = r"[^\W\d_][^\W\d_]{0,30}(?:['’-][^\W\d_]{2,30})?"
# It only looks ahead, since the words after a name may introduce another.
_NAME_AHEAD = rf"(?:(?:{_TITLE})(?<=[. ]))?(?=(?P<name>{_WORD}(?: {_WORD}){{0,3}}))"
_NAME = rf"(?:(?:{_TITLE})(?<=[. ]))?(?P<name>{_WORD}(?: {_WORD}){{0,2}})"
# After these, a name is expected in any letter case.
_SURE = re.compile(
    r"\b(?:(?:my|mi) (?:(?:full|real|first|last|middle|nick|preferred|actual|whole|legal|new) ?)?"
    r"(?:name|nmae|naem|nombre|apodo)"
    r"(?:['’]?s| is| es|:|(?= \w+\W*$| \w+ (?:i|im|and)\b))"
    r"(?: actually| really| just| not \w{2,20},? it['’]?s)?|and my last is|^call me"
    rf"|(?:{_RELATIVE}(?:['’]?s)?|her|his) (?:(?:full|first|last) )?name(?:['’]?s| is|:)"
    rf"|my {_RELATIVE} is (?:called|named)|^(?:(?:full|first|last|student) )?name:|(?:sur"
    r"|last )name is"
    r"|^(?:the )?name(?:['’]?s| is)"
    rf"|(?:first|last|middle|nick) ?name(?: is|:)?|{_RELATIVE},? (?:is )?(?:named|se llama)"
    rf"|an? {_RELATIVE} called|(?:mi )?apellido es|me dicen|ll[aá]mame|name is spel(?:led|t)"
    r"|me llamo|it['’]?s me,?|i go by|i['’]?m called|(?:put|under|signed in as|logged in as) name"
    r"|(?:can|just|pls|please|they|everyone|people|ppl|u|you|friends|family|mom|dad) calls? me"
    r"(?: big| lil| little)?"
    rf"|(?:my (?:math )?teacher(?: is)?,?|hi+|hey+|hello|thanks|thx|ty|thank (?:you|u)|bye+"
    rf"|i['’]?m|i am),?(?= {_TITLE}(?<=[. ])))"
    rf" {{1,3}}{_NAME_AHEAD}",
    re.IGNORECASE,
)
# After these, only a capital shows one.
_LIKELY = re.compile(
    r"\b(?:i['’]?m|i am|soy|call me|this is(?= \w{3,20},? i['’]?m\b)|"
    r"(?:good|great|nice) (?:job|work)|well done"
    r"|(?:my|the) name|spel(?:led|t)|gracias|adi[oó]s|(?:signed|logged) in as|i['’]?m not"
    r"|hi+|hey+|hello|hola|(?:good)?bye+|thanks|thank you|welcome(?: back)?"
    r"|good (?:morning|afternoon)"
    rf"),? {{1,3}}{_NAME_AHEAD}",
    re.IGNORECASE,
)
# Or its place: all that is said after a greeting, as in `hi im dana`.
_AFTER_A_GREETING = re.compile(
    rf"\b(?:hi+|hey+|hello+|hola|yo|sup|hiya|buenas)(?: there)?\W{{1,3}}"
    rf"(?:i['’]?m|i am|soy|this is|it['’]?s) {_NAME}",
    re.IGNORECASE,
)
_BEFORE_AN_ASIDE = re.compile(
    rf"\b(?:i['’]?m|i am|this is|^soy|it['’]?s(?= (?-i:[A-Z][a-z]{{3}}))) {_NAME},? "
    r"(?:y (?:tengo|necesito)|btw|by the way|nice to meet|what['’]?s (?:ur|your)"
    r"|from (?:\d+th|period|mr|ms|class)|and i(?:['’]?m)?\b|in \d+th)",
    re.IGNORECASE,
)
_WHOSE = r"(?:my (?:mom|dad|sister|brother)['’]?s|my|our|mi|(?:i['’]?m|is) (?:his|her))"
_SOMEONE_CLOSE = re.compile(
    rf"\b(?:{_WHOSE} {_RELATIVE}(?:,|(?: last \w{{4}})? was| is| es(?: la| el)?|['’]?s)?"
    rf"|(?:sit next to"
    rf"|sit with)|auntie|aunty|t[ií][oa]) {_NAME}",
    re.IGNORECASE,
)
# Between a relative and a verb there is room only for a name, whatever its case.
_DOES = (
    r"(?:is|was|has|had|says?|said|told|tells|keeps|thinks|wants|needs|helps|helped|showed|taught"
    r"|got|did|does|gave|took|knows|uses|used|lets|asked|works|lives|loves|hates|would|"
    r"likes|made|(?:does|did|is|ca|wo)n['’]?t|can|will|already"
    r"|just|always|are|dice|dijo|nos|me (?:ayuda|dijo|ense\w{2,3})|est[aá]|tiene)"
)
_BEFORE_A_VERB = re.compile(
    rf"\b(?:{_WHOSE} {_RELATIVE}|miss|coach|maestr[oa]|se[ñn]ora?|profe),? "
    rf"(?P<name>{_WORD}(?: {_WORD})??),? {_DOES}\b",
    re.IGNORECASE,
)
_IS_MINE = re.compile(
    rf"(?:^|(?<=[.!?,] )|(?<=ask ))(?!ask )(?P<name>{_WORD}(?: {_WORD})??),? "
    r"(?:is|es|s?he['’]?s|that['’]?s) (?:my|mi) "
    rf"(?:{_RELATIVE}|(?:\w{{4,6}} ?)?name|nombre)\b",
    re.IGNORECASE,
)
_BACK_AGAIN = re.compile(
    rf"\b(?:it['’]?s|this is) (?P<name>{_WORD}) "
    r"(?:(?:again )?from (?:yesterday|earlier|period|mr|ms)|i['’]?m back)",
    re.IGNORECASE,
)
# The Mr. Jones of a word problem has a capital and gives "us" nothing. Nor is it `40 ms later`.
_TITLED = re.compile(
    r"(?<![\w/])(?<!\d )(?:(?-i:mrs?|ms|mx)|(?:mrs?|ms|mx)(?=\S? ?\S{2,30} (?:\w{2,12} (?:us|me)\b"
    rf"|said|says|is my|never|doesn|didn|assigned)))(?:\. ?| )(?P<name>{_WORD})",
    re.IGNORECASE,
)
# As on the telephone. `This is Pascal's triangle` and `Slope here` are not, so it takes a known
# given name, or else two capitals.
_ANNOUNCED = re.compile(rf"\b(?:this is|it['’]?s(?= {_WORD} {_WORD})) {_NAME}", re.IGNORECASE)
_PRESENT = re.compile(
    rf"(?:^|(?<=[.!?,] )|(?<=\bhi )|(?<=\bhey )|(?<=\bhello ))(?=(?P<name>{_WORD}"
    rf"(?: {_WORD}){{0,2}}?),? (?:here|speaking)\b)",
    re.IGNORECASE,
)
_SIGNED = re.compile(
    rf"(?:(?:^|(?<![\d)])\s)[-–—~] ?|\b(?:sincerely|regards|signed|from,|(?<=, )from|love,),? )"
    rf"{_NAME}\W{{0,3}}$",
    re.IGNORECASE,
)
_AS_ON_A_PAPER = re.compile(rf"^{_NAME},? (?:\d\d?th grade|(?:period|grade) \d)", re.IGNORECASE)
_GREETING = re.compile(r"(?:hi+|hey+|hello|hola|welcome)\b", re.IGNORECASE)
# Later in a chat, it would be `Multiply here`.
_ARRIVED = re.compile(rf"^(?:(?:hi+|hey+|hello)\W{{1,3}})?(?P<name>{_WORD}) here\b", re.IGNORECASE)
_TAKES_LEAVE = re.compile(r"\b(?:thanks|thank (?:you|u)|thx|ty|bye+|gracias)\b", re.IGNORECASE)
_A_TERM = re.compile(
    r"(?i)['’]s\b|\b(?:theorem|formula|rule|law|form|property|method|triangle|equations?|functions?"
    r"|algebra|math|calc\w*|geometry|notation|identity|series|sequence|test|academy|value"
    r"|division|standard|common|unit|rates?|numbers?|order|deviation|distribut\w+|trig\w*"
    r"|statistics|probability|square|root|factor\w*|intercept|angles?|line|graph)\b"
)
_ASKS_THE_NAME = re.compile(
    r"\b(?:your|ur) name\b[^.!]{0,20}$|\bcall (?:you|u)\W*$|te llamas", re.IGNORECASE
)
_A_REPLY = re.compile(rf"^(?:(?:it['’]?s|i['’]?m|i am|soy) )?{_NAME}\W*$", re.IGNORECASE)
# Not Emily, Jared or Mohamed.
_A_VERB = re.compile(r"\w{3}ing$|\w\w(?<!am|mm|hm|ar|fr)ed$|(?:al|ful|ab|ct|te|se|st)ly$")
_A_COMMON_NOUN = re.compile(r"\w{3}(?:[^aiou\W]s|[st]ion|ment)$")
_COULD_INTRODUCE = re.compile(
    r"na?m|naem|nombre|llamo|grade|period|"
    r"apodo|miss|maestr|se[ñn]or|go by|call|teacher|my |s me|here|speaking|sincerely"
    r"|regards|signed|logged|spel|from|love,|mi |our |sit |aunt|t[ií][oa] |llama|dicen"
    r"|apellido|gracias"
    r"|adi[oó]s|\bit['’]?s|[-–—~] ?[^\W\d]{2}|\bm[rsx]"
    r"|\b(?:h[ieo]|th[aix]|ty|bye|good|welcome|i['’]?m|i am|soy|this is)"
)
_SENTENCE_ENDS = re.compile(
    r"\s*(?:$|[^\w\s=+*/^(-]|(?:and|here|btw|lol|i|im|from|nice|again|speaking|in|can|my|ur"
    r"|whats?|how|is|do|but|not|with|on|y|necesito|tengo|no|need"
    r"|your)\b)",
    re.IGNORECASE,
)
_NEED_A_WHOLE_NAME = (_ANNOUNCED, _PRESENT, _SIGNED, _AS_ON_A_PAPER)
_IN_APPOSITION = (_BEFORE_A_VERB, _IS_MINE, _BACK_AGAIN)
_MAY_GO_ON = (_SURE, _BEFORE_AN_ASIDE, _SOMEONE_CLOSE, _TITLED, *_IN_APPOSITION)


def introduced(text: str, asked: str = "") -> Iterator[str]:
    """`asked` is the message before."""
    patterns = [_A_REPLY] if _ASKS_THE_NAME.search(asked[-_NEAR:]) else []
    if not asked or _GREETING.match(asked):
        patterns.append(_ARRIVED)
    if _COULD_INTRODUCE.search(text.lower()):
        patterns += (_SURE, _LIKELY, _AFTER_A_GREETING, _BEFORE_AN_ASIDE, _SOMEONE_CLOSE)
        patterns += (_TITLED, *_IN_APPOSITION, *_NEED_A_WHOLE_NAME)
    for pattern in patterns:
        for found in pattern.finditer(text):
            words = _leading_names(
                found["name"], sure=pattern is _SURE, capitals=pattern in (_LIKELY, _SOMEONE_CLOSE)
            )
            end = found.start("name") + len(" ".join(words))
            if pattern is _SIGNED:
                if not _is_a_signature(words, text):
                    continue
            elif pattern in _NEED_A_WHOLE_NAME and not _is_whole(words, text[end : end + 2]):
                continue
            if words and (pattern in _MAY_GO_ON or _SENTENCE_ENDS.match(text, end)):
                yield " ".join(words)


def _is_a_signature(words: list[str], text: str) -> bool:
    """Not `- Unit Rates`."""
    if not words or _A_TERM.search(" ".join(words)):
        return False
    return _is_familiar(words) or bool(words[0].istitle() and _TAKES_LEAVE.search(text[-_NEAR:]))


def _is_whole(words: list[str], after: str) -> bool:
    if not words or _A_TERM.search(" ".join(words) + after):
        return False
    is_capitalised = len(words) > 1 and all(w[0].isupper() and not w.isupper() for w in words)
    return is_capitalised or _is_familiar(words)


def _is_familiar(words: list[str]) -> bool:
    surnames = (word for word in map(folded, words[1:2]) if word not in ALSO_WORDS)
    return folded(words[0]) in GIVEN_NAMES or any(word in SURNAMES for word in surnames)


def _leading_names(said: str, *, sure: bool, capitals: bool) -> list[str]:
    words: list[str] = []
    if _is_familiar(said.split(" ")):
        capitals = False
    for word in said.split(" "):
        plain = folded(word)
        expected = plain in GIVEN_NAMES or (plain in SURNAMES if words else sure)
        needs_capital = (
            capitals or (words and words[0].istitle()) or (plain in ALSO_WORDS and not expected)
        )
        if (
            plain in NOT_NAMES
            or len(plain) == 1
            or TITLE_OR_PARTICLE.fullmatch(plain)
            or (needs_capital and not word[0].isupper())
            or (not expected and _A_VERB.search(plain))
            or (not expected and not words and word.islower() and _A_COMMON_NOUN.search(plain))
        ):
            break
        words.append(word)
    return words
