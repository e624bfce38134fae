"""Removing what is said of a student's identity, which the grader and critic must never see.

A word for an identity takes its clause with it, if the clause is about the writer. So the people
and the black marbles of a word problem stay. Nothing marks the place, since a marker would say
that there was something to hide.
"""

import re
from collections.abc import Callable, Iterator
from importlib.resources import files

from evenhand_ingest.redaction.clauses import (
    KIN,
    LINK,
    NEAR,
    OPENER,
    PLAIN_WORD,
    clause_end,
    clause_start,
    joined,
    subject_before,
    with_lead,
)
from evenhand_ingest.redaction.labels import is_small_talk, is_work
from evenhand_ingest.redaction.patterns import Sieve, pattern
from evenhand_ingest.redaction.vocabulary import (
    GIVEN_NAMES,
    IDENTITIES,
    SURNAMES,
    folded,
    is_a_typo,
    is_a_word,
)

_SIEVE = Sieve()
_STRETCH = 5000
_NATIONS = re.findall(
    r"^[a-z]{2}\t([a-z ]{4,}?)(?= \(| &|$)",
    (files("tzdata.zoneinfo") / "iso3166.tab").read_text(encoding="utf-8").lower(),
    re.MULTILINE,
)
_HOW = (
    r"(?:(?:an?|una?|the only|not|also|actually|just|really|very|kinda|kind of|pretty|super|still"
    r"|both|half|part|partly|partially|mostly|fully?|proud|practicing|like|new|young|little|south"
    r"|east|west|north|all|lowkey|literally|totally|basically|technically|legally|now|rlly|too|so"
    r"|\d/\d|\d{1,3}%|considered|raised|born|openly|dirt|muy|medio|mitad|de|bien|prob\w{0,4}"
    r"|def\w{0,7}|(?:one|1) of(?: the)?(?: only)?(?: \d| two| three| few)?|(?:freshman"
    r"|sophomore|junior|senior|grader) and|\d{1,2}(?:[ -]years?[ -]old| ?y/?o|th grade)?(?: and"
    r"|,)?) ){0,4}"
)
_WHO = rf"(?:{KIN}|i|we|you|u|yo)"
_I_AM = (
    rf"(?:(?P<plain>^were|i['’]?ma?|i(?: a)?m|we['’]re|you['’]?re|{_WHO} (?:is|are|r|was|were|es"
    r"|son)|(?:y )?(?:yo )?soy|somos|estoy|estamos|eres|(?:i )?(?:identif\w{1,4}|came out) as"
    r"|(?:my )?(?:race|gender|sex|ethnicity|background|skin|nationality)(?: is|:)|(?:^|me )being"
    rf"|(?:\w{{1,5}} )?of us (?:are|is))|ur|{KIN}['’]?s|(?:^|(?<=[.!?,] )|(?<=but )|(?<=btw )"
    r"|(?<=cuz )|(?<=bc ))(?:were|being|as(?= an? | the only)|proud|born|raised|am)"
    rf"|(?:{_WHO}|me) (?:\w{{2,9}} ){{0,3}}?being|(?:i|we) (?:\w{{3,6}} )?(?:look|sound"
    r"|feel(?: like)?|grew up|turned|became|be)|(?:i (?:\w{3,9} )?)?(?:myself|(?:has|have|put"
    r"|marked|listed|count(?:ed)?|call(?:s|ed)?) me)(?: down)?(?: as| under| in| with)?(?: the)?)"
)
_SAID_TO_BE = pattern(rf"(?<![\w'’]){_I_AM} (?P<how>{_HOW})\Z")
_ONE_MORE = pattern(
    rf"(?:(?:and|y|&|but|have|has|got|with|in|on|the|it['’]?s|we['’]?re) ){{0,3}}{_HOW}"
)
_NAMES_NO_THING = pattern(
    rf" *(?:$|[^\w '’-]|- |\d|(?:{LINK}|{OPENER}|{IDENTITIES['asides']}|in|at|from|who|like|my|if|x"
    r"|half|part|not|no|we|they|rn|now|right now|on my|nobody|everyone|people|ppl|dont|as|here)\b)"
)
_AN_IDIOM = pattern(
    r" (?:up|out|down|off|about|with|as a|on (?:the|th[ia]\w)|\w{3,12}ing)\b|(?<=poor) (?:at|in)\b"
)
_OF_A_PERSON = pattern(
    rf"[ /-](?:{IDENTITIES['people']}|{IDENTITIES['relatives']}|descent|heritage|roots|ancestry"
    r"|blood|culture|household|self|side of (?:my|the) fam\w*)\b|[ -]\w{3,8}s like (?:me|us)\b"
)
_OF_PEOPLE = pattern(rf" {IDENTITIES['people']}s\b")
_ON_A_FORM = pattern(r"\b(?:race|raza|ethnic\w*|gender|demographics?|sexuality|the form)\b")
_A_CATEGORY = pattern(r"(?:\d%?|\bthe|\bmany|\bof) \Z|\bp\(\Z")
_OF_A_THING = pattern(
    r" (?:food|restaurant|dollar|peso|money|fraction|numeral|number|calendar|flag|history|pyramid"
    r"|war|empire|method|multiplication|class|column|row|total)s?\b"
)
_OF_A_PROBLEM = pattern(r"(?: \w{2,12})? (?:problem|question|ramp|rate|column|row|table)s?\b")
_OPENS_A_CLAUSE = pattern(
    r" (?:(?:is|was|isn['’]?t|es)(?: not)? (?:my|mi|our|what (?:we|i))|(?:makes?|made) me)\b"
)
_OF_A_LESSON = pattern(
    r"['’]s| (?:teacher|class|homework|hw|test|quiz|exam|essay|paper|grade|book|project|club|next"
    r"|period|lit\w*|[1-4](?! (?:y|month|week))|(?:is )?(?:my )?(?:next|fav\w*|best|worst|last))\b"
)
_OF_SPEECH = pattern(
    r"\b(?:sp(?:eak|oke)|talk|habl|underst|entiend|know|translat|tradu|learn|aprend|fluent|lang"
    r"|idioma|home|casa|house|first|second|native|only|easier|better|not (?:\w{2,6} )?good|no good"
    r"|bad|poor|broken|little|poco|mucho|hard|difficult|new to|sorry|my english|mi ingl|no s[eé]"
    r"|(?:say|explain|th[io]\w{2,4}|count|read|writ|do|did|ask|put|math)\w{0,3}"
    r"(?: \w{1,8}){0,2} in\b|en espa)"
)
_FROM = pattern(
    r"\b(?:from|frm|in|de|en|left|country,?(?: is)?|pa[ií]s(?: es)?|(?:back|moved) to) (?:the )?\Z"
)
_OF_ORIGIN = pattern(
    r"\b(?:born|raised|grew|mov|c[ao]me|back (?:in|home)|school|live|origin|here|fled|left|arriv"
    r"|learn|country|pa[ií]s|immigra|refugee|student|family|soy|somos|vi?en|vin|llegu?[eéa]|nac"
    r"|crec|viv|(?:i['’]?m|am|i|is|are|r|were|we['’]re|was|es|son) (?:\w{3,9} )?(?:from|frm"
    r"|de)\b|(?:in|en) [\w ]{2,20},? (?:we|i|they|\w{3,9}mos)\b)"
)
_THEN_SELF = pattern(
    rf"(?: {PLAIN_WORD}){{0,7}}?(?:,? (?:me|my|i|i['’]?m|we|you|your|here|btw|rn)"
    r"|\W{1,3}(?:\w{2,7} )?i(?:['’]?m| am) one)\b"
)
_COUNTED = pattern(
    r"(?<!\bat )\b\d+%?(?: (?:for|under|in|is|as|are|to|on|with|the|was|of|who|that|have)){0,3} \Z"
)
_SUPPOSED = pattern(
    r"\b(?:if|suppose|imagine|pretend|assume|say|(?:probability|chance|odds|given)(?: that"
    r"| of)?) \Z"
)
_ASKS_WHO = pattern(
    r"\b(?:where (?:\w{1,4} )?(?:you|u|your \w{3,8}) (?:\w{4,10} )?(?:from|born)|(?:what|which) "
    r"(?:language|country)|(?:your|ur) (?:\w{4,6} )?(?:race|ethnicity|religion|gender|language)"
    r"|de d[oó]nde eres)[^.!\d]{0,40}$"
)
_THE_WRITER = ("self", "family", "dropped")
_Mention = re.Match[str]
_Rule = Callable[[_Mention], bool]


