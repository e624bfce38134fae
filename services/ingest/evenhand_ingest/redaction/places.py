"""Where someone lives or goes to school: `i live at 9 elm st`, `voy a la escuela Juarez`.

A label loses the words that follow it, up to the first that could not be part of a place's name.
"""

import re

_GRAMMAR = (
    r"(?:an?|the|my|our|your|ur|his|her|their|this|that|thats|these|to|in|on|at|of|for"
    r"|from|by|with"
    r"|and|or|but|so|if|bc|cuz|because|is|are|was|were|has|have|had|do|does|did|not|no|it"
    r"|its|i|im"
    r"|we|u|you|they|he|she|whats?|how|why|where|when|which|who|can|could|will|like|lol"
    r"|btw|now|rn"
    r"|tho|too|pls|please|ok|today|tomorrow|every|each|same|another|different|some|any|go|going"
    r"|just|still|really|very|about|only|right|next|near|far|close|since|until|after|before"
    r"|per|down|up|along|across|y|pero|que|es|en|con|por|para|mi|un|una|me|muy)"
)
_MEASURE = (
    r"(?:miles?|km|(?:kilo|centi)?met(?:er|re)s?|cm|m|feet|foot|ft|inch(?:es)?|yards?"
    r"|blocks?|sq"
    r"|square|min(?:ute)?s?|hours?|days?|years?|mph|degrees?|dollars?|percent|times|plus|minus"
    r"|equals?|divided|half|one|two|three|x|stor(?:y|ies)|floors?|students|kids|people|units"
    r"|quadrant|zero|top|bottom|left|side|line|place|metros|tiene|hay|mide|est[aá]|son|"
    r"khan|point|origin|answer|problem|question|number|step|page|long|wide|tall)"
)
_WORD = rf"(?!(?:{_GRAMMAR}|{_MEASURE})\b)[^\W\d][\w'’-]{{0,20}}+(?:(?<=\b\w\w)\.)?(?! ?[=+*/^])"
_NUMBER = rf"#?\d{{1,6}}(?:st|nd|rd|th|[a-d])?\b(?! ?[=+*/^×÷%-]|[.,]\d| {_MEASURE}\b)"
_NAME = rf"{_WORD}(?: {_WORD}){{0,3}}"
_FLAT = rf"(?:apt|apartment|apto|unit|suite|lot|building|bldg|box|depto)\.? ?(?:{_NUMBER}|[a-z]\b)"
_MORE = (
    rf"(?:,? (?:{_FLAT}(?: (?:at|in)\b)?|#\d{{1,5}}\w?|\d{{5}}\b(?! ?[=+*/^-])|\d{{1,3}}(?:st|nd"
    rf"|rd|th)\b"
    rf"|{_WORD})){{0,10}}"
)
_STREET = r"(?:st|street|ave|avenue|rd|road|dr|drive|ln|lane|blvd|boulevard|ct|pkwy|parkway)"
_ANY_STREET = rf"(?:{_STREET}|way|court|pl|place|terrace|highway|hwy|trail|cir|circle|loop)"
_NUMBERED = rf"{_NUMBER} (?:(?:{_WORD}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}?"
_SPANISH_STREET = rf"(?:calle|avenida|colonia) (?:{_NAME}(?: {_NUMBER})?|{_NUMBER})"
_CORNER = rf"(?:corner of )?{_NAME} (?:and|&) {_WORD}"
_LIVES = (
    r"(?:(?:(?:i|we|family|my (?:mom|dad|grandma)) (?:\w{3,9} )?(?:lives?|liv|stays?)|^live)"
    r"(?: (?:over|out|down|up|right))? (?:at|on|in|near|by|off(?: of)?|next to|behind"
    r"|across from)"
    r"|(?:i|we|family) (?:just )?moved here from|family (?:just )?moved to"
    r"|i['’]?m from(?! (?:mr?s|mr|miss|period|earlier|yesterday|here))"
    r"|viv(?:o|imos) (?:en|por|cerca de)"
    r"|(?:(?:my|our|mi|home) (?:\w{3,9}['’]?s? )?|^)(?:add?ress?|addy|direcci[oó]n|street"
    r"|town|city"
    r"|hometown|neighbou?rhood|bus stop|apartment complex)(?:['’]s| is(?: called| at"
    r"| on)?| es|:)"
    r"|(?:my|our|mi) (?:house|home|apartment|apt|casa) (?:is|est[aá]) (?:at|on|in|en))"
)
_NEARBY = r"(?:(?:i['’]?m|we['’]?re) at(?: my \w{3,9}['’]?s)?|moved to|it to|house is|it['’]?s)"
_ADDRESSES = (
    (
        rf"(?P<label>{_LIVES} (?:the |la )?)(?:{_SPANISH_STREET}|(?<=on ){_CORNER}"
        rf"|(?=corner){_CORNER}"
        rf"|{_FLAT}(?: at\b)?|\d{{1,3}}(?:st|nd|rd|th)|(?:{_NUMBER} )?(?:{_WORD}"
        rf"|\d{{1,3}}(?:st|nd|rd"
        rf"|th))){_MORE}"
    ),
    rf"(?P<label>{_NEARBY} )(?:{_NUMBERED}{_ANY_STREET}\b|{_NUMBER} [nsew] {_WORD}){_MORE}",
    rf"(?P<label>my house (?:[a-z]{{2,9}} ){{1,5}}on ){_NAME} {_ANY_STREET}\b",
    rf"(?P<label>(?:add?ress?|addy)(?: is|:)? ){_NUMBER} {_WORD}{_MORE}",
    rf"(?P<label>(?:my|our) (?:apartment|apt)(?: number)? is )(?:{_FLAT}|\d{{1,4}}[a-f]\b){_MORE}",
    (
        rf"(?P<label>)(?<![\d.,$])(?<![=+*/x×-] )(?=\d\d){_NUMBERED}"
        rf"(?:st|ave|avenue|rd|dr|ln|blvd|boulevard|ct|pkwy|parkway|(?:street|road|lane|drive)"
        rf"(?=\W*$|,| (?:apt|in|is my|thats my)\b))\b{_MORE}"
    ),
    rf"(?P<label>)(?:p\.? ?o\.? box|calle {_NAME}) {_NUMBER}{_MORE}",
    (
        r"(?P<label>(?:i['’]?m|we['’]?re) in |moved to )(?-i:[A-Z][a-z]{2,20}(?: [A-Z][a-z]{2,20})?"
        r", [A-Z][A-Za-z]{1,20})\b"
    ),
)
_KIND = (
    r"(?:elementary|elem|academy|prep|charter|montessori|intermediate|(?:junior|jr\.?) high"
    r"|(?:middle|high) ?school|(?:middle|high|ms|hs)(?=\W*$|[,.!]| (?!of\b|point)"
    rf"{_GRAMMAR}\b))\b(?: school)?"
)
_NOT_A_SCHOOL = (
    r"(?!(?:school|class|bed|sleep|work|practice|lunch|college|public|private|online|home"
    r"|middle"
    r"|high|elementary|church|tutoring|check|solve|get|find|add|slide|part|closed|"
    r"hard|big|small|using|doing)\b)"
)
_NUMBERED_SCHOOL = r"(?:p\.?s\.?|[im]\.s\.|(?-i:IS)|ms|jhs) ?\d{1,3}\b"
_PUPIL = r"(?:freshman|sophomore|junior|senior|student|grader?|\d\d?th)"
_SCHOOLS = (
    (
        r"(?<!students )(?P<label>(?:go(?:es|ing)? ?to|went to|attend|at|from|in|through|school"
        r"(?: is)?|es|voy a|en) )"
        rf"(?:{_WORD} ){{1,4}}?{_KIND}"
    ),
    rf"(?P<label>(?:go ?to|attend|at|from|school is) ){_NUMBERED_SCHOOL}",
    (
        r"(?P<label>(?:my school(?:['’]?s)?(?: name)?(?: is(?: called)?| called|:)|^school:"
        r"|i attend"
        rf"|go to school at|{_PUPIL} at|transferr?ed (?:from|to)|estudio en(?: la| el)?"
        rf"|mi (?:escuela|colegio) (?:es|se llama)(?: la| el)?) ){_NOT_A_SCHOOL}{_NAME}"
    ),
    (
        rf"(?P<label>i go ?to ){_NOT_A_SCHOOL}(?={_WORD})"
        r"(?:(?-i:[A-Z][a-z]{2,20}(?: [A-Z][a-z]{2,20}){0,2})"
        rf"|{_NAME}(?= (?:in \d\d?th|for school)))"
    ),
    rf"(?P<label>){_NAME}(?= is my school\b)",
    rf"(?P<label>(?:at|to|from) )(?:st\.?|saint) {_WORD}",
    (
        rf"(?P<label>(?:voy|estoy|soy|asisto) (?:a la|al|en la|en el|de la|del) )"
        rf"(?:escuela|colegio|secundaria|primaria|prepa|liceo) {_NAME}"
    ),
)
_PLACES = [
    (re.compile(rf"\b{form}", re.IGNORECASE), rf"\g<label>[{kind}]")
    for kind, forms in (("address", _ADDRESSES), ("school", _SCHOOLS))
    for form in forms
]
# Most messages hold nothing, and this says so far faster than the patterns above.
_COULD_HOLD_A_PLACE = re.compile(
    r"\b(?:liv|add?res|addy|stay|house|home|viv|i go ?to|attend|school|elem|middle|high|academy"
    r"|prep|charter|montessori|intermediate|moved|direcci|town|city|neighbo|bus stop"
    r"|apartment|apt"
    r"|casa|box|calle|avenida|colonia|transfer|estudio|escuela|colegio|secundaria|primaria"
    rf"|liceo|saint|i['’]?m (?:from|in)|we['’]?re in|(?:{_ANY_STREET}|[mhp]s|jhs|\d{{1,6}} [nsew]"
    rf"|{_PUPIL} at)\b|ps\d)"
)


def without_places(text: str) -> str:
    if _COULD_HOLD_A_PLACE.search(text.lower()):
        for pattern, replacement in _PLACES:
            text = pattern.sub(replacement, text)
    return text
