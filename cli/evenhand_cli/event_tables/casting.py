"""Deciding which of a session's speakers is the student."""

import re
import shlex
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from evenhand.errors import InputError
from evenhand_cli.event_tables.hints import Hints
from evenhand_ingest.speakers import ROLES, role_word

_ASIDE = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
_HAS_A_WORD = re.compile(r"[^\W\d_]{2}")
_ID = re.compile(r"(?=.*\d)[\da-f-]+|[a-z]{1,2}[_-]?\d+", re.IGNORECASE)
_MOST_LISTED = 8


@dataclass(frozen=True)
class Cast:
    roles: dict[str, str]
    """For each label, one that ingest knows."""
    names: list[str]


def cast(
    labels: Iterable[str], hints: Hints, student_id: str = "", named: Collection[str] = ()
) -> Cast:
    """Once the student is known, a speaker with only a name counts as a tutor.

    `named` holds the student's names, if the file gives them.
    """
    speakers = list(dict.fromkeys(labels))
    told = [s for s in speakers if _is_one_of(s, hints.students)]
    roles = dict.fromkeys(told, "student")
    for speaker in (s for s in speakers if s not in told):
        word = next(filter(None, map(role_word, (_bare(speaker), *_ASIDE.findall(speaker)))), None)
        if word:  # with the student named, another is a classmate, whose work is not theirs
            roles[speaker] = "system" if told and ROLES[word] == "student" else word
        elif _is_one_of(speaker, hints.tutors):
            roles[speaker] = "tutor"
        elif speaker == student_id or _is_one_of(speaker, named):
            roles[speaker] = "student"
            told = [*told, speaker]
    unplaced = [s for s in speakers if s not in roles]
    if told:
        roles |= dict.fromkeys(unplaced, "tutor")
    elif hints.tutors and len(unplaced) == 1 and "student" not in map(ROLES.get, roles.values()):
        roles[unplaced[0]] = "student"
    elif unplaced:
        listed = ", ".join(repr(s[:60]) for s in speakers[:_MOST_LISTED])
        raise InputError(
            f"found {len(speakers)} speakers ({listed}) and cannot tell which is the student; say "
            f"so with --student NAME, as in --student {shlex.quote(unplaced[-1][:60])}"
        )
    # `Noor (guest)` and `Student (Noor)` both name Noor.
    written = (" ".join(_ASIDE.findall(s)) if role_word(_bare(s)) else _bare(s) for s in speakers)
    return Cast(
        roles, [name for name in written if _HAS_A_WORD.search(name) and not _ID.fullmatch(name)]
    )


def _bare(label: str) -> str:
    return _ASIDE.sub("", label).strip()


def _is_one_of(label: str, names: Collection[str]) -> bool:
    """`Tobias` and `Quill, Tobias` are both `Tobias Quill (he/him)`."""
    words = set(re.findall(r"\w+", label.casefold()))
    return any(
        wanted and wanted <= words
        for wanted in (set(re.findall(r"\w+", name.casefold())) for name in names)
    )