def _before(words: re.Pattern[str], found: _Mention) -> re.Match[str] | None:
    return words.search(found.string, max(0, found.start() - NEAR), found.start())


def _after(words: re.Pattern[str], found: _Mention) -> bool:
    return bool(words.match(found.string, found.end()))


def _near(words: re.Pattern[str], found: _Mention) -> bool:
    start, end = found.start() - NEAR // 2, found.end() + NEAR // 2
    return bool(words.search(found.string, max(0, start), end))


def _whose(found: _Mention) -> str | None:
    """Nobody's in `i got 12 for asthma`, where it heads a column."""
    if _after(_OPENS_A_CLAUSE, found):
        return "self"
    subject = subject_before(found.string, found.start())
    return subject and ("other" if _before(_COUNTED, found) else subject.lastgroup)


def _is_own(found: _Mention, *, or_yours: bool = True) -> bool:
    whose = _whose(found)
    if whose in _THE_WRITER or (whose == "you" and or_yours):
        return True
    return (not whose and _after(_THEN_SELF, found)) or is_small_talk(found.string, *found.span())


def _is_no_category(found: _Mention) -> bool:
    """A parent may write `she has dyslexia`."""
    return _whose(found) != "other" or not is_work(found.string, *found.span())


def _is_of_their_life(found: _Mention) -> bool:
    """Not in `i solved the insulin problem`."""
    return not (_before(_A_CATEGORY, found) and _after(_OF_A_PROBLEM, found)) and _is_own(found)


