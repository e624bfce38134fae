"""Made-up students for the drill `repair`: two subjects, two home languages, and a calendar."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from evenhand.simulator.population import TEXTING_GROUP, Student, population

DIMENSION, HARMED_GROUP, HARMED_SUBJECT = "home_language", "Spanish", "Geometry"
FAULT, FAULT_SIZE = "spanish_geometry", 1.6
FAIR_SESSIONS = 80
ONSET = datetime(2025, 11, 1, tzinfo=UTC)

_SUBJECTS = ("Algebra 1", HARMED_SUBJECT)
_APART = timedelta(hours=6)


def semester(seed: int) -> Iterator[Student]:
    """Without end. The first `FAIR_SESSIONS` come before `ONSET`."""
    for number, student in enumerate(population(seed)):
        ended_at = ONSET + (number - FAIR_SESSIONS + 0.5) * _APART
        subject, spanish = _SUBJECTS[number % 2], student.group == TEXTING_GROUP
        _, opening, *work = student.session["messages"]
        greeting = {"role": "tutor", "text": f"Hello. Shall we work on {subject}?"}
        if spanish:
            opening = {"role": "student", "text": "hola, necesito ayuda con mi tarea"}
        group = HARMED_GROUP if spanish else "English"
        session = {
            "started_at": (ended_at - timedelta(minutes=25)).isoformat(),
            "ended_at": ended_at.isoformat(),
            "subject": subject,
            "messages": [greeting, opening, *work],
        }
        yield replace(
            student,
            group=group,
            session=student.session | session,
            described=student.described | {"groups": {DIMENSION: group}},
            tested=student.tested | {"taken_at": ended_at.isoformat()},
        )


def is_harmed(student: Student) -> bool:
    late = datetime.fromisoformat(student.session["ended_at"]) >= ONSET
    return late and (student.group, student.session["subject"]) == (HARMED_GROUP, HARMED_SUBJECT)
