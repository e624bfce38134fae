"""A saved chat or call whose speakers go by their names.

Every line is a message, the rest of one, or the app's own notice. Any other line is reported.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenhand.errors import InputError
from evenhand.terminal import notes, plain
from evenhand_ingest import clocks
from evenhand_ingest.clocks import CLOCK, DATED
from evenhand_ingest.importers import captions
from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.importers.speaker_names import LABEL, speakers_among, speakers_of, spoken
from evenhand_ingest.importers.speaker_roles import cast
from evenhand_ingest.settings import Limits


def _layout(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\s{{0,40}}\u200e?{pattern}", re.IGNORECASE)


_WHEN = rf"(?P<when>{DATED}|{CLOCK})"
_NAME = r"(?P<speaker>\S[^\t]{0,80}?)"
_AFTER_A_TIME = r"(?:[\])]\s{0,4}|\s{1,4})(?:[-–—|]\s{1,4})?"
_TO = r"\s{1,4}(?-i:[Tt]o|a|para|à|an)\s[^\t]{1,100}?"
_ZOOM = _layout(
    r"(?P<when>(?:\d{4}-\d\d-\d\d )?\d\d?:\d\d:\d\d(?:\s[AP]M)?)"
    rf"(?:\s{{1,4}}(?P<from>From|(?:De|Von)(?=\s[^:]{{1,100}}?{_TO}:))\s{{1,4}}|\t ?)"
    rf"(?P<speaker>[^\t]{{1,100}}?)(?(from)(?:{_TO})?)\s?:(?![()])"
)
# A message to the student must not pass for one from them.
_RECIPIENT = re.compile(r"\s+to\s+(?:Everyone|.*\((?:direct message|privately)\))$", re.IGNORECASE)
# 3/14/26, 4:10 PM - Name: words
_MESSENGER = _layout(rf"\[?(?P<when>{DATED}){_AFTER_A_TIME}{LABEL}")
_LAYOUTS = (
    _ZOOM,
    _MESSENGER,
    _layout(rf"[\[(]?{_WHEN}{_AFTER_A_TIME}{LABEL}"),  # [16:10] Name: words
    _layout(rf"{_NAME}\s{{1,4}}[\[(]{_WHEN}[\])](?::|\s*$)"),  # Name (16:10): words
    # These have the words on the lines below.
    _layout(rf"\[{_NAME}\] {_WHEN}\s*$"),  # [Name] 16:10:00
    _layout(rf"{_NAME}(?:\s{{2,8}}|\t|\s[-–—]\s){_WHEN}\s*$"),  # Name  0:03
    _layout(rf"\[(?P<when>{DATED})\] {_NAME}\s*$"),  # [3/14/2026 4:10 PM] Name
)
_UNSIGNED = _layout(rf"(?:\[{DATED}\]|{DATED} -)\s")
_UNSEEN = re.compile("[\ufeff\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_NOTICE = re.compile(
    r"""Reacted to ["“].*["”] with \S{1,12}|Removed an? .{1,20} from ["“].*["”]"""
    r"|(?:Liked|Loved|Disliked|Emphasized|Questioned|Laughed at) “.*”"
    r"|(?:This message was|You) deleted(?: this message)?\.?"
    # An iPhone marks WhatsApp's own sentences, but so may a keyboard mark a student's.
    r"|\u200e.{0,80}\b(?:encrypted|created|added|removed|left|joined|changed|deleted|call|contact"
    r"|admin|pinned|disappearing)\b[^=\d]{0,200}",
    re.DOTALL,
)
_MARKER = re.compile(
    r"<(?:Media omitted|This message was edited|attached: [^<>]{1,200})>"
    r"""|\AReacted to ["“].*["”] with \S{1,12}$"""
    r"|\u200e\w{1,12} omitted|^\S{1,200} \(file attached\)",
    re.MULTILINE,
)
_REPLY = re.compile(r'(?:Replying to|Respondi?endo a|Répondre à|Antwort auf) ["“]')
_END_OF_QUOTE = re.compile(r'(?P<cut>\.\.\.|…)?["”]:?')
_LONGEST_QUOTE = 2000
_MESSAGES_QUOTABLE = 200
_LINES_SEARCHED = 10


@dataclass
class _Message:
    speaker: str | None
    """None for the app's own notice."""
    text: str
    when: str = ""


