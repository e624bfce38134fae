"""What a video call leaves: WebVTT from Zoom or Teams, Zoom's saved chat, or named lines."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from evenhand.errors import InputError
from evenhand_ingest.importers import clocks
from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.importers.speaker_roles import cast
from evenhand_ingest.settings import Limits
from evenhand_ingest.speaker_roles import role_word

_CHAT_LINE = re.compile(
    r"(?:(?P<date>\d{4}-\d\d-\d\d) )?(?P<clock>\d\d?:\d\d:\d\d)"
    r"(?:\s{1,4}From\s{1,4}(?P<sender>[^:]{1,100}?)(?:\s{1,4}to\s[^:]{1,100})?"
    r"|\t ?(?P<name>[^:\t]{1,100}?))\s?:(?P<text>.*)",
    re.IGNORECASE,
)
_ABOUT_ANOTHER_MESSAGE = re.compile(r'(?:Reacted to|Replying to|Removed a .{1,20} from) ["“].*')
_LABELLED = re.compile(r"(?P<label>[^\d\s:=][^:=?]{0,80}):\s(?P<text>.*)", re.DOTALL)
# The library's own stripping would take `x < 4 and y > 2` for a tag.
_TAG = re.compile(
    r"</?(?:[cibu]|ruby|rt|v|lang)(?:\.[\w.-]+)?>|<(?:v|lang)[ .][^<>]*>|<[\d:]+\.\d+>"
)
_PAUSE_SECONDS = 2
_LINES_SEARCHED = 5


@dataclass
class _Said:
    speaker: str
    text: str
    start: float | None = None
    end: float | None = None


def is_meeting(text: str) -> bool:
    first = text.lstrip()[:2000].splitlines()[:_LINES_SEARCHED]
    return first[0].startswith("WEBVTT") or any(map(_CHAT_LINE.match, first))


def meeting(text: str, name: str, hints: Hints) -> dict[str, Any]:
    """The fields of a session. `name` may hold its date."""
    if len(text) > (most := Limits.load().max_session_characters):
        raise InputError(f"a call's transcript may have {most} characters at most")
    lines = text.strip().splitlines()
    said = _captions(lines) if lines[0].startswith("WEBVTT") else _chat(lines)
    if not said:
        raise InputError("nobody says anything in it")
    if (opening := next(filter(None, map(_CHAT_LINE.match, lines)), None)) and opening["date"]:
        name = f"{opening['date']} {opening['clock'].zfill(8).replace(':', '')}"
    return clocks.span(said[0].start or 0, said[-1].end or 0, name) | _session(said, hints)


def named_lines(text: str, hints: Hints) -> dict[str, Any] | None:
    """The fields of a session whose lines start with people's names, if they do."""
    lines = [line for line in text.splitlines() if line.strip()]
    said: list[_Said] = []
    for speaker, words in _labelled(lines):
        if speaker:
            said.append(_Said(speaker, words))
        elif said:
            said[-1].text += f"\n{words}"
    return _session(said, hints) if len({each.speaker for each in said}) > 1 else None


def _session(said: list[_Said], hints: Hints) -> dict[str, Any]:
    who = cast((each.speaker for each in said), hints)
    messages = [{"role": who.roles[each.speaker], "text": each.text.strip()} for each in said]
    return {"names": who.names or None, "messages": messages}


def _labelled(texts: list[str]) -> list[tuple[str | None, str]]:
    """`Step 2: add 4` and `so the ratio is: 3 to 4` name no speaker."""
    found = [_LABELLED.match(text.strip()) for text in texts]
    seen = Counter(each["label"] for each in found if each)

    # Zoom labels every cue, and then an odd label must not pass for the last speaker's words.
    all_labelled = all(found)

    def is_speaker(label: str) -> bool:
        if re.match(r"(?i)(?:step|question|answer|problem|example|hint|note|part)\b", label):
            return False
        is_name = all(not word[0].islower() for word in label.split()) and len(label) > 1
        return bool(role_word(label)) or is_name or all_labelled or seen[label] > 1

    return [
        (each["label"].strip(), each["text"])
        if each and is_speaker(each["label"])
        else (None, text)
        for each, text in zip(found, texts, strict=True)
    ]


def _captions(lines: list[str]) -> list[_Said]:
    try:
        cues = webvtt.from_string("\n".join(lines)).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise InputError(f"it is not valid WebVTT: {error}") from None
    if len(cues) < sum(bool(re.match(r"\s*[\d:.,]+\s*-->", line)) for line in lines):
        raise InputError(
            "it is not valid WebVTT: a cue's times or the blank line before it are wrong"
        )
    texts = [_TAG.sub("", " ".join(cue.lines)) for cue in cues]
    voices = [cue.voice and html.unescape(cue.voice).strip() for cue in cues]
    spoken = list(zip(voices, texts, strict=True)) if any(voices) else _labelled(texts)
    said: list[_Said] = []
    for cue, (named, text) in zip(cues, spoken, strict=True):
        if not (speaker := named or (said[-1].speaker if said else None)):
            if any(who for who, _ in spoken):
                continue  # a notice before anyone speaks
            raise InputError("its cues name no speaker; save the transcript with speakers' names")
        last = said[-1] if said and said[-1].speaker == speaker else None
        start, end = cue.start_in_seconds, cue.end_in_seconds
        # Captions cut a sentence, and so a sum, wherever the line is full.
        if (
            last
            and start - (last.end or 0) <= _PAUSE_SECONDS
            and not last.text.endswith(tuple(".?!"))
        ):
            last.text, last.end = f"{last.text} {text}", end
        else:
            said.append(_Said(speaker, text, start, end))
    return said


def _chat(lines: list[str]) -> list[_Said]:
    said: list[_Said] = []
    for line in lines:
        words = line
        if found := _CHAT_LINE.match(line):
            seconds, words = clocks.seconds_on(found["clock"]), found["text"]
            said.append(_Said((found["sender"] or found["name"]).strip(), "", seconds, seconds))
        if said and words.strip() and not _ABOUT_ANOTHER_MESSAGE.fullmatch(words.strip()):
            said[-1].text += f"\n{words.strip()}"
    return [each for each in said if each.text]
