"""Where someone lives or goes to school: `i live at 9 elm st`, `voy a la escuela Juarez`.

A label loses the words that follow it, up to the first that could not be part of a place's name.
"""

import re

from evenhand_ingest.redaction.labels import (
    GRAMMAR,
    MEASURE,
    Detail,
    is_no_answer,
    is_personal,
    replaced,
    words_around,
    words_before,
)
from evenhand_ingest.redaction.patterns import Sieve, pattern
from evenhand_ingest.redaction.vocabulary import COMMON_WORDS, Likeness, folded, is_a_word, likeness

_SIEVE = Sieve()
_WORD = (
    rf"(?!(?:{GRAMMAR}|{MEASURE}|(?:apt|unit|room|lot)\.? #?\d\w{{0,4}})\b)"
    r"[^\W\d][\w'’-]{0,20}+(?:(?<=\b\w\w)\.)?(?! ?[=+*/^])"
)
_NUMBER = (
    r"(?:#?(?:\d{1,3}-(?=\d{2,4} [a-z]))?\d{1,6}(?: 1/2(?= (?-i:[A-Z]))|st|nd|rd|th|[a-fh])?\b"
    rf"(?! ?[=+*/^×÷%-]|[.,]\d| {MEASURE}\b))"
)
_SPELT_NUMBER = (
    r"(?:(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|oh|hundred"
    r"|\w{3,5}teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)[ -]){1,5}"
)
_NAME = rf"{_WORD}(?: {_WORD}){{0,3}}"
_FLAT = (
    r"(?:apt|apartment|apto|flat|house|street|unit|suite|ste|lot|building|bldg|box|depto|number"
    rf"|n[uú]mero|room|floor)\.? ?(?:{_NUMBER}|\b#?[a-z]-?\d{{0,3}}\b)"
)
_MORE = (
    rf"(?:(?:(?<=\b(?:rd|st|dr|ln|ct))\.)?,? (?:{_FLAT}(?: (?:at|in)(?: the)?\b)?|#\d{{1,5}}\w?"
    rf"|(?:(?<=road )|(?<=route )|(?<=highway )){_NUMBER}|(?-i:Point|Place|Square)|close(?! (?:to"
    rf"|by|enough))|\d{{5}}\b(?! ?[=+*/^-])|(?:(?:in|en|near|off|on|con) )?(?:{_WORD}"
    r"|\d{1,3}(?:st|nd|rd|th)\b))){0,10}"
)
_STREET = r"(?:st|street|ave|avenue|rd|road|dr|drive|ln|lane|blvd|boulevard|ct|pkwy|parkway)"
_ANY_STREET = (
    rf"(?:{_STREET}|way|court|pl|place|terrace|ter|highway|hwy|trail|trl|cir|circle|loop|plaza"
    r"|crescent|cove|ridge|alley|crossing|commons|heights|route|rte|terr|sq|turnpike|expressway)"
)
# A street only where a home is spoken of.
_PERHAPS_A_STREET = pattern(
    rf"\b(?:{_ANY_STREET}|close|run|view|hollow|bay|park|path|walk|row|bend|creek|hills?|grove|glen"
    r"|gardens|meadows?|landing|pass|pike|trace|vista|springs|woods|oaks|mews|rue|via|camino)\b"
)
_NUMBERED = rf"{_NUMBER} (?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}?"
_SPANISH_STREET = (
    rf"(?:calle|avenida|colonia|carrera|la(?= \d)) (?:{_NAME}(?: {_NUMBER})?|{_NUMBER})"
)
_CORNER = rf"(?:corner of )?(?:{_NAME}|\d{{1,3}}\w\w) (?:and|&) (?:{_WORD}|\d{{1,3}}[a-z]{{2}}\b)"
_LIVES = (
    r"(?:(?:(?:i|we|family|my (?:mom|dad|grandma)) (?:\w{3,9} )?(?:lives?|liv|stays?)"
    r"|^live)(?: (?:over|out|down|up|right))? (?:at|on|in|near|by|off(?: of)?|next to|behind"
    r"|across from)|(?:i|we|family) (?:just )?moved here from|family (?:just )?moved to"
    r"|i['’]?m from(?! (?:mr?s|mr|miss|period|earlier|yesterday|here|the \w+ (?:sess|class|group)))"
    r"|bus (?:drops|picks) me (?:off |up )?(?:at|on)|viv(?:o|imos) (?:en|por"
    r"|cerca de)|(?:(?:my|our|mi|home) (?:\w{3,9}['’]?s? )?|^)(?:add?ress?|addy|direcci[oó]n|street"
    r"|home(?= is (?:lot|apt|unit|house|\d))|(?:house|apartment|apt) number|dorm|town|city"
    r"|hometown|neighbou?rhood|bus stop|apartment complex)(?:['’]s| is(?: called| at| on)?| es|:)"
    r"|(?:my|our|mi) (?:\w{3,9}['’]?s |new |old )?(?:house|home|apartment|apt|casa|place|farm"
    r"|building|trailer) (?:is|est[aá])(?: (?:at|on|in|en|off|near|behind|across from|next to)"
    r"|(?= (?:building|unit|apt|number)\b| \d+ (?-i:[A-Z])| \d+[a-f]\b| #)))"
)
_TOLD_ADDRESS = (
    rf"(?:{_SPANISH_STREET}|(?:(?<=on )|(?<=at )|(?=corner)){_CORNER}|{_FLAT}(?: at(?: the)?\b)?"
    rf"|(?:\d{{1,4}}[a-f]|#\d{{1,4}}|(?<=number is )\d{{1,5}})\b"
    rf"|(?:{_NUMBER} |{_SPELT_NUMBER})?(?:{_WORD}"
    rf"|\d{{1,3}}(?:st|nd|rd|th))){_MORE}"
)
_LEADS_TO_A_PLACE = pattern(r"\b(?:on|at|off|of|to|in|near|by|is) (?:the )?\Z")


