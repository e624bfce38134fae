"""Where someone lives or goes to school: `i live at 9 elm st`, `voy a la escuela Juarez`.

A label loses the words that follow it, up to the first that could not be part of a place's name.
"""

import re

from evenhand_ingest.redaction.labels import (
    GRAMMAR,
    MEASURE,
    Detail,
    is_personal,
    pattern,
    replaced,
    words_around,
    words_before,
)
from evenhand_ingest.redaction.vocabulary import COMMON_WORDS, Likeness, folded, is_a_word, likeness

_WORD = rf"(?!(?:{GRAMMAR}|{MEASURE})\b)[^\W\d][\w'’-]{{0,20}}+(?:(?<=\b\w\w)\.)?(?! ?[=+*/^])"
_NUMBER = rf"#?\d{{1,6}}(?:st|nd|rd|th|[a-d])?\b(?! ?[=+*/^×÷%-]|[.,]\d| {MEASURE}\b)"
_NAME = rf"{_WORD}(?: {_WORD}){{0,3}}"
_FLAT = (
    r"(?:apt|apartment|apto|unit|suite|ste|lot|building|bldg|box|depto|number|room|floor)"
    rf"\.? ?(?:{_NUMBER}|\b#?[a-z]-?\d{{0,3}}\b)"
)
_MORE = (
    rf"(?:,? (?:{_FLAT}(?: (?:at|in)\b)?|#\d{{1,5}}\w?|(?:(?<=road )|(?<=route )"
    rf"|(?<=highway )){_NUMBER}|(?-i:Close)|\d{{5}}\b(?! ?[=+*/^-])|\d{{1,3}}(?:st|nd|rd|th)\b"
    rf"|(?:(?:in|en|near|off|on) )?{_WORD})){{0,10}}"
)
_STREET = r"(?:st|street|ave|avenue|rd|road|dr|drive|ln|lane|blvd|boulevard|ct|pkwy|parkway)"
_ANY_STREET = (
    rf"(?:{_STREET}|way|court|pl|place|terrace|ter|highway|hwy|trail|trl|cir|circle|loop|plaza"
    r"|crescent|cove|ridge|alley|crossing|commons|heights)"
)
_NUMBERED = rf"{_NUMBER} (?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}?"
_SPANISH_STREET = rf"(?:calle|avenida|colonia) (?:{_NAME}(?: {_NUMBER})?|{_NUMBER})"
_CORNER = rf"(?:corner of )?{_NAME} (?:and|&) {_WORD}"
_LIVES = (
    r"(?:(?:(?:i|we|family|my (?:mom|dad|grandma)) (?:\w{3,9} )?(?:lives?|liv|stays?)"
    r"|^live)(?: (?:over|out|down|up|right))? (?:at|on|in|near|by|off(?: of)?|next to|behind"
    r"|across from)|(?:i|we|family) (?:just )?moved here from|family (?:just )?moved to"
    r"|i['’]?m from(?! (?:mr?s|mr|miss|period|earlier|yesterday|here))|viv(?:o|imos) (?:en|por"
    r"|cerca de)|(?:(?:my|our|mi|home) (?:\w{3,9}['’]?s? )?|^)(?:add?ress?|addy|direcci[oó]n|street"
    r"|(?:house|apartment|apt) number|town|city|hometown|neighbou?rhood|bus stop"
    r"|apartment complex)(?:['’]s| is(?: called| at| on)?| es|:)|(?:my|our|mi) (?:\w{3,9}['’]?s "
    r"|new |old )?(?:house|home|apartment|apt|casa|place) (?:is|est[aá])(?: (?:at|on|in|en|off|near"
    r"|behind|across from|next to)|(?= (?:building|unit|apt|number)\b| \d+ (?-i:[A-Z]))))"
)
_TOLD_ADDRESS = (
    rf"(?:{_SPANISH_STREET}|(?:(?<=on )|(?=corner)){_CORNER}|{_FLAT}(?: at\b)?"
    rf"|(?:\d{{1,4}}[a-f]|(?<=number is )\d{{1,5}})\b|(?:{_NUMBER} )?(?:{_WORD}"
    rf"|\d{{1,3}}(?:st|nd|rd|th))){_MORE}"
)
_LEADS_TO_A_PLACE = pattern(r"\b(?:on|at|off|to|in|near|by|is) (?:the )?\Z")


