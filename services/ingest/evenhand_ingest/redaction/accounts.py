"""Passwords and user names, which are mostly words that someone has made up."""

import re

from evenhand_ingest.redaction.labels import (
    DETAILS,
    GRAMMAR,
    Detail,
    is_no_answer,
    told,
    words_around,
    words_before,
)
from evenhand_ingest.redaction.patterns import pattern
from evenhand_ingest.redaction.vocabulary import (
    COMMON_WORDS,
    NOT_NAMES,
    Likeness,
    folded,
    is_a_typo,
    is_a_word,
    likeness,
)

_NEAR = 80
_ONE_WORD = (
    r"(?<![^\s(\"“:])(?:/?[a-z]{1,3}/(?=[a-z]{4}))?[\w.$!#&@*-]{2,63}[\w!$*](?![\w\]/^=+(]|['’]\w)"
)
_A_TERM = pattern(
    r"[\d.$-]+[a-z]+|(?:(?:arc)?(?:sin|cos|tan)|log|sqrt|theta|problem|question|number|step|page"
    r"|unit|grade|chapter|lesson|algebra|alg|is|its)[\d_.#]+\w?|.*(?:\d\*|\*\d|\.\.).*"
)
_UNLIKE_A_WORD = re.compile(r"[\d_]|[a-z][A-Z]|\w[.$!#&@/]\w")
_SHORTEST_COINED = 7


def _is_coined(token: str) -> bool:
    """As `kat_09`, `SilentOtter` and `bunnyhop` are, and `12cm` and `x_1` are not."""
    token = token.rstrip("!.")
    if not re.search(r"[^\W\d_]{3}|[^\W\d_]{2}_?\d{3}", token) or _A_TERM.fullmatch(token):
        return False
    if _UNLIKE_A_WORD.search(token):
        return True
    is_unknown = likeness(token.lower()) is Likeness.PROBABLE and not is_a_word(folded(token))
    return is_unknown and len(token) >= _SHORTEST_COINED


def _is_a_coined_value(found: re.Match[str]) -> bool:
    return _is_coined(found[0])


_NOT_A_PASSWORD = pattern(
    rf"{GRAMMAR}|wrong|long|made|[a-z]{(3,)}(?:ing|ed)|used|\d\d?|four|five|six|eight|log|get"
    r"|in(?:correct|valid)|correct|case|hard|easy|something|reset|again|help|works?|would|must"
    r"|wont|doesnt|isnt"
)


def _is_a_password(found: re.Match[str]) -> bool:
    """Not in "a password is 4 digits long" or "my password is not working"."""
    first = re.sub(r"(?i)^i (?:like|love) ", "", found["value"]).split()[0]
    before = found.string[max(0, found.start() - _NEAR) : found.start("value")].lower()
    is_usual = first in NOT_NAMES and not before.endswith(("just ", "literally ", '"', "“"))
    is_no_value = (_NOT_A_PASSWORD.fullmatch(first) or is_usual) and found["says"] != ":"
    if is_no_value or re.search(r"[=^*]\d", first):
        return False
    is_all = found.end() == len(found.string) and re.search(r"\bm[yi] |^\w+ \Z", before)
    return bool(found["says"] or _UNLIKE_A_WORD.search(first) or is_all)


def _could_be_a_password(found: re.Match[str]) -> bool:
    """Digits alone may be the number of possible passwords."""
    around = words_around(found)
    if re.fullmatch(r"\d{4,8}(?<!00)", found[0]):
        return bool(re.search(r"\bmy p", around)) and is_no_answer(found)
    is_jumbled = re.fullmatch(r"(?=.{6})(?=.*[A-Z!#$@])(?=.*[a-z]).*\d[^*]*", found[0])
    return bool(is_jumbled) or _is_coined(found[0])


_PASSWORD = Detail(
    "[password]",
    DETAILS.pattern(
        r"\b(?:pass ?(?:word|wrd|code|phrase|key)s?|passwd|p ?word|pswd?|pwd?|p/w|contrase[ñn]a"
        r"|clave|(?:(?<=my )|(?<=and )|(?<=the ))pass(?= is| \S{0,30}\d)|pass(?= ?[:=])"
        r"|(?<=as my )pass|contra(?= es)|secret (?:word|phrase|code)|security (?:answer|word)"
        r"|unlock code)\b"
    ),
    told(
        # Plain words may be the start of a passphrase.
        rf"(?:i (?:like|love) |(?!{GRAMMAR} )[a-z]{{2,9}} (?!(?:{GRAMMAR}|got|answer"
        r"|dont)\b)){0,4}[^\s\[]{1,64}?(?=[.,?\"”]?(?:\s"
        rf"|$))(?:(?: (?!{GRAMMAR}\b)\w{{1,12}}){{1,3}}$)?"
    ),
    pattern(_ONE_WORD),
    _is_a_password,
    _could_be_a_password,
)


