"""Numbers and dates that someone says are theirs: `my ssn is 078-05-1120`."""

import re

from evenhand_ingest.redaction.labels import (
    DETAILS,
    GRAMMAR,
    NOT_A_SUM,
    OWNER,
    RELATIVE,
    SPELT_DIGITS,
    Detail,
    is_no_answer,
    told,
    words_around,
    words_before,
)
from evenhand_ingest.redaction.patterns import pattern
from evenhand_ingest.redaction.phones import MATH

_SHORTEST_CARD = 15
_NUMBER = r"(?:number|numbr|num|no\b\.?|#|code|id\b|pin\b)"
_OF_MATH = (
    r"(?:fav\w*|lucky|secret|mystery|random|first|second|third|last|next|new|old|other|final|whole"
    r"|mixed|prime|odd|even|big\w*|small\w*|large\w*|top|bottom|original|start\w*|total|answer|own"
    rf"|problem|question|page|\w*phone|cell|mobile|home|house|work|real|{RELATIVE}['’]?s?"
    rf"|{GRAMMAR})"
)
_ID_LABEL = (
    r"\b(?:(?:ssn|ss ?#|social security|cv[vc]|osis|sid|student(?= [a-z]?\d{5})"
    r"|unlock|(?:numbers?|digits|code) on (?:the )?back|(?:3|three) digits(?=.{1,30} (?:card|back))"
    r"|i\.d\.?|soc sec|routing|bank account|area code"
    r"|my (?:phone|cell|number)(?= ends)|itin|curp|iban|amex|mastercard"
    r"|(?:credit|debit|bank|library|insurance) card|(?:stu(?:dent)?|school|lunch|state|user"
    r"|tax) ?id|(?:passport|licen[sc]e|permit|insurance|medicaid|account|acct|routing|student"
    r"|lunch|social|card|policy|member|badge|locker|class|security|zip|post(?:al)?|door|gate|roll"
    rf"|candidate|admission|registration|enrol+ment|pupil|friend) ?{_NUMBER}|(?:locker"
    r"|lock) comb\w{1,7}|licen[sc]e plate|seguro social|tarjeta|pasaporte|matr[ií]cula"
    r"|n[uú]mero de (?!tel|cel|mi\b)\w{4,16}|c[oó]digo(?: postal)?|(?:id|pin|zip)(?= ?[:#]"
    r"|,? (?:is|es|mine|num|for|of|code)| [a-z]{0,3}-?\d{4})|student i d|(?:sas|ss|net|empl|cw"
    r"|u)id|card(?= end)"
    rf"|{OWNER} (?!{_OF_MATH} )[\w'’]{{2,16}} (?:(?!{_OF_MATH} )\w{{2,16}} )?{_NUMBER}"
    rf"|{OWNER} (?:(?!gift |{GRAMMAR} )\w{{2,12}} ){{0,3}}(?:ss|soc|code|social(?! studies| media)"
    r"|id|card|visa|cc|pin|zip|ip|passport|licen[sc]e|permit|locker|comb(?:o|ination)|plate"
    rf"|medicaid|insurance))(?: ?{_NUMBER}| address)?(?: end(?:s|ing)(?: in| with)?)?(?![a-z])"
    r"|(?P<weak>(?:card|debit|discover|billing|id(?! (?:say|go|be|do|have|like|think|guess|use"
    r"|get))|lunch(?! is at| at)|code|visa|passport|badge|barcode|last (?:4|four)|(?:log"
    r"|sign)(?:g?ing)? ?in|school gave|attendance|gradebook|cafeteria|look (?:me )?up|fafsa"
    r"|w-?[24]|in the system)\b))"
)
_CODE = (
    r"(?:[a-z]{1,5}-?|(?-i:[A-Z]{2}) (?=\d\d ))?\d"
    r"(?:[\da-z]|[ .-](?=\d)|(?<=\d{4})/(?=\d{3})|-(?=[a-z])|(?-i: [A-D]$)){2,30}+"
)


def _is_no_amount(found: re.Match[str]) -> bool:
    """A card in a word problem holds an amount, which is short."""
    is_a_card = words_before(found).endswith(("card", "visa"))
    return not (is_a_card and re.fullmatch(r"\d{1,5}(?:\.\d+)?\w?", found["value"]))


