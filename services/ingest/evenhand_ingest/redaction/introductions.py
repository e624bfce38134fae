"""Names that nobody listed, but that people give: `my name is Dana Quill`, `Hi Dana!`.

The more surely some words lead up to a name, the less the next word need look like one. The people
of a word problem are introduced in none of these ways, and so they stay.
"""

import re
from collections.abc import Iterator

from evenhand_ingest.redaction.labels import (
    RELATIVE,
    Detail,
    Span,
    is_near,
    is_personal,
    is_small_talk,
    is_work,
)
from evenhand_ingest.redaction.patterns import Sieve, pattern
from evenhand_ingest.redaction.vocabulary import (
    ALSO_WORDS,
    COMMON_WORDS,
    EVERYDAY_WORDS,
    GIVEN_NAMES,
    NOT_NAMES,
    SURNAMES,
    WELL_KNOWN,
    Likeness,
    folded,
    has_only_common_words,
    is_a_typo,
    is_a_word,
    likeness,
)

_SIEVE, _BY_ODD_WORDS = Sieve(), Sieve()
_NEAR = 80
_TITLE = (
    r"(?:mrs?|ms|miss|mx|dr|coach|profe?|professor|mister|sra?|se[ñn]or(?:a|ita)?|maestr[oa]"
    r"|do[ñn]a)(?:\. ?| )"
)
_WORD = (
    r"[^\W\d_]{1,30}+(?:-[^\W\d_]{2,30}+|['’](?!s\b)[^\W\d_]{2,30}+){0,2}(?![\w\]]|['’](?!s\b)\w)"
)
_MINE = (
    rf"(?:(?:my|our|mis?|(?:i['’]?m|is) (?:his|her)) (?:[\w'’]{{2,12}} ){{0,2}}?{RELATIVE}"
    rf"|^(?-i:the (?=tutor|sub)|(?=[a-z])(?:big |lil |little )?){RELATIVE})"
)
_I_AM = r"(?:i['’]?m|i am|soy)"
_GREETING = r"(?:hi+|hey+|hello+|hola|yo|sup|hiya|buenas|good (?:morning|afternoon|evening))"
_DOES = (
    r"(?:is|was|has|had|says?|said|told|tells|keeps|thinks|wants|needs|helps|helped|showed|taught"
    r"|got|did|does|gave|took|knows|uses|used|lets|asked|works|lives|loves|hates|would|likes|made"
    r"|(?:does|did|is|ca|wo)n['’]?t|can|will|already|just|always|dice|dijo|est[aá]|tiene)\b"
)
_AHEAD = rf"(?={_WORD}(?: {_WORD}){{0,2}}?,? "
_OPENS = r"(?:^|(?<=[.!?,] )|(?<=\bask )|(?<=\bhi )|(?<=\bhey )|(?<=\bhello )|(?<=\bits ))"
# Each ends where a name would begin.
_LEADS = {
    Likeness.POSSIBLE: (
        (
            r"\b(?:(?:my|mi|her|his) (?:\w{3,9} ?){0,2}?|(?:first|last|middle|nick|sur|full) ?"
            rf"|{RELATIVE}(?:['’]?s)? (?:\w{{4,6}} )?|^(?:the |student )?)"
            r"(?:name|(?<=my )(?:nmae|naem|nme|n[a-z]me|na[a-z]e|nam)|nombre|apodo"
            r"|apellido)(?:['’]?s| i[sz](?: spel(?:led|t))?| es| ?:|(?= \S+$| \S+ (?:i|im|and"
            r"|last|first|ok|so|grade)\b| (?-i:[A-Z][a-z])))(?: actually| really| just)? {0,3}"
        ),
        (
            r"\b(?:(?:ya|your) (?:boy|girl)(?= \w+ (?:back|here|again))|me llamo|se llama|(?:mam"
            r"|pap)[aá] de(?= (?-i:[A-Z]))|me dicen|ll[aá]mame|i go by|i['’]?m called"
            r"|it['’]?s me,?) "
        ),
        (
            r"(?:^|\b(?:can|just|pls|please|they|every\w{3,4}|people|ppl|u|you|friends|family|mom"
            r"|dad) )calls? me "
        ),
        rf"\b{RELATIVE},? (?:is )?(?:named|(?<=is )called|called(?= \w+ (?:s?he|who))) ",
        r"(?<![\w/])(?<!\d )(?-i:mrs?|ms|mx)(?:\. ?| )",
        # Between a relative and a verb there is room only for a name, as not in `my moms card is`.
        rf"\b{_MINE}(?<![^i]s),? (?={_WORD},? {_DOES})",
        rf"\b(?:{_MINE}(?: is)?|{_GREETING}|thanks|thx|ty|thank (?:you|u)|bye+|{_I_AM}),? {_TITLE}",
    ),
    Likeness.PROBABLE: (
        (
            rf"\b(?:{_GREETING}(?: \w{{2,8}}){{0,3}},? (?:this|i)(?= \w+(?:,| from| today| here))"
            rf"|{_I_AM}(?: not)?|call(?:s|ed)? me|goes by|(?:known|(?:address|know|refer to) me) as"
            r"|spel(?:led|t)|my last is),? "
        ),
        rf"\b{_GREETING}(?: there)?\W{{1,3}}(?:(?:this is|it['’]?s) )?",
        (
            r"\b(?:(?:good|great|nice) (?:job|work)|well done|(?:good)?bye+|adi[oó]s|thanks|thx"
            r"|thank (?:you|u)|gracias|welcome(?: back)?|(?:signed|logged) in as|sincerely"
            r"|regards|yours truly|signing o\w{2}|^myself|^i prefer),? "
        ),
        (
            rf"\b{_MINE}(?:['’]?s)?(?:,| ?[(:-]|(?: last \w{{4}}| before)? was| is| are"
            r"| es(?: la| el)?)? ?(?<!\w)"
        ),
        (
            r"\b(?:sits? (?:next to|with|by|behind)|me and|(?:put|write|wrote|sign(?:ed)?|typed?)"
            r"(?= [^\d]{3,40} (?:on|as|at) (?:the |my )?(?:cert|name|report|top|form|test|paper))"
            r"|(?:ppl|people|everyone) says?|mucho gusto,?|i (?:asked|texted|copied (?:off|from))"
            r"|auntie|aunty|t[ií][oa]) "
        ),
        (
            rf"{_OPENS}{_AHEAD}(?:is|es|s?he['’]?s|that['’]?s) "
            rf"(?:{_MINE}|m[yi] (?:\w{{4,6}} ?)?name)\b)"
        ),
        # The Mr. Jones of a word problem has a capital and gives "us" nothing. Nor is it `40 ms`.
        (
            r"(?<![\w/])(?<!\d )(?:(?-i:miss|coach|sra?|profe|maestr[oa])(?:\. ?| )"
            rf"|{_TITLE}(?=\S{{2,30}} (?:\w{{2,12}} (?:us|me|my|our|nos|this(?= wrong| to))\b|nos\b"
            r"|said|says|is my|never|doesn|didn|assigned|t[ae][ua](?:ght|ches)|explain|grade[sd]"
            r"|(?:wants|marked|does|did|showed) (?:it|this)\b)))"
        ),
        (
            rf"\b(?:this is|it['’]?s) {_AHEAD}(?:again|btw|{_I_AM}|from (?:yesterday|earlier|period"
            r"|\d+(?:th|rd|nd)|m[rs]|last))\b)"
        ),
    ),
    Likeness.CLEAR: (
        (
            rf"{_OPENS}{_AHEAD}(?:(?:said|says|told me) (?:u|to|i|we|its|u?r)\b"
            r"|(?:got|put|said|says) [^.?]{1,30} (?:and|but) i (?:got|put|said)\b))"
        ),
        rf"\b(?:this (?:is|was|side)|it['’]?s(?= {_WORD} {_WORD})) ",
        (
            rf"{_OPENS}{_AHEAD}(?:here|speaking|again|signing o\w+|checking in"
            r"|\d\d?(?:th|st|nd|rd) (?:grade|period|hour)"
            r"|(?:period|grade) \d)\b)"
        ),
        (
            rf"(?<![\w'’-])(?={_WORD}(?-i: [A-Z]\w{{1,30}})?,? (?:and (?:i|me)\b(?! (?:got|think"
            r"|have"
            r"|need|d\w+|add))|(?:in|from) my |(?:who )?sits ))"
        ),
        (
            r"(?:(?:^|(?<![\d)])\s)[-–—~] ?|\b(?:signed|from,|(?<=, )from|(?<=bye )from|^from"
            rf"|love,|(?<=[!.] )love),? )(?={_WORD}(?: {_WORD}){{0,2}}\W{{0,3}}$)"
        ),
    ),
}
_SURE_LEADS = [_SIEVE.pattern(form) for form in _LEADS[Likeness.POSSIBLE]]
_OTHER_LEADS = [
    (least, _BY_ODD_WORDS.pattern(form))
    for least in (Likeness.PROBABLE, Likeness.CLEAR)
    for form in _LEADS[least]
]
_ASKS_THE_NAME = _SIEVE.pattern(r"\b(?:your|ur) name\b[^.!]{0,20}$|\bcall (?:you|u)\W*$|te llamas")
_A_REPLY = pattern(rf"(?:(?:it['’]?s|{_I_AM}) )?(?={_WORD}(?: {_WORD}){{0,2}}\W*$)")
_SPEAKS_OF_SOMEONE = _BY_ODD_WORDS.pattern(
    rf"\b(?:{_MINE}s?|i (?:have|got) (?:\w{{1,7}} ){{1,3}}{RELATIVE}s?)\b"
)
_SPEAKS_OF_A_NAME = _BY_ODD_WORDS.pattern(
    r"\b(?:(?:m[yi]|first|last|full|real|middle) (?:\w{3,9} ?)?(?:name|nombre)s?|^name|apellido"
    r"|(?:is|it['’]?s) under(?= (?-i:[A-Z][a-z]))|(?:the|a) name on|spel(?:led|t)|pronounced"
    r"|short for|that['’]?s me|roster|(?:the|for) (?:attendance|certificate)"
    r"|introduced? myself)\b"
)
_AN_ARTICLE = pattern(r"\b(?:the|an?|dear aunt) \Z")
_DOES_BY_NUMBER = pattern(
    r"(?: (?!(?:and|but|so|i|im|my|from|in|is my)\b)[a-z'’]{1,15}){1,4} \$?\d"
)
_OF_ONESELF = _BY_ODD_WORDS.pattern(
    rf"\b(?:{_I_AM}|{_GREETING}\W{{1,3}}(?:this is|it['’]?s)|it['’]?s(?= \w+ again\b)) "
    rf"(?=(?P<word>{_WORD}))"
)
_INITIALS = _SIEVE.pattern(r"\b(?:i['’]?m|i am|call me|name is|go by) (?P<word>(?-i:[A-Z]\.?J))\b")
_TITLED = pattern(rf"(?<!\d )\b{_TITLE}\Z")
_ANY_WORD = pattern(rf"(?<![\w'’\[])(?<!\w-){_WORD}")
_NAME = pattern(
    rf"(?:{_TITLE})?[\"“]?"
    rf"(?P<epithet>(?:big |lil |(?-i:V[ao]n |De[lr]? |La )){{0,2}})(?P<word>{_WORD})"
)
_NEXT = pattern(
    r"(?: (?:de|del|la|los|van|von|der|da|al|el|bin|st\.?|(?-i:[A-HJ-Z])\.?)){0,2} "
    rf"(?P<word>{_WORD})"
)
_INITIAL = re.compile(r" [A-HJ-W](?=\.|$| \d+(?:th|st|nd|rd))")
_ANOTHER = pattern(r",? (?:and|y|&|or) ")
_A_TERM = pattern(
    r"(?:['’]?s)? (?:theorem|formula|rule|law|form|property|method|triangle|equations?|functions?"
    r"|notation|identity|series|sequence|test|academy|numbers?|plane|diagram"
    r"|squares?|elimination|principle|wheel|distribution|sums?|inequality)\b| ?[=+*/^]|\("
)
_ENDS = pattern(r"\s*(?:$|[^\w\s=+*/^-]|-\s)| (?P<word>[^\W\d]+)")
_A_VERB = re.compile(r"\w{2}(?:ing|in|ed|ly)$|\w{3}(?:[^aiou\W]s|[st]ion|ment)$")
_MOST_WORDS, _LONGEST_TITLE = 5, 12
_SPELT_OUT = Detail(
    "[name]",
    _SIEVE.pattern(r"\b(?:spel(?:l|led|t|ling)|m[yi] (?:\w{3,9} ?)?(?:name|nombre))\b"),
    shaped=pattern(r"(?<![\w'’-])[a-z]([ .-])(?:[a-z]\1){1,20}[a-z](?![\w'’])"),
)