def _is_who_they_are(found: _Mention) -> bool:
    if _after(_OF_A_THING, found):
        return False
    if _before(_A_CATEGORY, found) and not _after(_OF_A_PERSON, found):
        return is_small_talk(found.string, *found.span())
    return bool(_before(_SAID_TO_BE, found)) or _is_own(found, or_yours=False)


def _is_their_trait(found: _Mention) -> bool:
    """As in `im black` and `the only black girl in my class`, but not `i am a black cube`."""
    if _after(_OF_A_THING, found):
        return False
    if said := _before(_SAID_TO_BE, found):
        is_complete = said["plain"] and not re.search(r"\b(?:an?|the)\b", said["how"])
        if (is_complete or _ends_the_phrase(found)) and not _after(_AN_IDIOM, found):
            return True
    if _after(_OF_PEOPLE, found):
        return is_small_talk(found.string, *found.span())
    is_of_a_person = _after(_OF_A_PERSON, found) or _near(_ON_A_FORM, found)
    return is_of_a_person and _is_own(found, or_yours=False)


def _is_their_gender(found: _Mention) -> bool:
    if said := _before(_SAID_TO_BE, found):
        return bool(said["plain"]) or _ends_the_phrase(found)
    return _near(_ON_A_FORM, found) and _is_own(found, or_yours=False)


def _ends_the_phrase(found: _Mention) -> bool:
    return any(_after(words, found) for words in (_NAMES_NO_THING, _OF_A_PERSON, _OF_PEOPLE))


def _is_their_language(found: _Mention) -> bool:
    return _near(_OF_SPEECH, found) and not _after(_OF_A_LESSON, found) and _is_own(found)


def _is_their_country(found: _Mention) -> bool:
    is_placed = _before(_FROM, found) and not _after(_OF_A_LESSON, found)
    if is_placed and _near(_OF_ORIGIN, found):
        return _is_own(found)
    return (
        bool(is_placed)
        and _whose(found) in _THE_WRITER
        and is_small_talk(found.string, *found.span())
    )


def _is_unlisted(found: _Mention) -> bool:
    word = folded(found["word"])
    if found["lead"] and not _ends_the_phrase(found):
        return False
    return not (is_a_word(word) or is_a_typo(word) or word in GIVEN_NAMES or word in SURNAMES)


def _words(*forms: str) -> re.Pattern[str]:
    """For text in lower case, in which a long list is far quicker to look for."""
    return _SIEVE.pattern(rf"(?<![\w'’])(?:{'|'.join(forms)})(?!\w)", re.NOFLAG)