_ANY_ACCOUNT = Detail(
    "[password]",
    DETAILS.pattern(
        r"\b(?:(?:log|sign|let me|get)(?:ged|ging|ed|ing)? ?in(?:to)?|(?:cr|h)ack(?:ed)?|locked"
        r"|unlock\w{0,3})\b"
    ),
    shaped=pattern(_ONE_WORD),
    is_shaped=lambda found: _is_coined(found[0]) and bool(re.search(r"[\d_]", found[0])),
)
_LETTERS_AND_MORE = DETAILS.pattern(r"[^\W\d_]{2}\d|_")
_MADE_UP = pattern(
    rf"(?=\S{{0,30}}[^\W\d_]{{4}}|[a-z]{{3}}\d{{3}})"
    rf"(?=\S{{0,40}}[\d_]){_ONE_WORD}"
)
_SPELT_MATH = pattern(
    r"plus|minus|times|divi|equal|answer|sq|root|over|frac|cos|sin|tan|log|than|[.*$-]\d|^\d"
)
_A_USUAL_ENDING = re.compile(r"[a-z](?:20[012]\d|1234?)!?$|^password")
_SHORTEST_MADE_UP = 7


def _made_up(found: re.Match[str]) -> str:
    """With no label at all: `bluedragon7`, but not `problem7`, `total_cost` or `dividedby7`."""
    token = found[0]
    parts = [folded(part) for part in re.findall(r"[^\W\d_]{4,}|^[^\W\d_]{3}(?=\d)", token)]
    is_plain = all(part in COMMON_WORDS or part in NOT_NAMES or is_a_typo(part) for part in parts)
    is_plain = is_plain and token[1:].islower()
    is_plain = is_plain and not (_A_USUAL_ENDING.search(token) and parts[0] not in NOT_NAMES)
    is_math = is_plain or _SPELT_MATH.search(token) or len(token) < _SHORTEST_MADE_UP
    return token if is_math or not _is_coined(token) else "[handle]"


_APPS = (
    "insta(?:gram)?|snapchat|discord|tik ?tok|twitter|roblox|fortnite|minecraft|xbox|psn|youtube|yt"
    "|twitch|facebook|fb|telegram|gmail|e-?mail|reddit|venmo|paypal|cash ?app|kik|nintendo|tumblr"
    "|playstation|ps[45]|pinterest|spotify|whatsapp|skype|valorant|duolingo|prodigy|bereal|wattpad"
    "|github|lichess|brawl stars|free fire|wechat"
    "|vsco|linkedin|icloud|outlook|cod|on scratch|quizlet|blooket|kahoot|ixl|genshin"
    "|user ?name|gamer ?tag|screen ?name|ign"
    "|log ?in|usuario"
)
_ALSO_APPS = "ig|snap|sc|tt|steam|epic|switch|handle|user|tag|acc|acct|account|channel|profile|@"
_SAYS_NAME = pattern(r"(?:name|tag|handle|user|ign|usuario|log ?in|channel)\Z")


def _is_a_handle(found: re.Match[str]) -> bool:
    """In "my snap is katkat" but not "my discord is down" or "the handle is 3 cm"."""
    first, before = found["value"].split()[0], words_before(found)
    if _is_coined(first) or (" " in found["value"] and found["value"].istitle()):
        return True
    plain = folded(first)
    if before.endswith(("login", "username")) and not is_a_word(plain):
        return True
    if not (found["says"] and re.search(r"\bm[yi] ", before)) or plain in NOT_NAMES:
        return False
    is_named = _SAYS_NAME.search(before) and not plain.endswith(("ing", "ed"))
    return likeness(first) >= Likeness.PROBABLE or bool(is_named and plain not in COMMON_WORDS)


_HANDLE = Detail(
    "[handle]",
    DETAILS.pattern(
        rf"\b(?:(?:{_APPS}|(?:(?<=my )|(?<=mi )|(?<=on )|(?<=ur )|(?<=got )|(?<=have )"
        rf"|(?=acct?\b))(?:{_ALSO_APPS})|(?:{_ALSO_APPS})(?= ?:| (?:is|name|user)\b)"
        rf"|^(?:{_ALSO_APPS}))(?!\w)(?: (?:name|handle|user(?:name)?|tag|id|acc(?:ount)?|channel"
        r"|gamertag|ign)\b)?|(?:add|follow|dm|friend|find|message|search|look|hit) me\b|(?:search"
        rf"|look up|follow)(?= .{{3,40}} on (?:{_APPS}))|sub(?:scribe)? to\b|(?:signed|logged|play"
        r"|stream|post|know me) (?:in )?(?:as|under)\b|my @|my \w{3,9} id(?= is))"
    ),
    told(
        r"\d{0,4}[^\W\d][\w.#-]{1,38}\w(?-i: [A-Z][a-z]{2,20}){0,2}(?:"
        r"(?<=[a-z]) \d{2,4}(?= [a-z]|$))?"
    ),
    pattern(_ONE_WORD),
    _is_a_handle,
    _is_a_coined_value,
)


def without_accounts(text: str, asked: str = "") -> str:
    """`asked` is the message before, which may ask for one."""
    for detail in (_PASSWORD, _HANDLE, _ANY_ACCOUNT):
        text = detail.remove(text, asked)
    return _MADE_UP.sub(_made_up, text) if _LETTERS_AND_MORE.search(text) else text
