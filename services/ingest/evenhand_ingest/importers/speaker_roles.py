"""Deciding which of a session's speakers is the student."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from pydantic import ValidationError

from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded
from evenhand_ingest.importers.hints import Found, Hints
from evenhand_ingest.importers.speaker_names import ASIDE, is_one_of, name_words
from evenhand_ingest.speaker_roles import CLASSMATE, ROLES, role_word, students_among
from evenhand_ingest.turns import messages_of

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
    """With the student known and no tutor named, a speaker with only a name counts as a tutor.

    `named` holds the student's names, if the file gives them.
    """
    speakers = list(dict.fromkeys(labels))
    told = _named_students(speakers, hints)
    students: dict[str, str | None] = dict(told)
    roles, marks, is_known = {}, students_among(speakers), bool(told)
    for speaker in (s for s in speakers if s not in told):
        word = next(filter(None, map(role_word, (_bare(speaker), *ASIDE.findall(speaker)))), None)
        if word and ROLES[word] != "student":
            roles[speaker] = word
        elif word and told:
            roles[speaker] = CLASSMATE
        elif word:
            students[speaker] = marks.get(speaker, _bare(speaker))
        elif is_one_of(speaker, hints.tutors):
            roles[speaker] = "tutor"
        elif speaker == student_id or is_one_of(speaker, named):
            students[speaker], is_known = speaker if len(named) > 1 else student_id, True
    unplaced = [s for s in speakers if s not in roles and s not in students]
    if is_known:
        has_tutor = any(is_one_of(speaker, hints.tutors) for speaker in speakers)
        roles |= dict.fromkeys(unplaced, CLASSMATE if has_tutor else "tutor")
    elif hints.tutors and not students:
        students = {speaker: _first_label(speaker, unplaced) for speaker in unplaced}
    elif unplaced:
        listed = ", ".join(repr(s[:60]) for s in speakers[:_MOST_LISTED])
        raise InputError(
            f"found {len(speakers)} speakers ({listed}) and cannot tell which is the student; say "
            f"so with --student NAME, as in --student {shlex.quote(unplaced[-1][:60])}"
        )
    # `Noor (guest)` and `Student (Noor)` both name Noor.
    written = (" ".join(ASIDE.findall(s)) if role_word(_bare(s)) else _bare(s) for s in speakers)
    names = [name for name in written if _HAS_A_WORD.search(name) and not _ID.fullmatch(name)]
    return Cast(roles | _labelled(students), names)


def _named_students(speakers: list[str], hints: Hints) -> dict[str, str]:
    """The labels that each `--student` stands for. A student may be renamed during a call."""
    told: dict[str, str] = {}
    tutors = {speaker for speaker in speakers if is_one_of(speaker, hints.tutors)}
    for name in hints.students:
        own = [speaker for speaker in speakers if is_one_of(speaker, [name])]
        own = [speaker for speaker in own if speaker not in tutors] or own
        words = sorted(map(name_words, own), key=len)
        if not all(shorter <= longer for shorter, longer in pairwise(words)):
            listed = " or ".join(repr(speaker[:60]) for speaker in own[:_MOST_LISTED])
            raise InputError(f"--student {shlex.quote(name)} could be {listed}; give more of it")
        others = [s for s in speakers if s not in own and s not in tutors and not role_word(s)]
        shorter = [s for s in others if frozenset() < name_words(s) < name_words(name)]
        has_tutor = len(own) + len(shorter) < len(speakers)
        told |= dict.fromkeys([*(s for s in shorter if has_tutor and s not in told), *own], name)
    return told


def _first_label(speaker: str, speakers: list[str]) -> str:
    """`7B Tobias Quill` is `Tobias Quill`. One word, as in `Guest 1`, is too little to go by."""
    words = name_words(speaker)
    return next(s for s in speakers if s == speaker or (len(words) > 1 and name_words(s) == words))


def _labelled(students: Mapping[str, str | None]) -> dict[str, str]:
    """Several students keep their letters or numbers, or are numbered in place of their names."""
    known = [who for who in dict.fromkeys(students.values()) if who is not None]
    are_marks = all(role_word(f"student {who}") for who in known)
    labels: dict[str | None, str] = {
        who: f"student {who if are_marks else number}" if len(known) > 1 else "student"
        for number, who in enumerate(known, start=1)
    }
    return {speaker: labels.get(who, "students") for speaker, who in students.items()}


def for_each_student(found: Found) -> list[Found]:
    """A group lesson in a file that names no students becomes a session for each of them."""
    item = found.item
    is_anonymous = isinstance(item, dict) and item.get("student_id") == item.get("session_id")
    if not is_anonymous or item.get("type") != "session.ended" or item.get("speaker"):
        return [found]
    try:
        labels = [said.label for said in messages_of(SessionEnded.model_validate(item))]
    except (InputError, ValidationError):
        return [found]  # it is reported with the others
    speakers = {who: label for label, who in students_among(labels).items() if who}
    if len(speakers) <= 1:
        return [found]
    sessions = []
    for number, (who, label) in enumerate(speakers.items(), start=1):
        own = f"{item['session_id']}/student-{who if role_word(f'student {who}') else number}"
        ids = {"session_id": own, "student_id": own, "speaker": label}
        sessions.append(replace(found, item=item | ids))
    return sessions


def _bare(label: str) -> str:
    return ASIDE.sub("", label).strip()
