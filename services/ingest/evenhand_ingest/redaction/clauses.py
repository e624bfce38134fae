"""Whom a clause is about, and where it starts and ends, in chat that has little punctuation."""

import re
from itertools import takewhile

from evenhand_ingest.redaction.labels import DROPPED_I
from evenhand_ingest.redaction.patterns import pattern
from evenhand_ingest.redaction.vocabulary import IDENTITIES

NEAR = 120
KIN = (
    r"(?:(?:(?:both |me and |all |toda )?(?:my|our|your|ur|mis?) "
    r"|(?<!his )(?<!her )(?<!eir )(?<!['’]s )(?<!the )(?<!\ba )(?<!\d )(?<!each ))"
    rf"(?:whole |little |big |step ?)?{IDENTITIES['relatives']}"
    rf"(?: and (?:i|me|{IDENTITIES['relatives']}))?)"
)
_MATH = (
    r"(?:zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|hundred|[xy]|plus"
    r"|minus|times|equals?|add(?:ed)?|subtract\w{0,3}|multipl\w{1,3}|divided?|answer|slope|squared"
    r"|negative|percent|probability|twice|thirds?|fourths?|sum|angles?|numerator|denominator"
    r"|equation|expression|factor)"
)
LINK = r"(?:and|but|so|because|bc|cuz|cause|since|y|pero|porque)"
OPENER = (
    r"(?:i|i['’]?m|is (?:it|that|this)|it['’]?s|can|could|would|will|do (?:i|you|u|we)|does|what\w?"
    r"|how|why|where|which|let['’]?s|pls|please|ok|okay|anyways?|btw|lol|fyi|tho)"
)
PLAIN_WORD = rf"(?!(?:{_MATH}|{LINK})\b)[^\W\d]{{1,21}}(?:['’/-][^\W\d]{{1,12}})?\b"
_SUBJECT = pattern(
    rf"(?<![\w'’])(?:(?P<family>{KIN}(?:['’]?s)?|we(?:['’]?(?:re|ve))?(?<!were)|our|somos|estamos"
    r"|(?:no )?tenemos|recibimos|vivimos|vamos|nuestr[oa]|hablamos|v[ie]nimos|llegamos"
    r"|(?:^|(?<=[.!?,] )|(?<=cuz )|(?<=bc )|(?<=but )|(?<=sorry ))were)"
    r"|(?P<self>i(?:['’]?(?:m|ve))?|my|myself|me(?! is )|(?<!the )us|this student|yo|mis?|nos"
    r"|(?:y )?(?:no |solo )?(?:tengo|soy|estoy|uso|tomo|recibo|vivo|voy|sufro|padezco|hablo"
    r"|entiendo|vengo|vine|llegu[eé]|nac[ií]|crec[ií]|aprend[ií]|necesito|puedo|quiero)|no s[eé])"
    rf"|(?P<you>you(?:['’]?(?:re|ve)|r)?|ur?|eres)|(?P<dropped>{DROPPED_I})|(?P<other>s?he(?! ?/"
    r"| and h[ei][rm])|th[eo]se|many|who|which|students|people(?! from)|kids|patients|adults|find"
    r"|number|count(?:ed)?(?! in)|ones|pick(?:ed)?|cho+se|th(?:ink|ought)(?! i[nt])"
    r"|believe(?! in)|learned that|chance|probability|percent\w{0,3}|ratio|population|survey"
    r"|problem says|question says|fl(?:y|ies|ight)|distance|travels?|\d+%|\d+ (?:of|are|is|were"
    r"|ha[sv]e?|speaks?)))(?!\w)"
)
_GOES_ON = pattern(r"(?:(?<=, )|(?<=and ))(?!just )")
_SENTENCE_END = re.compile(r".*(?:[.!?;] |\n)", re.DOTALL)
_SO_FAR = pattern(rf"(?<![\w'’])(?:(?!(?:btw|fyi|lol)\b){PLAIN_WORD}[ /-]){{1,8}}\Z")
_AN_OBJECT = pattern(
    r"\b(?:(?:of|to|in|on|at|for|with|from|about|en|de|con|got|get|ha(?:ve|s|d)|took|take|use|lost"
    r"|forgot|need|ignores?) (?:my|our|mis?|your|ur)|\w+ (?:me|us|myself))\Z"
)
_PAUSE = r"[ ,:;–—]|- "
_ASIDE = rf"{IDENTITIES['asides']}\b"
# In the middle of a sentence, `that too` ends what came before.
_LEADS_UP = pattern(
    r"(?:^|(?<=[.!?,;] )|(?<![\w'’])(?!(?:that|too|as well|well|tho|though|i see|i know|lol)\b))"
    rf"(?:{_ASIDE}(?:{_PAUSE}){{1,3}}){{1,5}}\Z"
)
# The rest of the clause, what it is given as the reason for, and what trails it.
_ENDINGS = (
    pattern(
        r"(?: \([^\d()]{1,40}\)| (?:says|said|lets|means|gives)(?: that)? (?:i|me)(?: can)?\b"
        rf"|['’]s\b| and (?:her|him|them|lunch)\b|(?:-| (?!{OPENER}\b)){PLAIN_WORD}){{0,20}}"
    ),
    pattern(
        rf",? (?:so|which|that['’]?s why)(?: (?!(?:{_MATH}|what\w?|how|is (?:it|that"
        r"|this))\b)[^\W\d]{1,20}(?:['’]\w{1,2})?\b){1,20}+(?= *(?:$|[.!\n]))"
    ),
    pattern(
        rf"(?: (?!that\b|i know|i see|i under){_ASIDE}(?!['’])"
        rf"|(?:{_PAUSE}){{1,3}}{_ASIDE}(?=[.!]|$)){{0,4}}"
    ),
    pattern(rf"(?:{_PAUSE}|[.!?](?!\d)|[\U0001f300-\U0001faff]){{0,12}}"),
)


