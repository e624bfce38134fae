"""A call's captions: WebVTT from Zoom or Teams, SubRip, or the SBV in which Meet saves a chat."""

import html
import io
import re
from dataclasses import dataclass
from itertools import groupby

import webvtt
from webvtt.errors import MalformedCaptionError, MalformedFileError

from evenhand.errors import InputError
from evenhand_ingest.importers.hints import Hints
from evenhand_ingest.importers.speaker_names import speakers_of, spoken

_FORMATS = {
    "vtt": re.compile(r"\s*WEBVTT"),
    "srt": re.compile(r"\s*\d+\s+[\d:]+,\d+ --> "),
    "sbv": re.compile(r"\s*[\d:]+\.\d+,[\d:]+\.\d+\s"),
}
_NAMES = {"vtt": "WebVTT", "srt": "SubRip", "sbv": "SBV"}
_TIMES = re.compile(r"\s*(?:[\d:.,]+\s*-->|\d+:[\d:]+\.\d+,\d+:[\d:]+\.\d+\s*$)")
_NOT_A_CUE = re.compile(r"\s*(?:WEBVTT|NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? ([^<>]+)>")
# The library's own stripping would take `x < 4 and y > 2` for a tag.
_TAG = re.compile(r"</?(?:[cibu]|ruby|rt|v|lang)(?:\.[\w.-]+)?>|<lang[ .][^<>]*>|<[\d:]+\.\d+>")
_PAUSE_SECONDS = 2


@dataclass
class Caption:
    speaker: str | None
    """None before anyone is named."""
    text: str
    start: float
    end: float


def format_of(text: str) -> str | None:
    return next((kind for kind, opening in _FORMATS.items() if opening.match(text)), None)


def captions_in(text: str, kind: str, hints: Hints) -> list[Caption]:
    cues = _cues(text, kind)
    has_voices = any(_VOICE.search(line) for cue in cues for line in cue.lines)
    firsts = [_TAG.sub("", cue.lines[0]) for cue in cues if cue.lines and not has_voices]
    speakers = speakers_of(firsts, hints, are_cues=True)
    said: list[Caption] = []
    for cue in cues:
        start, end = cue.start_in_seconds, cue.end_in_seconds
        for place, (named, words) in enumerate(_voices(cue, speakers)):
            speaker = named or (said[-1].speaker if said else None)
            last = said[-1] if said and said[-1].speaker == speaker else None
            # Captions cut a sentence, and so a sum, wherever the line is full.
            is_cut = last and start - last.end <= _PAUSE_SECONDS and last.text[-1:] not in ".?!"
            if last and (is_cut or place):
                last.text, last.end = f"{last.text} {words}".strip(), end
            else:
                said.append(Caption(speaker, words, start, end))
    if said and not said[-1].speaker:
        raise InputError("its cues name no speaker; save the transcript with speakers' names")
    return said


def _cues(text: str, kind: str) -> list[webvtt.Caption]:
    """The library passes over what it cannot read, so every block is looked for in what it gave."""
    try:
        cues = webvtt.from_buffer(io.StringIO(text.strip(), newline=None), format=kind).captions
    except (MalformedFileError, MalformedCaptionError) as error:
        raise InputError(f"it is not valid {_NAMES[kind]}: {error}") from None
    timed = 0
    for filled, run in groupby(enumerate(text.splitlines(), 1), lambda line: bool(line[1].strip())):
        numbers, lines = zip(*run, strict=True)
        timed += sum(bool(_TIMES.match(line)) for line in lines[:-1])
        if filled and not _NOT_A_CUE.match(lines[0]) and not any(map(_TIMES.match, lines[:2])):
            raise InputError(f"it is not valid {_NAMES[kind]}: line {numbers[0]} is in no cue")
    if len(cues) < timed:
        raise InputError(
            f"it is not valid {_NAMES[kind]}: a cue's times or the blank line before it are wrong"
        )
    return list(cues)


def _voices(cue: webvtt.Caption, speakers: set[str]) -> list[tuple[str | None, str]]:
    """Each stretch of a cue, with its speaker if it names one. Two people may share a cue."""
    found: list[tuple[str | None, str]] = []
    for line in cue.lines:
        before, *voiced = map(str.strip, _VOICE.split(_TAG.sub("", line)))
        if before:
            found.append(spoken(before, speakers))
        found += zip(map(html.unescape, voiced[::2]), voiced[1::2], strict=True)
    return found