_THREE_DIGITS = pattern(rf"\d[ .a-z-]?\d[ .a-z-]?\d|{SPELT_DIGITS}")
_ID = Detail(
    "[id]",
    DETAILS.pattern(_ID_LABEL),
    told(rf"(?:{_CODE}|{SPELT_DIGITS}){NOT_A_SUM}"),
    pattern(
        r"(?<![\w.,-])(?!\d+ (?:county|state|[nsew]) )(?=[a-z-]{0,6}\d(?:[ -]?\d){4}"
        r"|[a-z-]{0,6}\d{4}(?<!00)(?<! 20[0-3]\d)(?! [a-z]{3,12}s\b)"
        rf"|(?:\d{{0,3}}[a-z]{{1,3}}\d){{3}})(?!\d{{1,3}}(?: \d{{1,2}}\b){{2}}){_CODE}"
        rf"(?<!000){NOT_A_SUM}"
    ),
    _is_no_amount,
    is_no_answer,
)
_EXPIRY = Detail(
    "[id]",
    DETAILS.pattern(
        r"\b(?:exp(?:ir\w{1,5})?|vence|good thru)\b\.?(?: date| in| on)?|\[id\](?:,? code)?"
    ),
    told(
        r"(?:[01]\d|(?<!\] )\d)[/-](?:20)?[23]\d\b(?:,? \d{3}\b)?|[a-z]{3,9} 20[23]\d\b"
        r"|(?<=code )\d{3,4}\b"
    ),
)
# An SSN and a card's number, which need no label.
_SSN = DETAILS.pattern(
    rf"(?<![\w.=+*/-])(?<![=+*/\d-] )\d{{3}}([ .-])\d\d\1\d{{4}}(?![\w-]| \d){NOT_A_SUM}"
)
_CARD = DETAILS.pattern(
    r"(?<![\w.=-])(?<![=\d] )(?:[2-6]\d{3}([ .-]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})"
    rf"(?![\w-]| \d{{4}}){NOT_A_SUM}"
)
_A_SERIAL = DETAILS.pattern(
    rf"(?<![\w.=+*/^-])[A-W][A-Z]{{0,2}}-?\d{{5,10}}(?<!00)\b{NOT_A_SUM}", re.NOFLAG
)
_A_LIST_OR_POWER = pattern(r"\b(?:numbers|list|data|mean|median|range|sort)\b|\d ?[*^!]")
_PAYING = pattern(r"card|visa|amex|pay|charge|declin|premium|buy|subscri")


def _by_shape_alone(found: re.Match[str], asked: str) -> str:
    """Unless it could be an answer, or a list of numbers that is being worked on."""
    number, groups = found[0], re.findall(r"\d+", found[0])
    around = words_around(found)
    if _PAYING.search(around) or re.fullmatch(r"\d{3}([.-])\d\d\1\d{4}", number):
        return "[id]"
    is_worked_on = bool(MATH.search(around) or _A_LIST_OR_POWER.search(around))
    if len(groups) == 1:
        is_math = number == found.string.strip() or is_worked_on or any(map(str.isdigit, asked))
    else:
        is_given = all(group in asked for group in groups)
        is_round = all(group.endswith("0") for group in groups)
        is_math = is_given or is_round or (is_worked_on and not _passes_luhn(groups))
    return number if is_math else "[id]"


def _passes_luhn(groups: list[str]) -> bool:
    """As every card's number does, and one other number in ten."""
    digits = [int(digit) for digit in reversed("".join(groups))]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return len(digits) >= _SHORTEST_CARD and not total % 10


