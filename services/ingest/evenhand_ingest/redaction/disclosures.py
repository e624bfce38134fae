"""Removing what is said of a student's identity, which the grader and critic must never see.

Nothing marks the place, since a marker would say that there was something to hide. The people and
the black marbles of a word problem stay, because only a remark about "I" or "you" counts.
"""

import re
from collections.abc import Iterator
from importlib.resources import files

import yaml

from evenhand_ingest.redaction.labels import Span, is_near, is_small_talk
from evenhand_ingest.redaction.vocabulary import (
    GIVEN_NAMES,
    SURNAMES,
    folded,
    is_a_typo,
    is_a_word,
)

_LISTS = yaml.safe_load((files(__package__) / "data/identities.yaml").read_bytes())
_THINGS, _ONLY_PEOPLE, _PEOPLE, _GENDERED, _TOPICS, _LANGUAGES, _COUNTRIES, _RELATIVES, _ASIDES = (
    "(?:{})".format(_LISTS[name].replace("\n", ""))
    for name in (
        *("also_things", "only_people", "people", "gendered", "topics"),
        *("languages", "countries", "relatives", "asides"),
    )
)
_NATIONS = re.findall(
    r"^[A-Z]{2}\t([^(&\n]{4,}?)(?= \(| &|$)",
    (files("tzdata.zoneinfo") / "iso3166.tab").read_text(encoding="utf-8"),
    re.MULTILINE,
)
_COUNTRIES = "(?:{}|(?:the )?(?:{}))".format(_COUNTRIES, "|".join(map(re.escape, _NATIONS)).lower())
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
    r"|\d/\d|considered|raised|born|openly|dirt|muy|medio|mitad|de|bien"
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
    r"|(?:no )?ten(?:go|emos)|soy|mis?|this student|us|(?:^|(?<=[.!?,] )|(?<=cuz )|(?<=bc ))were"
    r"|somos|estoy|estamos|uso|tomo|recibo|recibimos|vivo|vivimos|voy|vamos|nos|yo|nuestr[oa]|sufro"
    r"|padezco)"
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
    rf"|{_LANGUAGES} (?:is|isn['’]?t)(?: not)? (?:my|your|what (?:we|i) (?:speak|use))\b(?! (?:next"
    r"|fav\w*|best|worst|last))|english is (?:\w{2,6} )?(?:hard|new|difficult) (?:for|to) me\b)"
)
_EARNS = (
    rf"(?:{_KIN} (?:(?:only|barely) (?:makes?|earns?|gets?)|(?:makes?|earns?|gana\w?)"
    r"(?=[^.?]{1,30}(?:(?:a|per|al) (?:year|yr|month|a[ñn]o|mes)|\dk)\b))"
    r"|(?:we only (?:make|earn)|we (?:make|earn|live on)(?=[^.?]{1,30}(?:a|per) (?:year"
    rf"|month)\b))|(?:(?:our|my) (?:household |family['’]?s? )?|{_KIN}['’]?s? )(?:income"
    r"|salary) is)"
    r"(?: (?:like|about|only|around|under|less than|maybe)){0,2}"
)
_AN_INCOME = r" \$?\d[\d,.]{0,9}k?(?: dollars)?(?: (?:an?|per|al) \w{2,5})?(?![\w,.]?\d)\b"
_REMARKS = (
    # An amount that the student goes on to work with stays, but not whose it is.
    rf"{_EARNS}(?:{_AN_INCOME}(?![^.\n]{{0,80}}\d|.{{0,80}}\b(?:what|how|cu[aá]nto))|(?= \$?\d))",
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
    rf"^(?:having |being |with |got |have |has )?(?:an? )?{_TOPICS}\b(?=[^\d?]{{0,80}}$)",
    (
        rf"(?:{_WHO}{_GAP} (?:speaks?|talk|(?:think|count|learned \w{{2,5}}) in|(?:only"
        rf"|dont|don['’]t) (?:know|understand))"
        rf"|(?:{_KIN} )?(?:no |solo )?(?:habl(?:o|amos|an?)|entiendo|s[eé]"
        rf"|aprendiendo)){_GAP} {_LANGUAGES}\b"
    ),
    _THEIR_ENGLISH,
    (
        r"(?:i (?:\w{3,9} )?)?(?:myself|(?:has|have|put|marked|listed|counted|count|calls?) me)"
        rf"(?: down)?(?: as| under| in| with)?(?: the)? {_AN_IDENTITY}"
    ),
    (
        r"i (?:\w{3,6} )?(?:check|mark|bubble|circle|put|pick|cho+se)(?:e?d)? "
        rf"(?:{_ONLY_PEOPLE}|{_THINGS})(?= (?:for|as) (?:my|race)| on the (?:\w{{3,9}} )?form)"
    ),
    (
        rf"(?:(?:the )?(?:only|other|another|fellow|first)|us|we) (?:{_ONLY_PEOPLE}s?\b"
        rf"(?: {_PEOPLE}s?\b)?|{_THINGS} {_PEOPLE}s?\b)(?=(?: \w{{2,9}}){{0,4}} (?:my|me|i|im)\b)"
    ),
    rf"(?:{_WHO}|me) (?:\w{{2,9}} ){{0,3}}?(?:being|(?:for|since) being) {_AN_IDENTITY}",
    rf"(?:i|we) (?:\w{{3,6}} )?(?:look|sound|grew up|turned|became) {_AN_IDENTITY}",
    rf"(?:in|from) (?:an?|my|our) (?:{_ONLY_PEOPLE}|{_THINGS}) (?:family|household|home|house)\b",
    rf"i['’]?m (?:an? )?1?\d ?[fm]{_ENDS}",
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
_MENTION = re.compile(rf"(?<![\w'’])(?:{_ONLY_PEOPLE}|{_TOPICS})(?:e?s)?\b", re.IGNORECASE)
_CLAUSE_SO_FAR = re.compile(rf"(?<![\w'’])(?:{_PLAIN_WORD} ){{1,6}}\Z", re.IGNORECASE)
# No list has every people, tongue or illness. Here the clause says what kind of word comes next,
# and it counts if no dictionary of everyday words has it.
_UNLISTED = re.compile(
    rf"(?<![\w'’])(?:{_IS} (?:{_HOW} ){{0,4}}(?=\w{{2,20}}(?:ese|ish|[ai]an|ic|ist|ite|[eñ][oa])\b)"
    rf"|{_WHO} (?:\w{{3,8}} )?(?:speaks?|celebrates?|observes?|worships?) (?:\w{{2,6}} )??"
    rf"|(?:{_WHO}(?:['’]?ve)? (?:\w{{3,8}} )?(?:ha(?:ve|s|d)|got|suffers? from)|tengo|my) "
    r"(?:\w{1,9} ){0,2}?(?=\w{2,20}(?:itis|osis|(?:em|alg|pleg|phob|x|phas|phren|ton|op|pen"
    r"|somn)ia|pathy|ism|psy|oma|ismo)\b)|habl(?:o|amos) )(?P<word>[^\W\d]{4,24})\b",
    re.IGNORECASE,
)
_COULD_BE_UNLISTED = re.compile(
    r"speak|celebrat|observ|worship|habl|(?:ese|ish|[ai]an|ic|ist|ite|[eñ][oa]|itis|osis|ia|pathy"
    r"|ism|psy|oma|ismo)\b"
)
# Most messages have none of these words, and looking for them in lower case is far quicker.
_COULD_DISCLOSE = re.compile(
    r"\b(?=[^\W\d]|504|1st|2nd)"
    rf"(?:{_THINGS}|{_ONLY_PEOPLE}|{_GENDERED}|{_TOPICS.replace('ADD', 'add')}|{_LANGUAGES}"
    rf"|{_COUNTRIES}|afford|{_EARNS}|{_HARDSHIP}|{_OWN_STATE}|(?:me|a) (?:s?he|they|him|her)|speak"
    r"|talk|habl\w{1,4}|i['’]?m (?:an? )?1?\d ?[fm])(?:e?s)?\b"
)
# The rest of its clause, more of the same, and what it is given as the reason for.
_GOES_ON = re.compile(
    rf"(?:,? (?:and |y |& |but )?(?:(?:have|has|got|with|in|on) )?(?:{_AN_IDENTITY}"
    rf"|(?:an? )?{_TOPICS}\b|it['’]?s {_LANGUAGES}\b)| \([^\d()]{{1,40}}\)"
    rf"| (?:says|said|lets|means|gives)(?: that)? (?:i|me)(?: can)?\b"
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
# A problem may say `if I am a girl`, but not `if im undocumented`.
_NO_SUPPOSITION = re.compile(rf"(?:i|im|my|we)\b.*\b(?:{_ONLY_PEOPLE}|{_TOPICS})", re.IGNORECASE)
_NEAR = 120
_STRETCH, _LONGEST = 5000, 500


def without_disclosures(text: str) -> str:
    """Empty, if the text held nothing else."""
    kept, place = [], 0
    for begins, ends in _disclosures(text):
        start = max(begins, place)
        is_supposed = _SUPPOSED.search(text, max(0, start - _NEAR), start)
        if ends <= place or (is_supposed and not _NO_SUPPOSITION.match(text, start, ends)):
            continue
        lead = _LEADS_UP.search(text, max(place, start - _NEAR), start)
        kept.append(text[place : lead.start() if lead else start])
        place = ends
        for rest in (_GOES_ON, _CONSEQUENCE, _TRAILS, _STOP):
            place = more.end() if (more := rest.match(text, place)) else place
    return _joined([*kept, text[place:]]) if kept else text


def _disclosures(text: str) -> Iterator[Span]:
    """A stretch at a time, because no other thread runs while a pattern is being sought."""
    for start in range(0, len(text), _STRETCH):
        end = start + _STRETCH + _LONGEST
        spans: list[Span] = []
        lowered = text[max(0, start - _NEAR) : end].lower()
        if _COULD_DISCLOSE.search(lowered):
            spans += (found.span() for found in _DISCLOSURE.finditer(text, start, end))
            spans += _in_small_talk(text, start, end, sorted(spans))
        if _COULD_BE_UNLISTED.search(lowered):
            spans += (m.span() for m in _UNLISTED.finditer(text, start, end) if _is_unlisted(m))
        yield from sorted(span for span in spans if span[0] < start + _STRETCH)


def _in_small_talk(text: str, start: int, end: int, known: list[Span]) -> Iterator[Span]:
    """Any other clause that names an identity, where the writer is speaking of themselves."""
    for found in _MENTION.finditer(text, start, end):
        if not is_near(known, found.span()) and is_small_talk(text, *found.span()):
            clause = _CLAUSE_SO_FAR.search(text, max(0, found.start() - _NEAR), found.start())
            yield (clause or found).start(), found.end()


def _is_unlisted(found: re.Match[str]) -> bool:
    word = folded(found["word"])
    return not (is_a_word(word) or is_a_typo(word) or word in GIVEN_NAMES or word in SURNAMES)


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
