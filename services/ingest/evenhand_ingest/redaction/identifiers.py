"""Numbers and dates that someone says are theirs: `my ssn is 078-05-1120`."""

import re

from evenhand_ingest.redaction.labels import (
    GRAMMAR,
    NOT_A_SUM,
    OWNER,
    RELATIVE,
    Detail,
    is_no_answer,
    pattern,
    told,
    words_around,
    words_before,
)
from evenhand_ingest.redaction.phones import MATH

_NEAR = 80
_NUMBER = r"(?:number|numbr|num|no\b\.?|#|code|id\b|pin\b)"
_OF_MATH = (
    r"(?:fav\w*|lucky|secret|mystery|random|first|second|third|last|next|new|old|other|final|whole"
    r"|mixed|prime|odd|even|big\w*|small\w*|large\w*|top|bottom|original|start\w*|total|answer|own"
    rf"|problem|question|page|\w*phone|cell|mobile|home|house|work|real|{RELATIVE}['’]?s?"
    rf"|{GRAMMAR})"
)
_ID_LABEL = (
    r"\b(?:(?:ssn|ss ?#|social security|cv[vc]|osis|sid|student(?= [a-z]?\d{5})"
    r"|(?:numbers?|digits) on the back|itin|curp|iban|amex|mastercard"
    r"|(?:credit|debit|bank|library|insurance) card|(?:student|school|lunch|state|user) ?id"
    r"|(?:passport|licen[sc]e|permit|insurance|medicaid|account|acct|routing|student|lunch|social"
    rf"|card|policy|member|badge|locker|class|security|zip|post(?:al)?|door|gate) ?{_NUMBER}"
    r"|(?:locker|lock) comb\w{1,7}|licen[sc]e plate|seguro social|tarjeta|pasaporte|matr[ií]cula"
    r"|n[uú]mero de (?!tel|cel|mi\b)\w{4,16}|c[oó]digo(?: postal)?"
    r"|(?:id|pin|zip)(?= ?[:#]|,? (?:is|es|mine|num|for|code)| [a-z]{0,3}-?\d{4})"
    rf"|{OWNER} (?!{_OF_MATH} )[\w'’]{{2,16}} (?:(?!{_OF_MATH} )\w{{2,16}} )?{_NUMBER}"
    rf"|{OWNER} (?:(?!gift )\w{{2,12}} )?(?:ss|code|social(?! studies| media)|id|card|visa|cc|pin"
    r"|zip|ip"
    r"|passport|licen[sc]e|permit|locker|comb(?:o|ination)|plate|medicaid|insurance))"
    rf"(?: ?{_NUMBER}| address)?(?: end(?:s|ing)(?: in| with)?)?(?![a-z])"
    r"|(?P<weak>(?:(?<=the )card|lunch|code|visa|passport|badge|barcode|last (?:4|four)"
    r"|(?:log|sign) ?in|attendance|gradebook|cafeteria|look (?:me )?up|fafsa|w-?[24]"
    r"|in the system)\b))"
)
_CODE = r"(?:[a-z]{1,5}-?)?\d(?:[\da-z]|[ .-](?=\d)|-(?=[a-z])){2,30}+"


def _is_no_amount(found: re.Match[str]) -> bool:
    """A card in a word problem holds an amount, which is short."""
    is_a_card = words_before(found).endswith(("card", "visa"))
    return not (is_a_card and re.fullmatch(r"\d{1,5}(?:\.\d+)?\w?", found["value"]))


_ID = Detail(
    "[id]",
    pattern(_ID_LABEL),
    told(rf"{_CODE}{NOT_A_SUM}"),
    pattern(
        rf"(?<![\w.,-])(?=[a-z-]{{0,6}}\d(?:[ -]?\d){{4}}|\d{{4}},? (?:is|that['’]?s) my "
        r"|(?:(?<=\bin )|(?<=with )|(?<=its )|(?<=it['’]s )|(?<=\bis )|(?<=are ))\d{4}(?<!00))"
        rf"(?!\d{{1,3}}(?: \d{{1,2}}\b){{2}}){_CODE}(?<!000){NOT_A_SUM}"
    ),
    _is_no_amount,
    is_no_answer,
)
_EXPIRY = Detail(
    "[id]",
    pattern(r"\bexp(?:ir\w{1,5})?\b\.?(?: date)?|\[id\](?:,? code)?"),
    told(r"[01]\d/(?:20)?[23]\d\b(?:,? \d{3}\b)?|(?<=exp )\d/[23]\d\b|(?<=code )\d{3}\b"),
)
# An SSN and a card's number, which need no label.
_SSN = pattern(rf"(?<![\w.=+*/-])(?<![=+*/\d-] )\d{{3}}([ -])\d\d\1\d{{4}}(?![\w-]| \d){NOT_A_SUM}")
_CARD = pattern(
    r"(?<![\w.=-])(?<![=\d] )(?:[2-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})"
    rf"(?![\w-]| \d{{4}}){NOT_A_SUM}"
)
_A_LIST_OR_POWER = pattern(r"\b(?:numbers|list|data|mean|median|range|sort)\b|\d ?[*^!]")
_PAYING = pattern(r"card|visa|amex|pay|charge|declin|premium|buy|subscri")


