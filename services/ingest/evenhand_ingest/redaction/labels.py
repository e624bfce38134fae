"""A detail is a label, such as `my password`, with a value that belongs to it.

The label decides, because the value alone could be the answer to a sum.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from evenhand_ingest.redaction.patterns import Sieve, pattern

Span = tuple[int, int]

DETAILS = Sieve()
"""For the patterns that find ways to reach or identify someone. Places have their own."""
RELATIVE = (
    r"(?:(?:step|grand|god|half|best)[ -]?)?"
    r"(?:m[ou]m(?:my|ma|s)?|mam[aá]|mami|ma|dad(?:dy)?|pap[aái]|pa|pops?|baba|mother|father|parent"
    r"|sister|sis|brother|bro|sibling|twin|cousin|aunt(?:ie|y)?|uncle|niece|nephew|son|daughter"
    r"|nana|granny|gra[mn]{1,2}(?:a|pa|y|ps)|homie|homeboy|homegirl|sub|ta|prof|instructor"
    r"|manager|sensei|mentor|advis[eo]r|guardian|babysitter|nanny|neighbou?r|roommate|landlord"
    r"|boss|teacher|tutor|counsell?or|principal|coach|professor|doctor|therapist|aide|pastor"
    r"|case ?(?:manager|worker)|social worker|friend|bff|bestie|buddy|(?:class|team)mate|partner"
    r"|(?:boy|girl)friend|bf|gf|crush|ex|wife|husband|madre|padre|padrastro|madrastra|(?:herman"
    r"|hermanit|abuel|abuelit|prim|amig|maestr|t[ií]|vecin|novi|sobrin|padrin|madrin)[oa]"
    r"|profe(?:sora?)?|lol[oa]|oma|opa|nonn[oa])"
)
# Words that end a value, and words that show a number to be an amount.
GRAMMAR = (
    r"(?:an?|the|doesnt|dont|didnt|isnt|uses?d?|gives|makes|starts|my|our|your|ur|his|her|their"
    r"|this|that|thats|these|to|in|on|at|of|for|from|by|with|and|or|but|so|if|bc|cuz|because|is"
    r"|are|was|were|has|have|had|do|does|did|not|no|it|its|i|im|we|u|you|they|he|she|whats?|how"
    r"|why|where|when|which|who|can|could|will|like|lol|btw|now|rn|tho|too|pls|please|ok|today"
    r"|tomorrow|every|each|same|another|different|some|any|go|going|just|still|really|very|about"
    r"|only|right|next|near|far|close|since|until|after|before|per|down|up|along|across|y|pero"
    r"|que|es|en|con|por|para|mi|un|una|me|muy)"
)
MEASURE = (
    r"(?:miles?|km|(?:kilo|centi)?met(?:er|re)s?|cm|m|feet|foot|ft|inch(?:es)?|yards?|blocks?|sq"
    r"|square|min(?:ute)?s?|hours?|days?|years?|mph|degrees?|dollars?|percent|times|plus|minus"
    r"|equals?|divided|half|one|two|three|x|stor(?:y|ies)|floors?|students|kids|people|units"
    r"|quadrant|zero|top|bottom|left|side|line|place|metros|tiene|hay|mide|est[aá]|son|decimal"
    r"|\w{2,12}ths|tenth|hundre\w{1,4}|thousands?|tens|ones|khan|earth|point|origin|answer|problem"
    r"|question|number|step|page|long|wide|tall)"
)
NOT_A_SUM = rf"(?! ?[=+*/^×÷%]| digits?\b| x \d| - \d|[.,]\d| {MEASURE}\b)"
_DIGIT_NAME = (
    r"(?:zero|oh|one|two|three|four|five|six|seven|eight|nine|\d{1,4}"
    r"|cero|uno|dos|tres|cuatro|cinco|seis|siete|ocho|nueve)"
)
SPELT_DIGITS = rf"\b(?=[\d -]{{0,9}}[a-z]){_DIGIT_NAME}(?:,?[ -](?:dash )?{_DIGIT_NAME}\b){{3,15}}"
OWNER = rf"(?:my|mis?|our|her|his|your|ur|{RELATIVE}['’]?s)"
# A chat often leaves "I" out: `just moved here`.
DROPPED_I = (
    r"(?:^|(?<=[.!?,] )|(?<=\b(?:btw|lol|but|cuz|ngl|tbh|fyi|and) )|(?<=sorry )|(?=just (?:got"
    r"|moved|came)|got diag))(?:(?:just|also|lowkey|recently|finally|still|only|never"
    r"|originally) )?(?:got|gotta|ha(?:ve|d)(?! (?-i:[A-Z][a-z]))|been|came|born(?: (?:and|n"
    r"|&) raised)?|raised|grew|mov(?:ed|ing)|went|can['’]?t|don['’]?t(?= have| speak)|started"
    r"|missed|forgot|diagnosed|living|staying|going|graduating|transferred|turning"
    r"|(?:please )?translate(?= (?:it )?(?:to|in))|originally|proud)"
)
_ONES_OWN = pattern(
    r"\b(?:i|i['’]?(?:m|ll|ve)|me|my|myself|mines?|we|^were|us|our|mis?|yo|soy|tengo|estoy|vivo"
    r"|hi+|hey|hello|bye+|sir|whats up|mucho gusto|lol|lmao|rn|atm|btw|fyi|ngl|tbh|idk|brb|pls"
    r"|plz|sry|cuz|^(?-i:(?:big |lil |little )?(?:mom|dad|bro|sis))|(?<!h[ei][rs] )(?:mom|dad"
    rf"|gran?d?ma)['’]?s|{DROPPED_I})\b"
)
_FOR = (
    r"(?:,? (?:which|that)(?= is)|, [a-z'’ ]{2,30},|,? (?:for|to|on|at|of|in|de|del|en|para|that"
    r"|(?:i|they|we) (?:use|gave|set|made|have))(?: (?!is\b)[\w.'’]{1,20}+(?<!\.)){0,4}?"
    r"(?=,? (?:is|es|are|was|it['’]?s)\b|:| \d{5}))?"
)
_IS = (
    r"(?P<says>['’]s\b|,? (?:mines?(?: is)?|is(?: called)?|was|are|r|es|it['’]?s|it is|to(?= \S)"
    r"|(?:used to|should|might|will|is gonna) be|says|starts with|ends (?:in|with))\b"
    r"| ?(?:[:=]|->|- )|(?<=s)(?= ))?"
    r"(?: (?:like|just|now|still|literally|actually|it['’]?s|u[mh]+)\b){0,2}"
    r"(?: ?[:=#,-]){0,2} {0,2}[\"“']?"
)
_AN_ANSWER = re.compile(
    r"(?:[=+*/^×÷$]|\d [x-]|\b(?:answer(?: is| was)?|got|get|equals?|is it|times|plus|minus|by|than"
    r"|has|had|spent|paid|costs?|(?<!instead )of|into|add(?:ed|ing)?|(?:subtract|multipl"
    r"|divid)\w{0,3}|there (?:are|is|were))) ?\Z"
)
_YOURS = re.compile(r"\b(?:your|ur|tu) (?P<thing>[^.!\d]{2,40})$", re.IGNORECASE)
_OF_WORK = re.compile(
    r"=|\b(?:two|three|four|five|six|ten|half|twice|more|less|fewer|most|least|each|total"
    r"|times|(?:old|young|fast|tall)er|how (?:many|much|old|far|long)|count\w{0,3}|add\w{0,3}"
    r"|subtract\w{0,3}|multipl\w+|divid\w+|percent\w*|probability|ratio|amount|number|answer"
    r"|problem|question|students|column|row|table|graph|because|calculat\w+|solution"
    r"|mistake|think|thought|guess|mean|meant|believe|agree|assum\w+|found|find|see|understand|why"
    r"|whether|should|could|said it|learned that)\b",
    re.IGNORECASE,
)
_NEAR = 70


def told(value: str) -> re.Pattern[str]:
    """What follows a label, as in `for the portal is bluedog`."""
    return pattern(rf"{_FOR}{_IS}(?<!\w)(?P<value>{value})")


def words_before(found: re.Match[str]) -> str:
    return found.string[max(0, found.start() - _NEAR) : found.start()].lower()


def words_around(found: re.Match[str]) -> str:
    """Without the match itself."""
    return f"{words_before(found)} {found.string[found.end() : found.end() + _NEAR].lower()}"


def is_no_answer(found: re.Match[str]) -> bool:
    return not _AN_ANSWER.search(words_before(found))


def is_personal(text: str, start: int, end: int) -> bool:
    """Whether the writer speaks of themselves near here, as no word problem does."""
    return bool(_ONES_OWN.search(text, max(0, start - _NEAR), end + _NEAR))


def is_work(text: str, start: int, end: int, *, despite_numbers: bool = False) -> bool:
    """Whether the words near here are of a problem or its people."""
    around = f"{text[max(0, start - 2 * _NEAR) : start]} {text[end : end + 2 * _NEAR]}"
    return bool(_OF_WORK.search(around) or (not despite_numbers and re.search(r"\d", around)))


def is_small_talk(text: str, start: int, end: int) -> bool:
    return is_personal(text, start, end) and not is_work(text, start, end)


def _always(_: re.Match[str]) -> bool:
    return True


@dataclass(frozen=True)
class Detail:
    """A kind of detail. Almost any value goes if it follows its label directly.

    A value of a telling shape goes wherever it is near the label, whatever words come between.
    """

    marker: str
    label: re.Pattern[str]
    """Its group `weak` counts only for a telling shape, where the writer speaks of themselves."""
    told: re.Pattern[str] | None = None
    shaped: re.Pattern[str] | None = None
    is_told: Callable[[re.Match[str]], bool] = _always
    is_shaped: Callable[[re.Match[str]], bool] = _always

    def remove(self, text: str, asked: str = "") -> str:
        """`asked` is the message before, which may hold the label."""
        return replaced(text, self.values(text, asked), self.marker)

    def _is_asked_for(self, asked: str) -> bool:
        """In `what is your password?` but not `what is your answer to the password problem?`."""
        if not (yours := _YOURS.search(asked)):
            return False
        places = (yours.start(), yours.start("thing"))
        return any(self.label.match(asked, place) for place in places)

    def values(self, text: str, asked: str = "") -> Iterator[Span]:
        labels = [(0, 0)] if self._is_asked_for(asked[-_NEAR:]) else []
        mentions = []
        for found in self.label.finditer(text):
            if found.lastgroup != "weak":
                labels.append(found.span())
            elif is_personal(text, *found.span()):
                mentions.append(found.span())
        for _, end in labels:
            if self.told and (value := self.told.match(text, end)) and self.is_told(value):
                yield value.span("value")
        if not (labels := sorted(labels + mentions)):
            return
        for found in self.shaped.finditer(text) if self.shaped else ():
            is_a_label = self.label.fullmatch(text, *found.span())
            if is_near(labels, found.span()) and not is_a_label and self.is_shaped(found):
                yield found.span()


def is_near(labels: list[Span], value: Span) -> bool:
    place = bisect_left(labels, value[0] - _NEAR, key=lambda label: label[1])
    return place < len(labels) and labels[place][0] <= value[1] + _NEAR


def replaced(text: str, spans: Iterable[Span], marker: str) -> str:
    """Spans that overlap share one marker."""
    kept: list[str] = []
    place = 0
    for start, end in sorted(spans):
        if start >= place:
            kept += (text[place:start], marker)
        place = max(place, end)
    return "".join((*kept, text[place:]))