def without_spelt_names(text: str) -> str:
    return _SPELT_OUT.remove(text) if _SIEVE.catches(text) else text


def introduced(text: str, asked: str = "") -> Iterator[str]:
    """The names to look for in other messages too. `asked` is the message before."""
    return names_at(text, introductions(text, asked))


def names_at(text: str, spans: list[Span]) -> Iterator[str]:
    """Without the words that are no name elsewhere, as in `call me peanut`."""
    for start, end in spans:
        words = text[start:end].split()
        plain = zip(words, map(folded, words), strict=True)
        kept = [w for w, p in plain if not is_a_word(p) or p in GIVEN_NAMES or p in SURNAMES]
        if kept:
            yield " ".join(kept)


def introductions(text: str, asked: str = "") -> list[Span]:
    """Where names are given."""
    has_an_odd_word = not has_only_common_words(text) and _has_an_odd_word(text)
    if not (has_an_odd_word or _SIEVE.catches(asked) or _SIEVE.catches(text)):
        return []
    places: list[tuple[Likeness, int]] = []
    if _ASKS_THE_NAME.search(asked[-_NEAR:]) and (reply := _A_REPLY.match(text)):
        places.append((Likeness.POSSIBLE, reply.end()))
    places += ((Likeness.POSSIBLE, f.end()) for lead in _SURE_LEADS for f in lead.finditer(text))
    if has_an_odd_word:
        places += ((least, f.end()) for least, lead in _OTHER_LEADS for f in lead.finditer(text))
        places += ((Likeness.POSSIBLE, place) for place in _own_names_that_are_words(text))
        places += _in_talk_of_people(text)
    spans = [found.span("word") for found in _INITIALS.finditer(text)]
    for least, place in places:
        if span := _name_from(text, place, least):
            spans.append(span)
            if (another := _ANOTHER.match(text, span[1])) and least < Likeness.CLEAR:
                spans += filter(None, [_name_from(text, another.end(), Likeness.CLEAR)])
    return spans