def _by_shape_alone(found: re.Match[str], asked: str) -> str:
    """Unless it could be an answer, or a list of numbers that is being worked on."""
    number, groups = found[0], re.findall(r"\d+", found[0])
    around = words_around(found)
    if _PAYING.search(around) or (found.re is _SSN and "-" in number):
        return "[id]"
    is_work = bool(MATH.search(around) or _A_LIST_OR_POWER.search(around))
    if len(groups) == 1:
        is_math = number == found.string.strip() or is_work or any(map(str.isdigit, asked))
    else:
        is_given = all(group in asked for group in groups)
        is_round = all(group.endswith("0") for group in groups)
        is_math = (
            is_given or is_round or (is_work and not (found.re is _CARD and _passes_luhn(groups)))
        )
    return number if is_math else "[id]"


def _passes_luhn(groups: list[str]) -> bool:
    """As every card's number does, and one other number in ten."""
    digits = [int(digit) for digit in reversed("".join(groups))]
    return not (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10


_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary|rero)?|mar(?:ch|zo)?|apr(?:il)?|mayo?|jun(?:e|io)?|jul(?:y|io)?"
    r"|aug(?:ust)?|sept?(?:i?emb(?:er|re))?|oct(?:ober|ubre)?|nov(?:i?emb(?:er|re))?"
    r"|dec(?:ember)?|enero|abril|agosto|diciembre)(?![a-z])\.?"
)
_DAY = (
    r"(?:\d\d?(?:st|nd|rd|th)?|(?:twenty[ -]|thirty[ -])?(?:first|second|third|[a-z]{3,9}th"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen)|twenty)\b"
)
_YEAR = r"(?:,? (?:of |del? |in )?(?:(?:19|20)\d\d|['’]\d\d|0\d)\b)"
_HOLIDAY = (
    r"(?:(?:christmas|xmas|new year['’]?s|valentine['’]?s|st\.? patrick['’]?s|april fool['’]?s"
    r"|halloween)(?: eve| day)?|(?:leap|pi|earth|groundhog|veterans) day)"
)
_DATE = (
    rf"(?:{_MONTH} ?(?:the )?{_DAY}{_YEAR}?|(?:the |el )?{_DAY} (?:of |de )?{_MONTH}{_YEAR}?"
    rf"|(?:{_MONTH}|{_HOLIDAY}){_YEAR}|\d{{1,4}}(?P<mark>[/.-])\d\d?(?P=mark)\d{{2,4}}\b)"
)
_BIRTHDAY = Detail(
    "[birthday]",
    pattern(
        r"\b(?:(?:d\.?o\.?b\b\.?|date of birth|birth ?(?:date|year)|fecha de nacimiento|nac[ií]\b"
        r"|cumplo(?: \d\d?)?(?: a[ñn]os)?|^(?:birth ?day|b-?day|born)|(?<=, )born"
        rf"|{OWNER} (?:\w{{3,9}} )?(?:birth ?day|b[ -]?day|cumple(?:a[ñn]os)?)s?"
        r"|i(?:['’]?m|['’]?ll| will| just| was)? (?:born|(?:turn(?:ed|ing)?|be) [12]?\d\b))"
        r"|(?P<weak>(?:birth ?day|b[ -]?day|born|baby|i['’]?m 1?\d(?= on )|years? old"
        r"|turn(?:s|ed|ing)? (?:[12]?\d|seven|eight|nine|ten|eleven|twelve|\w{3,5}teen))\b))"
    ),
    pattern(
        r"(?:['’]s| is| was| es|:|\W{1,3}(?:it['’]?s|mines?(?: is)?))? ?(?:(?:today"
        r"|tomorrow)\W{1,4})?(?:on |in |en )?"
        rf"(?P<value>{_DATE}|{_HOLIDAY}|\d\d? \d\d? \d{{2,4}}|\d\d?[/-]\d\d?(?![\d/])|\d{{8}}"
        rf"|\d{{6}}|(?<=in ){_MONTH}|the \d\d?(?:st|nd|rd|th)|20[012]\d\b(?! so| and|,"
        rf"| how)){NOT_A_SUM}"
    ),
    pattern(
        rf"(?<![\w/.-])(?:{_DATE}|(?:(?<=\bon )|(?=\S{{3,5}} (?:is|that['’]?s) my ))\d\d?/\d\d?\b"
        rf"|(?<=on the )\d\d?(?:st|nd|rd|th)(?! [a-z]{{4}})){NOT_A_SUM}"
    ),
)
# Most messages hold nothing, and these say so far faster than the labels do.
_COULD_HOLD_A_NUMBER = re.compile(r"\d[ .-]?\d[ .-]?\d")
_COULD_HOLD_A_DATE = re.compile(
    r"birth|b[ -]?day|born|d\.?o\.?b|cumpl|nac|turn|ll be|old|baby|\d on "
)


def without_identifiers(text: str, asked: str = "") -> str:
    """`asked` is the message before, which may ask for one."""
    if _COULD_HOLD_A_NUMBER.search(text):
        for shape in (_CARD, _SSN):
            text = shape.sub(lambda found: _by_shape_alone(found, asked[-300:]), text)
        text = _ID.remove(text, asked)
    if "[id]" in text:
        text = _EXPIRY.remove(_EXPIRY.remove(text))  # the code comes after the date
    if _COULD_HOLD_A_DATE.search(f"{asked[-_NEAR:]} {text}".lower()):
        text = _BIRTHDAY.remove(text, asked)
    return text