def subject_before(text: str, place: int) -> re.Match[str] | None:
    """The nearest in the sentence. Its `lastgroup` says which kind it is."""
    start = max(0, place - NEAR)
    if earlier := _SENTENCE_END.match(text, start, place):
        start = earlier.end()
    nearest = None
    found = _SUBJECT.finditer(text, start, place + NEAR)
    for subject in takewhile(lambda subject: subject.start() <= place, found):
        # `12 of them are tall, have asthma` drops no "I".
        goes_on = subject.lastgroup == "dropped" and _GOES_ON.match(text, subject.start())
        if not (goes_on and nearest and nearest.lastgroup == "other"):
            nearest = subject
    return nearest


def clause_start(text: str, place: int, subject: re.Match[str] | None) -> int:
    """Never before any math."""
    so_far = _SO_FAR.search(text, max(0, place - NEAR), place)
    start = so_far.start() if so_far else place
    if subject and subject.lastgroup != "other" and subject.end() >= start:
        first_word = subject.start() + len(subject[0].split()[0])
        if not _AN_OBJECT.search(text, start, first_word):
            return subject.start()
    return start


def with_lead(text: str, start: int, earliest: int) -> int:
    """Takes in a `by the way`, which would point to the gap."""
    lead = _LEADS_UP.search(text, max(earliest, start - NEAR), start)
    return lead.start() if lead else start


def clause_end(text: str, place: int) -> int:
    for ending in _ENDINGS:
        place = more.end() if (more := ending.match(text, place)) else place
    return place


def joined(pieces: list[str]) -> str:
    """With no comma, dash or bracket left hanging, and no two numbers run together."""
    said: list[str] = []
    for place, whole in enumerate(pieces):
        piece = whole.removeprefix(")").lstrip() if place else whole
        if place < len(pieces) - 1:
            piece = piece.removesuffix("(").removesuffix(" - ").rstrip(" \n,:;–—")
        if piece.strip(" .!?"):
            apart = ", " if said and said[-1][-1] not in ".!?" else " "
            said += (apart, piece) if said else (piece,)
    return "".join(said)