def _has_an_odd_word(text: str) -> bool:
    for found in _ANY_WORD.finditer(text):
        word, before = found[0], text[max(0, found.start() - 2) : found.start()]
        if (plain := folded(word)) in NOT_NAMES or len(plain) == 1:
            continue
        has_a_capital = word[0].isupper() and before.strip() not in ("", "?", "!")
        if has_a_capital or plain in GIVEN_NAMES or not is_a_word(plain):
            return True
    return False


def _own_names_that_are_words(text: str) -> Iterator[int]:
    """`im mark`, but not `hi will you help`."""
    for found in _OF_ONESELF.finditer(text):
        plain = folded(found["word"])
        is_a_name = plain in EVERYDAY_WORDS or plain not in COMMON_WORDS
        if is_a_name and plain in GIVEN_NAMES and _is_set_off(text, found.end("word")):
            yield found.end()


def _in_talk_of_people(text: str) -> Iterator[tuple[Likeness, int]]:
    """With no lead at all, as in `jaxon keeps kicking my chair`."""
    people, names = (
        [found.span() for found in words.finditer(text)]
        for words in (_SPEAKS_OF_SOMEONE, _SPEAKS_OF_A_NAME)
    )
    for found in _ANY_WORD.finditer(text):
        if (plain := folded(found[0])) in COMMON_WORDS and not found[0][0].isupper():
            continue
        if plain in NOT_NAMES or _is_a_character(found):
            continue
        is_by_a_label = is_near(names, found.span())
        is_given = found[0].istitle() and text.endswith((" is ", " its "), 0, found.start())
        if is_by_a_label and (is_given or not is_a_word(plain)):
            yield Likeness.PROBABLE, found.start()
        elif is_by_a_label or is_near(people, found.span()) or _names_someone_real(found):
            yield Likeness.CLEAR, found.start()