def is_call(text: str) -> bool:
    """Whether a video call left this, so that it can be nothing else."""
    first = text.lstrip()[:2000].splitlines()[:_LINES_SEARCHED]
    return bool(captions.format_of(text)) or any(map(_ZOOM.match, first))


def chat(text: str, path: Path, hints: Hints) -> dict[str, Any] | None:
    """The fields of a session; None if the text is no talk between named people."""
    name = f"{path.name} {path.parent.name}"
    if is_call(text) and len(text) > (most := Limits.load().max_session_characters):
        raise InputError(f"a call's transcript may have {most} characters at most")
    if kind := captions.format_of(text):
        cues = captions.captions_in(text, kind, hints)
        said = [_Message(cue.speaker, cue.text) for cue in cues if cue.speaker and cue.text]
        if cues and not cues[0].speaker:
            _note(path, "the cues before the first speaker's name are nobody's, and were left out")
        named = [cue for cue in cues if cue.speaker]
        times = clocks.span(named[0].start, named[-1].end, name) if named else {}
    else:
        unplaced, found = _messages(text.splitlines(), hints)
        if len({each.speaker for each in found} - {None}) <= 1 and not is_call(text):
            return None
        if unplaced:
            lines = f"line {unplaced[0]}" + f" to line {unplaced[-1]}" * (len(unplaced) > 1)
            _note(path, f"left out what comes before the first speaker's name, on {lines}")
        if clocks.direction(clocks.moments([m.when for m in found], day_first=hints.day_first)) < 0:
            found.reverse()
        said = list(_own_words(found))
        if aside := len(found) - len(said):
            _note(path, f"left out {aside:,} notices, reactions and attachments")
        times = _times([each.when for each in said], path, name, hints)
    if not said:
        raise InputError("nobody says anything in it")
    return times | _session(said, path, hints)


def _note(path: Path, words: str) -> None:
    notes.print(plain(f"{path}: {words}."), soft_wrap=True)


def _session(said: Sequence[_Message], path: Path, hints: Hints) -> dict[str, Any]:
    who = cast((each.speaker or "" for each in said), hints)
    tutors = [speaker for speaker, role in who.roles.items() if role == "tutor"]
    if len(tutors) > 1 and not hints.tutors:
        listed = ", ".join(repr(tutor[:60]) for tutor in tutors[:_LINES_SEARCHED])
        _note(path, f"{listed} all count as tutors. If one is not, name the tutor with --tutor")
    messages = [{"role": who.roles[each.speaker or ""], "text": each.text} for each in said]
    return {"names": who.names or None, "messages": messages}


def _messages(lines: Sequence[str], hints: Hints) -> tuple[list[int], list[_Message]]:
    """The numbers of the lines that belong to no message, and the messages."""
    unplaced: list[int] = []
    found: list[tuple[_Message, list[str]]] = []
    for number, (line, opened) in enumerate(zip(lines, _openings(lines, hints), strict=True), 1):
        if opened:
            found.append((opened, [opened.text]))
        elif found:
            found[-1][1].append(line)
        elif line.strip():
            unplaced.append(number)
    for message, own in found:
        message.text = "\n".join(filter(None, map(str.strip, own)))
    return unplaced, [message for message, _ in found]