_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary|rero)?|mar(?:ch|zo)?|apr(?:il)?|mayo?|jun(?:e|io)?|jul(?:y|io)?"
    r"|aug(?:ust)?|sept?(?:i?emb(?:er|re))?|oct(?:ober|ubre)?|nov(?:i?emb(?:er|re))?"
    r"|dec(?:ember)?|enero|abril|agosto|diciembre)(?![a-z])\.?"
)
_DAY = (
    r"(?:\d\d?(?:st|nd|rd|th)?|(?:twenty[ -]|thirty[ -])?(?:first|second|third|[a-z]{3,9}th"
    r"|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]{3,5}teen)|twenty)\b"
)
_YEAR = (
    r"(?:,? (?:of |del? |in )?(?:(?:19|20)\d\d|['’]\d\d|0\d"
    r"|(?:two thousand(?: and)?|twenty|dos mil) [a-z]{3,9})\b)"
)
_HOLIDAY = (
    r"(?:(?:christmas|xmas|new year['’]?s|valentine['’]?s|st\.? patrick['’]?s|april fool['’]?s"
    r"|halloween)(?: eve| day)?|(?:leap|pi|earth|groundhog|veterans) day)"
)
_STAR_SIGN = (
    "aries|taurus|gemini|a leo|virgo|libra|scorpio|sagittarius|capricorn|aquarius|pisces|zodiac"
)
_DATE = (
    r"(?:(?:(?:this|next) )?[a-z]{3,6}day,? (?<!birthday )(?<!birthday, ))?"
    rf"(?:{_MONTH} ?(?:the )?{_DAY}{_YEAR}?|(?:the |el )?{_DAY} (?:of |de )?{_MONTH}{_YEAR}?"
    rf"|(?:{_MONTH}|{_HOLIDAY}){_YEAR}|\d{{1,4}}(?P<mark>[/.-])\d\d?(?P=mark)\d{{2,4}}\b)"
)
_OF_FRACTIONS = pattern(r"\d/\d|\b(?:probab|chance|odds|simplif|reduce|ate\b|eat|half|pizza)")


def _is_no_fraction(found: re.Match[str]) -> bool:
    if not found["fraction"] or words_before(found).endswith(" on "):
        return True
    around = words_around(found)
    return is_no_answer(found) and not (MATH.search(around) or _OF_FRACTIONS.search(around))


_BIRTHDAY = Detail(
    "[birthday]",
    DETAILS.pattern(
        r"\b(?:(?:d\.?o\.?b\b\.?|date (?:of )?birth|my birth(?= is)|birth ?(?:date|year)"
        r"|fecha de nacimiento|nac[ií]\b|cumplo(?: \d\d?)?(?: a[ñn]os)?|^(?:birth ?day|b-?day"
        rf"|born)|(?<=, )born|{OWNER} (?:\w{{3,9}} )?(?:birth ?day|b[ '’-]?day"
        r"|cumple(?:a[ñn]os)?)s?|i(?:['’]?m|['’]?ll| will| just| was)? (?:born|(?:turn(?:ed|ing)?"
        rf"|be) [12]?\d\b(?![/.]\d)))|(?P<weak>(?:birth ?day|b[ '’-]?day|born|baby|{_STAR_SIGN}"
        r"|sweet 16|cumple\w{0,4}|(?:i['’]?m|be) 1?\d(?= [oi]n )|my [12]\dth(?= is)|years? old"
        r"|turn(?:s|ed|ing)? (?:[12]?\d|seven|eight|nine|ten|eleven|twelve"
        r"|\w{3,5}teen))\b(?![/.]\d)))"
    ),
    pattern(
        r"(?:['’]s| is| was| es|:|\W{1,3}(?:it['’]?s|mines?(?: is)?))? ?(?:(?:today"
        r"|tomorrow)\W{1,4})?(?:on |in |en )?(?:the year )?"
        rf"(?P<value>{_DATE}|{_HOLIDAY}|\d\d? \d\d? \d{{2,4}}|\d\d?[/-]\d\d?(?![\d/])|\d{{8}}"
        rf"|\d{{6}}|(?<=in ){_MONTH}|the \d\d?(?:st|nd|rd|th)|20[012]\d\b(?! so| and|,"
        rf"| how)){NOT_A_SUM}"
    ),
    pattern(
        rf"(?<![\w/.-])(?:{_DATE}|(?P<fraction>(?<!\d )[0-3]?\d/[0-3]?\d\b(?! of\b))"
        r"|[0-3]\d[0-3]\d(?:20)?[012]\d\b|20[012]\d(?= baby)"
        rf"|(?<=on the )\d\d?(?:st|nd|rd|th)(?! [a-z]{{4}})){NOT_A_SUM}"
    ),
    is_shaped=_is_no_fraction,
)


def without_identifiers(text: str, asked: str = "") -> str:
    """`asked` is the message before, which may ask for one."""
    for shape in (_CARD, _SSN):
        text = shape.sub(lambda found: _by_shape_alone(found, asked[-300:]), text)
    if _THREE_DIGITS.search(text):
        text = _ID.remove(text, asked)
    text = _EXPIRY.remove(_EXPIRY.remove(_A_SERIAL.sub("[id]", text)))  # a code follows the date
    return _BIRTHDAY.remove(text, asked)