def _is_proper(words: str) -> bool:
    return any(likeness(word) >= Likeness.PROBABLE for word in words.split() if word[0].isalpha())


def _is_rare(word: str) -> bool:
    return folded(word) not in COMMON_WORDS and bool(likeness(word))


def _is_no_word(found: re.Match[str]) -> bool:
    """`im in tulsa`, but not `im in Honors`."""
    first = found["value"].split()[0].strip(",")
    is_a_town = re.match(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?, [A-Z]", found["value"])
    return bool(is_a_town) or (_is_proper(first) and not is_a_word(folded(first)))


def _is_a_street(found: re.Match[str]) -> bool:
    """Not `12 different way` or `a 20 dollar road`. A street's name is proper, or a rare word."""
    is_rare = any(map(_is_rare, found["name"].split()))
    return bool(found["short"]) or _is_proper(found["name"]) or is_rare or bool(found["ends"])


def _is_placed(found: re.Match[str]) -> bool:
    """Near talk of a home, `840 sandpiper bay` is an address, but `12 skittles` is not."""
    if found["numbered"]:
        return True
    if not (name := found["name"]):
        is_placed = _LEADS_TO_A_PLACE.search(words_before(found))
        return bool(is_placed and (found["street"] or _is_proper(found["start"])))
    first = name.split()[0]
    is_counted = first.islower() and first.endswith("s")
    is_named = (_is_proper(first) or _is_rare(first)) and not is_counted
    is_a_street = _PERHAPS_A_STREET.search(name, len(first))
    return bool(is_named or is_a_street) and is_no_answer(found)


_ADDRESSES = (
    Detail(
        "[address]",
        _SIEVE.pattern(rf"\b{_LIVES}(?= )"),
        pattern(rf" (?:the |la )?(?:(?:end|top|bottom) of )?(?P<value>{_TOLD_ADDRESS})"),
    ),
    Detail(
        "[address]",
        _SIEVE.pattern(
            r"\b(?:(?:i['’]?m|we['’]?re|here) in|(?:i|im|we|were|just) mov(?:ed|ing) (?:to|from)) "
        ),
        pattern(rf"(?P<value>{_WORD}{_MORE})"),
        is_told=_is_no_word,
    ),
    Detail(
        "[address]",
        _SIEVE.pattern(
            r"\b(?:address|addy|direcci[oó]n|(?:i['’]?m|we['’]?re) (?:at|on(?= (?-i:[A-Z])))"
            r"|come (?:over )?to|(?P<weak>liv(?:e|es|ing)?|house|home|apartment|apt|stay\w{0,3}"
            r"|mov(?:ed|ing)|mail|ship|come|send|deliver\w{0,3}|pick me|drop me|bus"
            r"|my (?:\w{3,6} )?(?:place|yard|driveway)|maps|walk from|out at|casa|viv\w{1,4}"
            r"|mud\w{1,5}))\b"
        ),
        shaped=pattern(
            rf"(?<![\w.,$])(?P<start>(?P<numbered>{_NUMBER} (?:[nsew]\.?|north|south|east"
            rf"|west) {_WORD}|(?=ap|flat){_FLAT}|(?<=address ){_NUMBER} {_WORD}"
            rf"|{_NUMBERED}(?:{_STREET}|court|terrace)\b|{_SPELT_NUMBER}{_NAME} {_STREET}\b|(?:lot"
            rf"|rr) {_NUMBER})|(?=\d\d|\d (?-i:[A-Z][a-z]{{3}})){_NUMBER} (?P<name>{_NAME})"
            rf"|{_NAME} (?:(?P<street>{_STREET})|court|terrace|apartments|apts|towers"
            rf"|estates)\b){_MORE}"
        ),
        is_shaped=_is_placed,
    ),
)
_PLAINLY_AN_ADDRESS = _SIEVE.pattern(
    rf"(?<![\w.,$])(?<![=+*/x×-] )(?=\d\d|\d (?-i:[A-Z])){_NUMBER} (?P<name>(?:(?:{_WORD}"
    r"|\d{1,3}(?:st|nd|rd|th)) ){1,4}?)(?:(?P<short>st|ave|avenue|rd|dr|ln|blvd|boulevard|ct|pkwy"
    r"|parkway)|(?P<ends>street|road|lane|drive)(?=\W*$|,| (?:apt|in|is my|thats my)\b)"
    rf"|{_ANY_STREET})\b{_MORE}"
)
_A_BOX_OR_CALLE = _SIEVE.pattern(
    rf"\b(?:(?:p\.? ?o\.? box(?: is| number)?|(?:calle|avenida) {_NAME}) {_NUMBER}"
    rf"|{_NUMBER} (?:{_SPANISH_STREET}|(?:(?:county|state|us|farm) (?:road|rd|route)"
    rf"|(?:\w{{2,6}} )?(?:highway|hwy)) {_NUMBER}"
    rf"|{_NAME},? (?:{_NAME},? )?(?-i:[A-Z]{{2}}) \d{{5}}\b)|(?-i:[NSEW])\.? \d{{1,3}}(?:st|nd|rd"
    rf"|th) {_STREET}\b){_MORE}"
)
_KIND = (
    r"(?:elementary|elem|academy|prep(?:aratory)?|charter|montessori|intermediate"
    r"|(?:junior|jr\.?) high|(?:middle|high|primary|secondary) ?school)"
)
# These name a school only after a preposition, or after a word that looks like a name.
_PERHAPS_A_KIND = (
    r"(?:school|middle|high|ms|hs|tech|magnet|college|university|institute|isd|catholic|lutheran)"
    r"\b(?! (?:of|points?|terms?|numbers?|values?|scores?)\b)"
)
_NOT_A_SCHOOL = (
    r"(?!(?:school|class|bed|sleep|work|practice|lunch|college|public|private|online|home|middle"
    r"|high|elementary|church|tutoring|check|solve|get|find|add|slide|part|closed|hard|big|small"
    r"|using|doing|summer|old|new|test|sat|act|exam|boring|fun|bad|good|far|out|over|done)\b)"
)
_OF = rf"(?: (?:of|for) (?:the )?{_NAME}(?: (?:and|&) (?-i:[A-Z])\w{{2,20}})?)?"
_PUPIL = r"(?:freshman|sophomore|junior|senior|student|grader?|\d\d?th|kindergarten)"
_LEADS_TO_A_SCHOOL = pattern(r"\b(?:at|to|goto|from|in|into|attends?|through|es|voy a|en) \Z")


def _is_a_school(found: re.Match[str]) -> bool:
    """The school of a word problem comes with numbers, and with no word about the writer."""
    name, before, around = found["name"] or "", words_before(found), words_around(found)
    is_own = is_personal(found.string, *found.span())
    if name and not is_own and len(re.findall(r" \$?\d+\b(?![=+*/^])| students\b", around)) > 1:
        return False
    is_placed = bool(_LEADS_TO_A_SCHOOL.search(before))
    if not found["perhaps"]:
        opens = is_own and not before and name.count(" ") > 1
        return is_placed or opens or not name or _is_proper(name)
    if _is_proper(name):
        is_named = found["perhaps"][0].isupper() or likeness(name.split()[0]) is Likeness.CLEAR
        return is_placed or is_named or (is_own and name.islower())
    return is_own and before.endswith((" at ", "go to ", "goto ", "goes to "))


def _is_a_school_name(found: re.Match[str]) -> bool:
    """In `my school riverside used`, but not `my school uses kahoot` or `my school laptop`."""
    first = found["value"].split()[0]
    if first.islower() and folded(first) in COMMON_WORDS and first.endswith(("s", "ed")):
        return False
    is_old = re.search(r"(?:old|new|last) school \Z", words_before(found)) and _is_rare(first)
    return bool(found["grade"] or is_old) or _is_proper(found["value"])


_SCHOOL = Detail(
    "[school]",
    _SIEVE.pattern(
        r"\b(?:(?:my|our) (?:\w{3,7} ?)?(?:school|hs)(?:['’]?s)?(?: name)?"
        r"(?: (?:is|was)(?: called| named)?| called|:|(?<=s)(?= (?-i:[A-Z])))"
        r"|^school:|i attend(?:ed)?|(?:go|went) to school (?:at|in)|(?:online "
        rf"|home ?)school\w{{0,2}} (?:thru|through|with)|{_PUPIL}(?: year)? (?:at|@)|graduat(?:e"
        r"|ed|ing) from|my (?:\w{3,7} )?teachers? at|(?:program|team|enrollment) at|enrolled at"
        r"|transferr?(?:ed|ing) (?:here )?(?:from|to)|estudio en|mi (?:escuela|colegio) (?:es"
        r"|se llama)|(?:voy|estoy|soy|asisto) (?:a la|al|en la|en el|de la|del)(?= (?:escuela"
        r"|colegio|secundaria|primaria|prepa|liceo) ))(?= )"
    ),
    pattern(rf" (?:the )?(?P<value>{_NOT_A_SCHOOL}{_NAME}{_OF}(?: \d{{1,3}}$)?)"),
)
_SCHOOL_BY_NAME = Detail(
    "[school]",
    _SIEVE.pattern(
        r"\b(?:i (?:\w{2,5} )?(?:go|went) ?to|(?:i got|accepted) (?:in)?to|(?:my"
        r"|our) (?:\w{3,7} ?)?(?:school|hs),?|^at(?= (?:\w{2,15} ){1,3}(?:we|they) )"
        r"|(?:what|which) school\?|(?:here|new|teachers?|kids|everyone|mascot|be|start(?:ed|ing)?"
        r"|we(?: (?!look)\w{2,9}){1,4}) at) \(?"
    ),
    pattern(rf"(?P<value>{_NOT_A_SCHOOL}{_NAME})(?P<grade> (?:in \d\d?th|for school))?"),
    is_told=_is_a_school_name,
)
_SCHOOL_BY_SHAPE = _SIEVE.pattern(
    rf"\b(?:(?P<name>{_NOT_A_SCHOOL}(?:{_WORD} ){{1,4}}?)(?:{_KIND}\b|is my school\b"
    rf"|(?P<perhaps>{_PERHAPS_A_KIND}))"
    r"(?: (?:school|academy|high|middle|elementary)\b){0,2}"
    rf"(?-i: (?:of|for) (?:the )?[A-Z]\w{{2,20}}(?: (?:and )?[A-Z]\w{{2,20}}){{0,2}})?"
    r"|(?:(?<=to )|(?<=at )|(?<=is )|(?<=from )|(?<=attend )|(?<=grade, ))"
    rf"(?:(?:p\.?s\.?|[im]\.s\.|(?-i:IS)|ms|jhs) ?\d{{1,3}}\b"
    rf"|(?:st\.?|saint|our lady of) {_WORD}))"
)


def without_places(text: str, asked: str = "") -> str:
    """`asked` is the message before, which may ask for one."""
    if not (_SIEVE.catches(asked) or _SIEVE.catches(text)):
        return text
    streets = filter(_is_a_street, _PLAINLY_AN_ADDRESS.finditer(text))
    spans = [found.span() for found in (*streets, *_A_BOX_OR_CALLE.finditer(text))]
    spans += (span for address in _ADDRESSES for span in address.values(text, asked))
    text = replaced(text, spans, "[address]")
    spans = [found.span() for found in filter(_is_a_school, _SCHOOL_BY_SHAPE.finditer(text))]
    spans += _SCHOOL.values(text)
    return _SCHOOL_BY_NAME.remove(replaced(text, spans, "[school]"))