def _is_a_character(found: re.Match[str]) -> bool:
    """The people of a word problem have and do things by number, and seldom have a surname."""
    if _AN_ARTICLE.search(found.string, max(0, found.start() - _LONGEST_TITLE), found.start()):
        return True
    return bool(_DOES_BY_NUMBER.match(found.string, found.end())) and not _surname_after(found)


def _names_someone_real(found: re.Match[str]) -> bool:
    """Not the `Isaac Newton` of an answer."""
    text, (start, end) = found.string, found.span()
    if surname := _surname_after(found):
        is_unknown = not {folded(found[0]), surname} <= WELL_KNOWN
        if is_personal(text, start, end):
            return is_unknown or not is_work(text, start, end, despite_numbers=True)
        return is_unknown and start > 0 and not is_work(text, start, end)
    is_a_name = _has_a_title(text, start) or _is_only_a_name(found)
    return is_a_name and is_small_talk(text, start, end)


def _is_only_a_name(found: re.Match[str]) -> bool:
    """`marisol`, or in the middle of a sentence `Mary` and `Tavion`, but not `Walmart`."""
    plain, before = folded(found[0]), found.string[max(0, found.start() - 2) : found.start()]
    is_proper = found[0].istitle() and bool(re.fullmatch(r"[\w,] |.\(", before))
    if is_a_word(plain):
        return is_proper and plain in GIVEN_NAMES and plain not in ALSO_WORDS
    if plain in GIVEN_NAMES or plain in SURNAMES:
        return not found[0].isupper()  # angle ABE
    return is_proper and plain not in WELL_KNOWN and not is_a_typo(plain)


