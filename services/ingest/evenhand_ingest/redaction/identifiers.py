"""Numbers, passwords and dates that someone says are theirs: `my ssn is 078-05-1120`.

The label decides, because the digits alone could be the answer to a sum.
"""

import re

_IS = r"(?:['’]?s| is| was| es| are)?(?:,? mines?(?: is)?)?"
_IS += r"(?: (?:like|just|now|still|it['’]?s))?(?: ?[:=#,-]){0,2} {0,2}"
_NUMBER_WORD = r"(?: ?(?:number|numbr|num|no\.?|#|code))"
_OWNER = r"(?:my|mi|our|her|his|your|ur|(?:mom|mum|dad|mother|father|parent)['’]?s)"
_FOR = r"(?: (?:for|to|on|at|of|de|del|para) (?:[\w.'’]{1,20} ){0,2}?[\w.'’]{1,20}?)??"
_CODE = r"(?=[a-z#-]{0,6}\d)(?:[a-z]{1,5}-?)?\d(?:[\da-z]|[ .-](?=\d)|-(?=[a-z])){2,30}+"
_NOT_A_SUM = r"(?! ?[=+*/^×÷%]| digits?\b| x \d)"
_DOCUMENT = (
    r"ssn|ss ?#|social security|(?:student|school|lunch|state|employee|member|library|user) ?id"
    r"|(?:passport|(?:driver['’]?s )?licen[sc]e|permit|insurance|medicaid|account|acct|routing"
    r"|student"
    rf"|lunch|social|id|library card|card){_NUMBER_WORD}|(?:credit|debit|gift|bank) card|cvv|cvc"
    r"|osis"
    r"|security code|(?:zip|postal|door|gate|garage|access|login) ?code|locker (?:combo"
    r"|combination|code)"
    rf"|{_OWNER} (?:locker|ss|library card|(?:phone|ipad|tablet|house) code|"
    r"social|id|card|visa|mastercard|amex|cc|pin|zip|passport|licen[sc]e"
    r"|ip(?: address)?)"
    r"|pin(?= ?(?:is|es|:|#|number|code))|id(?= ?[:#]|,? mine)|seguro social|tarjeta|pasaporte"
    r"|n[uú]mero de (?:estudiante|alumno|cuenta|almuerzo|identificaci[oó]n)|matr[ií]cula|curp"
    r"|c[oó]digo postal|mastercard|amex|itin|(?:lunch|class|alarm|friend|verification) (?:code|pin)"
    r"|(?:bus pass|badge|policy|alien) (?:number|#)|licen[sc]e plate"
)
_LABELLED = re.compile(
    rf"\b(?P<label>(?:{_DOCUMENT}){_NUMBER_WORD}?{_FOR}(?: ends (?:in"
    rf"|with))?{_IS})(?:{_CODE}){_NOT_A_SUM}"
    r"(?:,? exp\w{0,7}\.?(?: is)? \d\d?/\d{2,4})?",
    re.IGNORECASE,
)
_LABELLED_AFTER = re.compile(
    rf"(?<![\w.-])(?:{_CODE})(?=,? (?:is|that['’]?s|thats) (?=my )(?:my )?(?:{_DOCUMENT})\b)",
    re.IGNORECASE,
)
_SSN = re.compile(rf"(?<![\w.=+*/-])(?<![=+*/-] )\d{{3}}-\d\d-\d{{4}}(?![\w-]|\.\d){_NOT_A_SUM}")
_CARD = re.compile(
    r"(?<![\w.=-])(?<![=\d] )(?:[2-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{4}|3[47]\d\d([ -]?)\d{6}\2\d{5})"
    rf"(?![\w-]|[ .]\d){_NOT_A_SUM}"
)
_CREDENTIAL = (
    r"(?:pass ?(?:word|wrd|code|phrase)|pasword|passwd|pwd?|contrase[ñn]a|clave|(?<=my )pass"
    r"|(?<=and )pass|pass(?= ?[:=])|p/w|passw\w{1,3}|contra(?= es))"
)
_PASSWORD = re.compile(
    rf"\b(?P<label>(?P<own>{_OWNER} (?:\w{{1,20}} ){{0,2}}?)?{_CREDENTIAL}\b{_FOR}"
    r"(?P<cue>['’]s | is:? | was | es | to | ?[:=] ?| - |,? it['’]?s | (?=\S{0,40}\d|\S{3,40}$)))"
    r"(?:(?:just|literally|still|now|like) )?(?P<secret>(?:i )?\S{3,64}?)"
    # The rest of a passphrase, where nothing follows it.
    r"(?:(?: (?!(?:lol|btw|and|but|so|is|it|i|ok|tho|now|got|answer)\b)[a-z]{3,12}){1,3}"
    r"(?: \d{1,4})?$)?(?=[.,?]?(?:\s|$))",
    re.IGNORECASE,
)
_PASSWORD_BEFORE = re.compile(
    rf"(?<!\S)(?=\S{{0,40}}\d)\S{{4,64}}(?= (?:is|that['’]?s|for"
    rf"|as) my {_CREDENTIAL}\b)",
    re.IGNORECASE,
)
_NOT_A_PASSWORD = re.compile(
    r"not|wrong|the|too|still|just|being|really|very|long|made|\w+ing|\w+ed|\d\d?|four|five|six"
    r"|eight"
    r"|log|get|incorrect|invalid|correct|right|case|different|same|hard|easy|that|what|something"
    r"|reset|again|please|help|for|work|works|would|could|can|has|have|must",
    re.IGNORECASE,
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|abr|ago|dic)[a-z]{0,7}\.?"
_MONTH_NAME = (
    r"(?:january|february|march|april|may|june|july|august|september|october|november|december)"
)
_DAY = r"(?:\d\d?(?:st|nd|rd|th)?|(?:twenty[ -]|thirty[ -])?(?:first|second|third|[a-z]{3,9}th))"
_YEAR = r"(?:,? (?:of |de |in )?(?:(?:19|20)\d\d|['’]\d\d))"
_DATE = (
    rf"(?:{_MONTH} ?(?:the )?{_DAY}\b{_YEAR}?|(?:the |el )?{_DAY} (?:of |de )?{_MONTH}{_YEAR}?"
    rf"|{_MONTH}{_YEAR}"
    r"|\d{1,4}[/. -]\d\d?[/. -]\d{2,4}|\d\d?[/-]\d\d?(?![\d/])|\d{8}|\d{6})\b"
)
_BIRTHDAY = re.compile(
    rf"\b(?P<label>(?:{_OWNER} (?:\w{{3,9}} )?(?:birth ?day|b[ -]?day|cumple(?:a[ñn]os)?)"
    r"|fecha de nacimiento|cumplo(?: \d\d?)?(?: a[ñn]os)?|i(?:['’]?ll"
    r"| will) be \d\d?(?= on)|^(?:birth ?day|b-?day)"
    r"|d\.?o\.?b\.?"
    r"|date of birth|birth ?date|(?:i was|i['’]?m|^|, ?)\s?born|nac[ií]|i(?:['’]?m| will"
    r"|['’]?ll)? turn(?:ed|ing)? \d\d?)"
    rf"{_IS}(?:(?:today|tomorrow|coming up|next \w{{4,9}}|\w{{3,6}}day),? )?(?:on |in |en )?)"
    rf"(?:{_DATE}|(?<=in ){_MONTH_NAME}\b"
    r"|(?:(?<=born in )|(?<=nac[ií] en ))20[012]\d\b(?! so| and|,| how))",
    re.IGNORECASE,
)
_BIRTHDAY_BEFORE = re.compile(
    rf"\b{_DATE}(?=,? (?:is|that['’]?s|es) (?:my|mi) (?:birth ?day|b[ -]?day|dob|cumple))",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\b(?:your|ur) (?:(?P<birthday>birth ?day|b-?day|date of birth|dob)"
    rf"|(?P<password>{_CREDENTIAL})"
    rf"|(?P<id>{_DOCUMENT}|id|pin))\b[^.!\d]{{0,20}}$",
    re.IGNORECASE,
)
_REPLIES = {
    kind: re.compile(rf"^(?P<label>(?:it['’]?s |it is )?)(?:{form})(?=[.!]?$)", re.IGNORECASE)
    for kind, form in (("birthday", _DATE), ("password", r"(?=\S*\d)\S{4,64}"), ("id", _CODE))
}
_COULD_HOLD_A_SECRET = re.compile("pas|p/?w|contra|clave", re.IGNORECASE)
_COULD_HOLD_A_NUMBER = re.compile(r"\d[ .-]?\d[ .-]?\d")
_COULD_HOLD_A_DATE = re.compile(
    "birth|b[ -]?day|born|d\\.?o\\.?b|cumpl|nac|turn|ll be", re.IGNORECASE
)
_NEAR = 80


def without_identifiers(text: str, asked: str = "") -> str:
    """`asked` is the message before, which may ask for one."""
    if (question := _ASKS.search(asked[-_NEAR:])) and (kind := question.lastgroup):
        text = _REPLIES[kind].sub(rf"\g<label>[{kind}]", text)
    if _COULD_HOLD_A_SECRET.search(text):
        text = _PASSWORD_BEFORE.sub("[password]", _PASSWORD.sub(_password, text))
    if _COULD_HOLD_A_DATE.search(text):
        text = _BIRTHDAY_BEFORE.sub("[birthday]", _BIRTHDAY.sub(r"\g<label>[birthday]", text))
    if _COULD_HOLD_A_NUMBER.search(text):
        text = _LABELLED_AFTER.sub("[id]", _LABELLED.sub(_labelled, text))
        text = _SSN.sub("[id]", _CARD.sub(_card, text))
    return text


def _labelled(found: re.Match[str]) -> str:
    """A gift card or an account in a word problem holds an amount, which is short."""
    label, value = found["label"], found.string[found.end("label") : found.end()]
    holds_money = re.search(r"card|visa", label, re.IGNORECASE) and "end" not in label.lower()
    is_amount = holds_money and re.fullmatch(r"\d{1,5}(?:\.\d+)?[a-z]?", value)
    return found[0] if is_amount else f"{label}[id]"


def _password(found: re.Match[str]) -> str:
    """Not in "a password is 4 digits long" or "my password is not working"."""
    secret = found["secret"]
    unlike_a_word = re.search(r"[\d_!@#$]|[a-z][A-Z]", secret) and not re.search(r"[=^*]\d", secret)
    is_told = found["own"] or ":" in found["cue"] or found.end() == len(found.string)
    if (unlike_a_word or is_told) and not _NOT_A_PASSWORD.fullmatch(secret):
        return f"{found['label']}[password]"
    return found[0]


def _card(found: re.Match[str]) -> str:
    """By Luhn's check, which one number in ten passes by chance: so a bare run needs a cue too."""
    digits = [int(digit) for digit in reversed(found[0]) if digit.isdecimal()]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    around = found.string[max(0, found.start() - _NEAR) : found.end() + _NEAR]
    cued = re.search(r"card|visa|amex|pay", around, re.IGNORECASE)
    return "[id]" if cued or (not total % 10 and not found[0].isdecimal()) else found[0]