def _is_proper(words: str) -> bool:
    return any(likeness(word) >= Likeness.PROBABLE for word in words.split() if word[0].isalpha())


def _is_no_word(found: re.Match[str]) -> bool:
    """`im in tulsa`, but not `im in Honors`."""
    first = found["value"].split()[0].strip(",")
    is_a_town = re.match(r"[A-Z][a-z]+(?: [A-Z][a-z]+)?, [A-Z]", found["value"])
    return bool(is_a_town) or (_is_proper(first) and not is_a_word(folded(first)))


def _is_a_street(found: re.Match[str]) -> bool:
    """Not `12 different way` or `a 20 dollar road`. A street's name is proper, or a rare word."""
    name = found["name"].split()
    is_rare = any(folded(word) not in COMMON_WORDS and likeness(word) for word in name)
    return bool(found["short"]) or _is_proper(found["name"]) or is_rare or bool(found["ends"])


def _is_placed(found: re.Match[str]) -> bool:
    is_placed = _LEADS_TO_A_PLACE.search(words_before(found))
    return bool(
        found["numbered"] or (is_placed and (found["street"] or _is_proper(found["start"])))
    )


_ADDRESSES = (
    Detail(
        "[address]",
        pattern(rf"\b{_LIVES}(?= )"),
        pattern(rf" (?:the |la )?(?P<value>{_TOLD_ADDRESS})"),
    ),
    Detail(
        "[address]",
        pattern(
            r"\b(?:(?:i['’]?m|we['’]?re|here) in|(?:i|im|we|were|just) mov(?:ed|ing) (?:to|from)) "
        ),
        pattern(rf"(?P<value>{_WORD}{_MORE})"),
        is_told=_is_no_word,
    ),
    Detail(
        "[address]",
        pattern(
            r"\b(?:address|addy|direcci[oó]n|(?:i['’]?m|we['’]?re) at|come (?:over )?to"
            r"|(?P<weak>liv(?:e|es|ing)|house|home|apartment|apt|stay\w{0,3}|mov(?:ed|ing)|mail"
            r"|ship|pick me|drop me|bus))\b"
        ),
        shaped=pattern(
            rf"(?<![\w.,$])(?P<start>(?P<numbered>{_NUMBER} [nsew]\.? {_WORD}|(?=ap){_FLAT}"
            rf"|(?<=address ){_NUMBER} {_WORD}|{_NUMBERED}(?:{_STREET}|court|terrace)\b)"
            rf"|(?=\d\d){_NUMBER} {_WORD}|{_NAME} (?:(?P<street>{_STREET})|court|terrace|apartments"
            rf"|apts|towers|estates)\b){_MORE}"
        ),
        is_shaped=_is_placed,
    ),
)
_PLAINLY_AN_ADDRESS = pattern(
    rf"(?<![\w.,$])(?<![=+*/x×-] )(?=\d\d|\d (?-i:[A-Z])){_NUMBER} (?P<name>(?:(?:{_WORD}"
    r"|\d{1,3}(?:st|nd|rd|th)) ){1,4}?)(?:(?P<short>st|ave|avenue|rd|dr|ln|blvd|boulevard|ct|pkwy"
    r"|parkway)|(?P<ends>street|road|lane|drive)(?=\W*$|,| (?:apt|in|is my|thats my)\b)"
    rf"|{_ANY_STREET})\b{_MORE}"
)
_A_BOX_OR_CALLE = pattern(
    rf"\b(?:(?:p\.? ?o\.? box|(?:calle|avenida) {_NAME}) {_NUMBER}"
    rf"|{_NUMBER} {_SPANISH_STREET}){_MORE}"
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


_SCHOOL = Detail(
    "[school]",
    pattern(
        r"\b(?:(?:my|our) (?:\w{3,7} ?)?school(?:['’]?s)?(?: name)?"
        r"(?: (?:is|was)(?: called| named)?| called|:|(?<=s)(?= (?-i:[A-Z])))"
        rf"|^school:|i attend(?:ed)?|(?:go|went) to school (?:at|in)|{_PUPIL} at|enrolled at"
        r"|transferr?(?:ed|ing) (?:here )?(?:from|to)|estudio en(?: la| el)?"
        r"|mi (?:escuela|colegio) (?:es|se llama)(?: la| el)?"
        r"|(?:voy|estoy|soy|asisto) (?:a la|al|en la|en el|de la|del)"
        r"(?= (?:escuela|colegio|secundaria|primaria|prepa|liceo) ))(?= )"
    ),
    pattern(rf" (?:the )?(?P<value>{_NOT_A_SCHOOL}{_NAME}(?: (?:of|for) (?:the )?{_NAME})?)"),
)
_SCHOOL_BY_NAME = Detail(
    "[school]",
    pattern(
        r"\b(?:i (?:\w{2,5} )?(?:go|went) ?to|(?:i got|accepted) (?:in)?to|my school,?"
        r"|(?:what|which) school\?|(?:here|new|teachers?|kids|everyone|we"
        r"(?: (?!look)\w{2,9}){1,4}) at) \(?"
    ),
    pattern(rf"(?P<value>{_NOT_A_SCHOOL}{_NAME})(?P<grade> (?:in \d\d?th|for school))?"),
    is_told=lambda found: bool(found["grade"]) or _is_proper(found["value"]),
)
_SCHOOL_BY_SHAPE = pattern(
    rf"\b(?:(?P<name>{_NOT_A_SCHOOL}(?:{_WORD} ){{1,4}}?)(?:{_KIND}\b|is my school\b"
    rf"|(?P<perhaps>{_PERHAPS_A_KIND}))"
    r"(?: (?:school|academy|high|middle|elementary)\b){0,2}"
    rf"(?-i: (?:of|for) (?:the )?[A-Z]\w{{2,20}}(?: (?:and )?[A-Z]\w{{2,20}}){{0,2}})?"
    r"|(?:(?<=to )|(?<=at )|(?<=is )|(?<=from )|(?<=attend ))"
    rf"(?:(?:p\.?s\.?|[im]\.s\.|(?-i:IS)|ms|jhs) ?\d{{1,3}}\b"
    rf"|(?:st\.?|saint|our lady of) {_WORD}))"
)
# Most messages hold nothing, and these say so far faster than the patterns above.
_COULD_HOLD_AN_ADDRESS = re.compile(
    r"\b(?:liv|addres|addy|stay|house|home|viv|mov|direcci|town|city|neighbo|bus stop|ap[at]|casa"
    r"|box|calle|avenida|tower|estate|here in|(?:i['’]?m|we['’]?re) (?:from|in|at)|come |mail|ship"
    rf"|pick|drop|(?:{_ANY_STREET}|\d+ [nsew])\b)"
)
_COULD_HOLD_A_SCHOOL = re.compile(
    r"school|\b(?:(?:go|went) ?to|attend|enrol|got into|accepted|(?:here|new|teachers?|kids"
    r"|everyone|we [\w ]{2,40}) at |transfer|estudio|escuela|colegio|secundaria|primaria|liceo"
    r"|saint|lady|elem|middle|high|academy|prep|charter|montessori|intermediate|magnet|tech"
    rf"|college|univers|institute|catholic|lutheran|(?:st|[mhp]\.?s|jhs|isd|{_PUPIL} at)\b|ps\d)"
)


def without_places(text: str, asked: str = "") -> str:
    """`asked` is the message before, which may ask for one."""
    lowered = text.lower()
    if _COULD_HOLD_AN_ADDRESS.search(lowered):
        streets = filter(_is_a_street, _PLAINLY_AN_ADDRESS.finditer(text))
        spans = [found.span() for found in (*streets, *_A_BOX_OR_CALLE.finditer(text))]
        spans += (span for address in _ADDRESSES for span in address.values(text, asked))
        text = replaced(text, spans, "[address]")
    if _COULD_HOLD_A_SCHOOL.search(lowered):
        spans = [found.span() for found in filter(_is_a_school, _SCHOOL_BY_SHAPE.finditer(text))]
        spans += _SCHOOL.values(text)
        text = _SCHOOL_BY_NAME.remove(replaced(text, spans, "[school]"))
    return text
