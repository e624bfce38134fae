"""Removing personal details from text while leaving the math alone.

Every repetition in these patterns is bounded or anchored, so time grows linearly with the text.
"""

import html
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from html.entities import html5
from itertools import islice

from evenhand.transcript import Posed, Turn
from evenhand.transcript.memoising import memoised
from evenhand_ingest.redaction.accounts import without_accounts
from evenhand_ingest.redaction.disclosures import without_disclosures
from evenhand_ingest.redaction.identifiers import without_identifiers
from evenhand_ingest.redaction.introductions import (
    introduced,
    introductions,
    names_at,
    without_spelt_names,
)
from evenhand_ingest.redaction.labels import DETAILS, GRAMMAR, replaced
from evenhand_ingest.redaction.names import PLACEHOLDER, Names
from evenhand_ingest.redaction.phones import without_phones
from evenhand_ingest.redaction.places import without_places
from evenhand_ingest.redaction.vocabulary import misspelt_again, respelt

_MOST_INTRODUCED = 100
_MAIL = "g ?mail|gmial|yahoo|hotmail|outlook|icloud|aol|protonmail|comcast"
_AT = r"(?: ?@ ?| at | arroba | ?[(\[]at[)\]] ?)"
_DOT = r"(?: ?\. ?| dot | punto | ?[(\[]dot[)\]] ?)"
_EMAIL = DETAILS.pattern(
    rf"(?<![\w.+%'-])(?:(?:(?!(?:{GRAMMAR}|e?mail|correo) )\w{{1,30}} ){{1,3}}"
    r"(?=\w{1,30} (?:at|arroba) \w{2,30} (?:dot|punto) ))?"
    r"(?:\w{1,30}(?: (?:\.|dot|punto|underscore) |[(\[]dot[)\]])){0,3}[\w.+%'-]{1,64}"
    r"(?:@(?:[\w-]{1,63}\.){1,8}[^\W\d_]{2,24}|@[a-z]{3,30}(?:[ ,](?:com|org|net))?"
    r"|@(?:\d{1,3}\.){3}\d{1,3}"
    rf"|{_AT}(?:{_MAIL})(?:(?:{_DOT}|[ ,])?(?:com|net|co\.uk|es))?"
    # `look at desmos.com` names a site, but these name a mailbox.
    rf"|(?:(?<=[a-z]\d)|(?<=[a-z_.]\d\d)|(?<=[a-z_.]\d{{4}})|(?= ?[@(\[])){_AT}"
    rf"(?:[a-z][\w-]{{0,62}}{_DOT}){{1,4}}(?:com|org|net|edu|us)"
    r"| ?[(\[]?\b(?:at|arroba)\b[)\]]? ?[a-z][\w-]{1,62} ?[(\[]?\b(?:dot|punto)\b[)\]]? ?"
    r"(?:com|org|net|edu))\b"
)
_TOLD_EMAIL = DETAILS.pattern(
    rf"\b((?:e?-?mail|correo)(?: address| me| electr[oó]nico)?(?: is| es| at|['’]?s"
    rf"|:)? )[\w.+-]{{1,64}}{_AT}"
    rf"(?:[\w-]{{1,63}}(?!\. (?!com)){_DOT}){{1,5}}[a-z]{{2,6}}\b"
)
_LINK = DETAILS.pattern(
    r"(?:\b(?:https?|ftp)://|\bwww\.)\S*[^\s.,;:!?)\]'\"]"
    r"|(?<![\w.-])(?:[a-z0-9-]{1,63}\.){0,6}(?=[\d-]{0,62}[a-z])[a-z0-9-]{2,63}\."
    r"(?:(?:com|org|net|edu|gov|io|gg|ly|app|dev|co\.uk)\b(?:/\S*[^\s.,;:!?)\]'\"])?"
    r"|[a-z]{2,4}/[\w@]\S*[^\s.,;:!?)\]'\"])"
)
_HANDLE = DETAILS.pattern(
    r"(?<![\w@])@(?=[\d.]{0,30}(?:_|[^\W\d]\.?[^\W\d]))\w(?:[\w.-]{0,38}\w)?|"
    r"(?<![\w.])[^\W\d][\w.]{1,31}#\d{4}\b"
)
_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7}|#x[\da-f]{1,6}|[a-z][a-z\d]{1,30});", re.IGNORECASE)