def _openings(lines: Sequence[str], hints: Hints) -> Iterator[_Message | None]:
    """For each line, the message that it begins, if it begins one."""
    first = [line for line in lines if line.strip()][:_LINES_SEARCHED]
    fitting = [layout for layout in _LAYOUTS if any(map(layout.match, first))]
    matches = max(([*map(each.match, lines)] for each in fitting), key=_count, default=[])
    speakers = speakers_among((_sender(found["speaker"]) for found in matches if found), hints)
    timed = [found if found and _is_signed(found, speakers) else None for found in matches]
    if not any(timed):
        speakers, timed = speakers_of(lines, hints), [None] * len(lines)
    elif any(found and found.re in (_ZOOM, _MESSENGER) for found in timed):
        speakers = set()  # an app times every message, so a name with no time was typed or pasted
    else:
        rest = [line for line, found in zip(lines, timed, strict=True) if not found]
        named = speakers_of(rest, hints)
        if sum(bool(spoken(line, named)[0]) for line in rest) > _count(timed):  # few have a time
            speakers |= named
    when = ""
    for line, found in zip(lines, timed, strict=True):
        if found:
            who, words, when = found["speaker"], line[found.end() :], found["when"]
        else:
            who, words = spoken(line, speakers)
        if who:
            yield _Message(_sender(who), words, when)
        else:
            yield _Message(None, line) if _UNSIGNED.match(line) else None


def _sender(label: str) -> str:
    """WhatsApp puts a tilde before a name that is not among the contacts."""
    name = _RECIPIENT.sub("", _UNSEEN.sub("", label)).strip().removeprefix("~")
    return " ".join(name.split())


def _count(matches: Sequence[re.Match[str] | None]) -> int:
    return sum(map(bool, matches))


def _is_signed(found: re.Match[str], speakers: set[str]) -> bool:
    """After a full date or Zoom's own words comes a name, however odd. A bare time proves less."""
    if found.re is _MESSENGER:  # but for `Kim changed the subject to "Week 2: ratios"`
        return len(re.findall('["“”]', found["speaker"])) % 2 == 0
    is_set_off = found.re is _ZOOM or found[0].lstrip().startswith("[")
    return is_set_off or _sender(found["speaker"]) in speakers


def _own_words(messages: Sequence[_Message]) -> Iterator[_Message]:
    """Without the app's notices, and without the words of another that a reply quotes."""
    earlier: list[str] = []
    for message in messages:
        text = _MARKER.sub("", _unquoted(message.text, earlier[-_MESSAGES_QUOTABLE:])).strip()
        earlier.append(" ".join(text.split()))
        words = _UNSEEN.sub("", text).strip()
        if message.speaker and words and not _NOTICE.fullmatch(text):
            yield _Message(message.speaker, words, message.when)


def _unquoted(text: str, earlier: Sequence[str]) -> str:
    """A quote may hold quotation marks, so it ends where it stops being an earlier message."""
    if not (opening := _REPLY.match(text)):
        return text
    ends = list(_END_OF_QUOTE.finditer(text, opening.end(), _LONGEST_QUOTE))

    def is_known(end: re.Match[str]) -> bool:
        quote = " ".join(text[opening.end() : end.start()].split())
        return any(said.startswith(quote) if end["cut"] else said == quote for said in earlier)

    likely = [*filter(is_known, reversed(ends)), *(end for end in ends if end["cut"]), *ends]
    return text[likely[0].end() :] if likely else text


def _times(stamps: Sequence[str], path: Path, name: str, hints: Hints) -> dict[str, Any]:
    seconds = clocks.moments(stamps, day_first=hints.day_first)
    if not stamps or any(map(math.isnan, seconds)):
        return {}
    if not all(re.search(clocks.DATE, stamp, re.IGNORECASE) for stamp in stamps):
        # A bare 16:10 may count hours or minutes.
        is_sure = all(stamp.count(":") > 1 or "m" in stamp.casefold() for stamp in stamps)
        return clocks.span(seconds[0], seconds[-1], name) if is_sure else {}
    if hints.day_first is None and clocks.are_in_doubt(stamps):
        _note(path, "to date this session, give --day-first or --month-first")
        return {"minutes": round((max(seconds) - min(seconds)) / 60, 2)}
    return {"started_at": clocks.iso(min(seconds)), "ended_at": clocks.iso(max(seconds))}