def _surname_after(found: re.Match[str]) -> str | None:
    """If both words look like names, and one is known to be."""
    if not (more := _NEXT.match(found.string, found.end())):
        return None
    first, last = folded(found[0]), folded(more["word"])
    is_known = first in GIVEN_NAMES or (last in SURNAMES and not is_a_word(first))
    is_known = is_known and not more["word"].isupper()  # Ray AB
    is_alike = is_known and min(likeness(found[0]), likeness(more["word"])) >= Likeness.PROBABLE
    return last if is_alike else None


def _has_a_title(text: str, start: int) -> bool:
    return bool(_TITLED.search(text, max(0, start - _LONGEST_TITLE), start))


def _name_from(text: str, place: int, least: Likeness) -> Span | None:
    if not (first := _NAME.match(text, place)) or not (like := likeness(first["word"])):
        return None
    last = first
    for _ in range(_MOST_WORDS - 1):
        if not ((more := _NEXT.match(text, last.end())) and _goes_on(first["word"], more, least)):
            break
        last = more
    plain = folded(first["word"])
    if _is_a_verb(plain) and (like is Likeness.POSSIBLE or least > Likeness.POSSIBLE):
        return None
    may_begin_a_sentence = not text[max(0, place - 2) : place].rstrip()[-1:].isalpha()
    is_common = plain in COMMON_WORDS and plain not in GIVEN_NAMES
    if is_common and may_begin_a_sentence and not _has_a_title(text, first.start("word")):
        like = Likeness.POSSIBLE
    if least > Likeness.POSSIBLE and _A_TERM.match(text, last.end()):
        return None
    if last is not first and (
        likeness(last["word"]) is Likeness.CLEAR or folded(last["word"]) in SURNAMES
    ):
        like = Likeness.CLEAR if like > Likeness.POSSIBLE or plain in GIVEN_NAMES else like
    end = initial.end() if (initial := _INITIAL.match(text, last.end())) else last.end()
    is_in_doubt = like == least == Likeness.PROBABLE and not _is_set_off(text, last.end())
    return None if like < least or is_in_doubt else (first.start("epithet"), end)


def _is_a_verb(plain: str) -> bool:
    return is_a_word(plain) and plain not in GIVEN_NAMES and bool(_A_VERB.search(plain))


def _goes_on(first: str, more: re.Match[str], least: Likeness) -> bool:
    """Whether the next word is part of the same name."""
    word = more["word"]
    like, plain = likeness(word), folded(word)
    if first.istitle() and word.islower():
        return like is Likeness.CLEAR
    if least is Likeness.POSSIBLE and first.istitle() and word[0].isupper() and word[1:].islower():
        return plain not in ("im", "ive", "ill")
    if like is not Likeness.POSSIBLE:
        return bool(like)
    is_listed = plain in SURNAMES or plain in GIVEN_NAMES
    is_apart = is_listed or (least is Likeness.POSSIBLE and plain not in COMMON_WORDS)
    return is_apart and not _is_a_verb(plain) and _is_set_off(more.string, more.end())


def _is_set_off(text: str, end: int) -> bool:
    """As in `im tavion and`, but not `im multipling fractions`."""
    after = _ENDS.match(text, end)
    return bool(after and (not after["word"] or folded(after["word"]) in NOT_NAMES))