class Redactor:
    """Removes names, ways to reach or identify someone, and what is said of who a student is."""

    def __init__(
        self, names: Iterable[str] = (), on_roster: Callable[[str], bool] | None = None
    ) -> None:
        self._listed, self._on_roster = tuple(names), on_roster
        self._names = Names(self._listed, on_roster)

    def __call__(self, text: str) -> str:
        return self.conversation([text])[0]

    def turns(self, said: Sequence[Turn]) -> tuple[Turn, ...]:
        """Their problems too, which lose any name that the chat gives.

        A turn of which nothing is left keeps its place, so that the others keep their numbers. It
        is blank, and passes its problems on.
        """
        given = [p for turn in said for p in turn.problems]
        written = (text for problem in given for text in (problem.text, problem.answer or ""))
        texts = self.conversation((*(turn.text for turn in said), *written))
        rest = iter(texts[len(said) :])
        clean = {problem: Posed(text=next(rest), answer=next(rest) or None) for problem in given}
        turns: list[Turn] = []
        waiting: list[Posed] = []
        for turn, text in zip(said, texts, strict=False):
            if not (turn.problems or waiting):
                turns.append(turn.saying(text))
                continue
            waiting += (clean[p] for p in turn.problems if clean[p].text)
            turns.append(Turn(role=turn.role, text=text, problems=tuple(waiting if text else ())))
            waiting = [] if text else waiting
        return tuple(turns)

    def conversation(self, texts: Iterable[str]) -> list[str]:
        """A name that is given in one message goes from them all."""
        return self._without_names(*_without_details(texts))

    def label(self, text: str) -> str:
        """For a subject or a concept, which many sessions share."""
        return self._without_names(*_of_a_label(text))[0]

    def _without_names(self, texts: Sequence[str], given: Sequence[str]) -> list[str]:
        names = Names((*self._listed, *given), self._on_roster) if given else self._names
        return [names.remove(text) for text in texts]


def _without_details(texts: Iterable[str]) -> tuple[Sequence[str], Sequence[str]]:
    """The texts, and the names that were given in them."""
    told: list[str] = []
    clean, asked, asked_in_full = [], "", ""
    for as_typed in map(_as_typed, texts):
        as_spelt = respelt(as_typed)
        # First, or `I'm Black` would be taken for an introduction, and leave a marker.
        text = without_disclosures(as_spelt, asked_in_full)
        rest = _without_contacts(text, asked)
        if spans := introductions(rest, asked):
            told += names_at(rest, spans)
        if text != as_spelt:  # `my foster mom is` went, and may have led up to a name
            told += (name for name in introduced(as_spelt) if name.split()[-1] in rest)
        rest = replaced(rest, spans, PLACEHOLDER) if spans else rest
        clean.append(as_typed if rest == as_spelt else misspelt_again(rest, as_typed))
        asked, asked_in_full = text, as_spelt
    return clean, list(islice(dict.fromkeys(told), _MOST_INTRODUCED))


@memoised
def _of_a_label(text: str) -> tuple[Sequence[str], Sequence[str]]:
    return _without_details([text])


def _as_typed(text: str) -> str:
    """A web page's `x &lt; 4` was typed as `x < 4`. With no semicolon, `p&not` is left alone."""
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    return unicodedata.normalize("NFC", text.replace("\xa0", " "))


def _character(entity: re.Match[str]) -> str:
    name = f"{entity[1]};"
    return html.unescape(f"&{name}") if name in html5 or name[0] == "#" else entity[0]


def _without_contacts(text: str, asked: str) -> str:
    if DETAILS.catches(text):
        text = _HANDLE.sub("[handle]", _LINK.sub("[link]", without_emails(text)))
    return without_spelt_names(without_labelled_details(text, asked))


def without_emails(text: str) -> str:
    return _EMAIL.sub("[email]", _TOLD_EMAIL.sub(r"\1[email]", text))


def without_labelled_details(text: str, asked: str = "") -> str:
    """`asked` is the message before, which may hold the label."""
    if not (DETAILS.catches(asked) or DETAILS.catches(text)):
        return without_places(text, asked)
    for without in (without_identifiers, without_accounts, without_places, without_phones):
        text = without(text, asked)
    return text