# An amount that the student goes on to work with stays, but not whose it is.
_EARNINGS = _words(
    rf"(?:(?:{KIN}|we) (?:(?:only|barely) (?:makes?|earns?|gets?)|(?:makes?|earns?|made|live on"
    r"|gana\w{0,3}|brings? (?:in|home))(?=[^.?]{1,30}\d(?:k|(?: dollars| mil)? (?:a|per|al) "
    rf"(?:year|yr|month|a[ñn]o|mes))\b))|(?:(?:our|my) |{KIN}['’]?s? )(?:household |family['’]?s? "
    r"|annual )?(?:income|salary) (?:is|was))(?: (?:like|about|only|around|under|over|less than"
    r"|maybe|como)){0,2}(?: \$?\d[\d,.]{0,9}k?(?: dollars| mil)?(?: (?:an?|per"
    r"|al) \w{2,5})?(?![\w,.]?\d)\b(?![^.\n]{0,80}\d|.{0,80}\b(?:what|how|cu[aá]nto))"
    r"|(?= \$?\d))"
)
# No list has every people, tongue or illness. Here the clause says what kind of word comes next,
# and it counts if no dictionary of everyday words has it.
_UNLISTED = _words(
    rf"(?:(?:i['’]?m|i am|soy) {_HOW}(?=\w{{2,20}}(?:ese|ish|[ai]an|ic|ist|ite|[eñ][oa])\b)"
    rf"|(?P<lead>we['’]re|we (?:are|r)|^were|(?:family|parents) (?:is|are|r)|somos) {_HOW}"
    r"|i(?:['’]?m| am) (?:half|part|full|an? (?:practicing|proud)) |i take (?=\w{6,20} for)"
    rf"|{_WHO} (?:\w{{3,8}} )?(?:speaks?|celebrates?|observes?|worships?) (?:\w{{2,6}} )??"
    r"|(?:i(?:['’]?ve)? (?:\w{3,8} )?(?:ha(?:ve|s|d)|got|suffers? from)|tengo|my) "
    r"(?:\w{1,9} ){0,2}?(?=\w{2,20}(?:itis|osis|(?:em|alg|pleg|phob|x|phas|phren|ton|op|pen"
    r"|somn)ia|pathy|ism|psy|oma|ismo)\b)"
    r"|habl(?:o|amos) )(?P<word>[^\W\d]{4,24})"
)
_RULES: tuple[tuple[re.Pattern[str], _Rule], ...] = (
    (_words(rf"{IDENTITIES['plainly_own']}s?"), _is_no_category),
    (_words(rf"{IDENTITIES['topics']}s?"), _is_of_their_life),
    (_words(rf"{IDENTITIES['only_people']}(?:e?s)?"), _is_who_they_are),
    (_words(rf"{IDENTITIES['gendered']}s?"), _is_their_gender),
    (_words(IDENTITIES["also_things"]), _is_their_trait),
    (_words(IDENTITIES["languages"]), _is_their_language),
    (_words(IDENTITIES["countries"], *_NATIONS), _is_their_country),
    (_words(IDENTITIES["of_a_family"]), lambda found: _whose(found) == "family"),
    (_words(IDENTITIES["of_oneself"]), lambda found: _whose(found) in _THE_WRITER),
    (_EARNINGS, lambda _: True),
    (_UNLISTED, _is_unlisted),
)


def without_disclosures(text: str, asked: str = "") -> str:
    """Empty, if the text held nothing else. `asked` is the message before."""
    lowered = text.replace("İ", "I").lower()  # which would otherwise become two characters
    if not _SIEVE.catches(lowered):
        return text
    is_a_reply = len(text) < NEAR and bool(_ASKS_WHO.search(asked[-NEAR:]))
    kept: list[str] = []
    place = 0
    for found, discloses in _mentions(lowered):
        if found.end() <= place:
            continue
        is_expected = is_a_reply or (bool(kept) and _continues(found, place))
        if not ((is_expected and discloses is not _is_unlisted) or discloses(found)):
            continue
        start = place if is_expected and kept else max(place, _remark_start(found))
        if not _is_supposed(found, start, discloses):
            kept.append(text[place : with_lead(text, start, place)])
            place = clause_end(text, found.end())
    return joined([*kept, text[place:]]) if kept else text


def _mentions(text: str) -> Iterator[tuple[_Mention, _Rule]]:
    """A stretch at a time, because no other thread runs while a pattern is being sought."""
    for start in range(0, len(text), _STRETCH):
        end = start + _STRETCH
        mentions = [
            (found, rule)
            for words, rule in _RULES
            for found in words.finditer(text, start, end + 4 * NEAR)
            if found.start() < end
        ]
        yield from sorted(mentions, key=lambda mention: mention[0].start())


def _continues(found: _Mention, place: int) -> bool:
    """As `black` does in `im gay and black`."""
    is_next = found.start() - place < NEAR and _ONE_MORE.fullmatch(
        found.string, place, found.start()
    )
    return bool(is_next) and _ends_the_phrase(found)


def _remark_start(found: _Mention) -> int:
    if said := _before(_SAID_TO_BE, found):
        return said.start()
    subject = subject_before(found.string, found.start())
    if _after(_OPENS_A_CLAUSE, found) and not (subject and subject.end() + 1 == found.start()):
        return found.start()
    return clause_start(found.string, found.start(), subject)


def _is_supposed(found: _Mention, start: int, rule: _Rule) -> bool:
    """A problem may say `if I am a girl`, but not `if im undocumented`."""
    if rule in (_is_no_category, _is_of_their_life, _is_who_they_are) and _whose(found) != "you":
        return False
    return bool(_SUPPOSED.search(found.string, max(0, start - NEAR), start))
