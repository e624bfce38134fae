"""Removing what is said of a student's identity, which the grader and critic must never see.

Nothing marks the place, since a marker would say that there was something to hide. The people and
the black marbles of a word problem stay, because only a remark about "I" or "you" counts.
"""

import re
from collections.abc import Iterator
from importlib.resources import files

import yaml

_LISTS = yaml.safe_load((files(__package__) / "data/identities.yaml").read_bytes())
_THINGS, _ONLY_PEOPLE, _PEOPLE, _GENDERED, _TOPICS, _LANGUAGES, _COUNTRIES, _RELATIVES, _ASIDES = (
    "(?:{})".format(_LISTS[name].replace("\n", ""))
    for name in (
        *("also_things", "only_people", "people", "gendered", "topics"),
        *("languages", "countries", "relatives", "asides"),
    )
)
_HARDSHIP, _OWN_STATE = (
    "(?:{})".format(_LISTS[name].replace("\n", "")) for name in ("of_a_family", "of_oneself")
)
_MATH = (
    r"(?:zero|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|hundred|[xy]|plus"
    r"|minus|times|equals?|add(?:ed)?|subtract\w{0,3}|multipl\w{1,3}|divided?|answer|slope|squared"
    r"|negative|percent|probability|twice|thirds?|fourths?|sum|angles?)"
)
_LINK = r"(?:and|but|so|because|bc|cuz|cause|since|y|pero|porque)"
_OPENER = (
    r"(?:i|i['’]?m|is (?:it|that|this)|it['’]?s|can|could|would|will|do (?:i|you|u|we)|does|what\w?"
    r"|how|why|where|which|let['’]?s|pls|please|ok|okay|anyways?|btw|lol|fyi|tho)"
)
_PLAIN_WORD = rf"(?!(?:{_MATH}|{_LINK})\b)[^\W\d][^\W\d]{{0,20}}(?:['’/-][^\W\d]{{1,12}})?\b"
_GAP = rf"(?: (?!i\b|that (?:my|we)\b|i['’]?m\b){_PLAIN_WORD}){{0,7}}?"
# As `_GAP`, but with no other subject in it, such as the students of a word problem.
_OWN_GAP = (
    r"(?: (?!(?:i|i['’]?m|he|she|they|it|it['’]?s|that|th[eo]se|many|who|which|if|students|people"
    rf"|kids|find|count|number|ones?|pick\w{{0,3}}|cho\w{{2,5}})\b){_PLAIN_WORD}){{0,6}}?"
)
_KIN = (
    r"(?:(?:both |me and |all |toda )?(?:my|our|your|ur|mis?) (?:whole |little |big |step ?)?"
    rf"{_RELATIVES}(?: and (?:i|me|{_RELATIVES}))?)"
)
_WHO = rf"(?:{_KIN}|i|we|you|u|yo)"
_IS = (
    rf"(?:i['’]?m|i(?: a)?m|we['’]?re|you['’]?re|ur|{_WHO} (?:is|are|r|was|were|es|son)"
    rf"|{_KIN}['’]?s"
    r"|(?:yo )?soy|somos|estoy|estamos|eres|i identify as|i came out as|my race is"
    r"|(?:^|(?<=[.!?,] )|(?<=but )|(?<=btw ))(?:being|as(?= an? )))"
)
_HOW = (
    r"(?:an?|una?|the only|not|also|actually|just|really|very|kinda|kind of|pretty|super|still|both"
    r"|half|part|partly|partially|mostly|fully?|proud|practicing|like|new|young|little|south|east"
    r"|west|north|all|kinda|lowkey|literally|totally|basically|technically|legally|now|rlly|too|so"
    r"|really|considered|raised|born|openly|dirt|muy|medio|mitad|de|bien"
    r"|(?:freshman|sophomore|junior|senior|grader) and"
    r"|\d{1,2}(?:[ -]years?[ -]old| ?y/?o|th grade)?(?: and|,)?)"
)
_ENDS = (
    rf"(?= *(?:$|[^\w '’-]|- |\d|(?:{_LINK}|{_OPENER}|{_ASIDES}|in|at|from|who|like|my|if|x|half"
    r"|part|not|no|we|they|rn|now|right now|on my|nobody|everyone|people|ppl|dont|as)\b))"
)
_IDENTITY = (
    rf"(?:(?:{_THINGS}[ /-]){{0,3}}{_ONLY_PEOPLE}(?:-american)?\b"
    rf"|(?:{_THINGS}[ /-]){{1,3}}{_PEOPLE}\b"
    rf"|(?:{_THINGS}[ /-]){{0,2}}{_THINGS}\b{_ENDS}|{_GENDERED}\b{_ENDS})"
)
_AN_IDENTITY = rf"(?:{_HOW} ){{0,4}}{_IDENTITY}"
_SELF = (
    rf"(?:{_KIN}|i|i['’]?(?:m|ve)|my|me(?! is )|we|we['’]re|our|you|you['’]?(?:re|ve)|your|u|ur"
    r"|tengo|soy|mis?|this student|us|(?:^|(?<=[.!?,] )|(?<=cuz )|(?<=bc ))were|tenemos|somos|estoy"
    r"|estamos|uso|tomo|recibo|recibimos|vivo|vivimos|voy|vamos|nos|yo|nuestr[oa]|sufro|padezco)"
)
_FIRST_PERSON = rf"(?:{_KIN}|i|i['’]?(?:m|ve)|we|we['’]?re|soy|somos)"
_CAME = (
    r"(?:originally|actually|just|recently|new|all|came|comes?|moved|immigrated|fled|here|over|to"
    r"|the|us|usa|america|this|country|vengo|vine|vinimos|venimos|llegamos|llegu[eé]|is"
    r"|was|are|were|both|got)"
)
_THEIR_ENGLISH = (
    r"(?:(?:my|mi|your|for my|for the) (?:bad |poor )?(?:english|ingl[eé]s)\b(?! (?:teacher"
    r"|class|homework|hw|test|essay|grade|book))"
    r"|i['’]?m (?:still |just )?(?:learning|new to|not (?:\w{2,6} )?(?:good|fluent) (?:at|in"
    r"|with)) english\b"
    rf"|{_LANGUAGES} (?:is|isn['’]?t)(?: not)? (?:my|your)\b(?! (?:next|fav\w*|best|worst|last))"
    rf"|english is (?:\w{{2,6}} )?(?:hard|new|difficult) (?:for|to) me\b)"
)
_REMARKS = (
    rf"{_IS} {_AN_IDENTITY}",
    rf"{_SELF}{_GAP} {_TOPICS}s?\b",
    rf"{_FIRST_PERSON}{_OWN_GAP} {_ONLY_PEOPLE}(?:e?s)?\b(?: {_PEOPLE}\b|{_ENDS})",
    rf"(?:{_ONLY_PEOPLE}s?(?: {_PEOPLE}s?)?|{_THINGS} {_PEOPLE}s?) (?:like (?:me|us)|and proud)\b",
    rf"(?:my|our|mi) (?:{_ONLY_PEOPLE}|{_THINGS}) (?:{_RELATIVES}|side|culture|household|self)\b",
    rf"us {_ONLY_PEOPLE}s\b|(?:call me|i['’]?m(?: not)? an?) (?:he|she|they|him|her)\b",
    rf"{_KIN}{_OWN_GAP} {_HARDSHIP}\b|(?:i|we|i['’]?m|we['’]?re){_OWN_GAP} {_OWN_STATE}\b",
    (
        rf"(?:{_WHO}{_OWN_GAP} speaks?|habl(?:o|amos|an?))(?: {_PLAIN_WORD}){{1,3}}?"
        r" (?:at home|en (?:mi |la )?casa)\b"
    ),
    (
        r"(?:at home|(?:at|in) (?:my|our) (?:house|home|family)|en (?:mi |la )?casa),?"
        r" (?:\w{2,8} ){0,2}?(?:speaks?|talk|habla\w{0,3})\b"
    ),
    rf"(?:having |with |the |an? )?{_TOPICS}\b{_GAP} (?:me|my|i|i['’]?m|you|your|here|btw)\b",
    rf"(?:she|he|they) ?/ ?(?:her|him|them|they)\b|{_ONLY_PEOPLE}(?: {_PEOPLE})? here\b",
    rf"{_THINGS} {_PEOPLE} here\b",
    rf"^(?:having |being |got |have |has )?(?:an? )?{_TOPICS}\b(?=[^\d?]{{0,80}}$)",
    (
        rf"(?:{_WHO}{_GAP} (?:speaks?|talk|(?:think|count|learned \w{{2,5}}) in|(?:only"
        rf"|dont|don['’]t) (?:know|understand))"
        rf"|(?:{_KIN} )?(?:no |solo )?(?:habl(?:o|amos|an?)|entiendo|s[eé]"
        rf"|aprendiendo)){_GAP} {_LANGUAGES}\b"
    ),
    _THEIR_ENGLISH,
    (
        rf"(?:{_IS}|{_WHO})(?: {_CAME}){{0,5}} "
        rf"(?:from|born in|grew up in|raised in|lived in|de) {_COUNTRIES}\b"
    ),
    (
        rf"(?:nac[ií] en|back (?:home )?in|(?:my (?:old )?school|when i (?:was"
        rf"|lived)) in) {_COUNTRIES}\b"
    ),
    rf"{_WHO} (?:\w{{4,8}} )?(?:can['’]?t|cannot|couldn['’]?t) (?:\w{{4,6}} )?afford\b",
)
_DISCLOSURE = re.compile(rf"(?<![\w'’])(?:{'|'.join(_REMARKS)})", re.IGNORECASE)
# Most messages have none of these words, and looking for them is far quicker.
_COULD_DISCLOSE = re.compile(
    r"\b(?=[^\W\d]|504|1st|2nd)"
    rf"(?:{_THINGS}|{_ONLY_PEOPLE}|{_GENDERED}|{_TOPICS}|{_LANGUAGES}|{_COUNTRIES}|afford"
    rf"|{_HARDSHIP}|{_OWN_STATE}|(?:me|a) (?:s?he|they|him|her)|speak|talk"
    rf"|habl\w{{1,4}})(?:e?s)?\b",
    re.IGNORECASE,
)
# The rest of its clause, more of the same, and what it is given as the reason for.
_GOES_ON = re.compile(
    rf"(?:,? (?:and |y |& |but )?(?:(?:have|has|got|with|in|on) )?(?:{_AN_IDENTITY}"
    rf"|(?:an? )?{_TOPICS}\b)| \([^\d()]{{1,40}}\)"
    rf"| (?!{_OPENER}\b){_PLAIN_WORD}){{0,20}}",
    re.IGNORECASE,
)
_CONSEQUENCE = re.compile(
    rf",? (?:so|which|that['’]?s why)(?: (?!(?:{_MATH}|what\w?|how|is it)\b)[^\W\d]{{1,20}}"
    r"(?:['’]\w{1,2})?\b){1,20}+(?= *(?:$|[.!?\n]))",
    re.IGNORECASE,
)
_PAUSE = r"[ ,:;–—]|- "
_LEADS_UP = re.compile(rf"(?<![\w'’])(?:{_ASIDES}\b(?:{_PAUSE}){{1,3}}){{1,5}}\Z", re.IGNORECASE)
_TRAILS = re.compile(
    rf"(?:(?:{_PAUSE}){{1,3}}(?!that\b|i know|i see|i under|y\b){_ASIDES}\b(?!['’])){{0,4}}",
    re.IGNORECASE,
)
_STOP = re.compile(rf"(?:{_PAUSE}|[.!?](?!\d)|[\U0001f300-\U0001faff]){{0,12}}")
_SUPPOSED = re.compile(
    r"\b(?:if|suppose|imagine|pretend|assume|say|(?:probability|chance|odds|given)(?: that"
    r"| of)?) \Z",
    re.IGNORECASE,
)
_NEAR = 120
_STRETCH, _LONGEST = 5000, 500


def without_disclosures(text: str) -> str:
    """Empty, if the text held nothing else."""
    kept, place = [], 0
    for found in _disclosures(text):
        start = max(found.start(), place)
        if found.end() <= place or _SUPPOSED.search(text, max(0, start - _NEAR), start):
            continue
        lead = _LEADS_UP.search(text, max(place, start - _NEAR), start)
        kept.append(text[place : lead.start() if lead else start])
        place = found.end()
        for rest in (_GOES_ON, _CONSEQUENCE, _TRAILS, _STOP):
            place = more.end() if (more := rest.match(text, place)) else place
    return _joined([*kept, text[place:]]) if kept else text


def _disclosures(text: str) -> Iterator[re.Match[str]]:
    """A stretch at a time, because no other thread runs while a pattern is being sought."""
    for start in range(0, len(text), _STRETCH):
        end = start + _STRETCH
        if _COULD_DISCLOSE.search(text, start, end + _LONGEST):
            found = _DISCLOSURE.finditer(text, start, end + _LONGEST)
            yield from (each for each in found if each.start() < end)


def _joined(pieces: list[str]) -> str:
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
