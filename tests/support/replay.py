"""Made-up moments, in the form that TutorMoments releases."""

from evenhand.transcript import Turn
from evenhand_studies.replay.moments import Moment


def record(number, kind, **changes):
    """The student is right in a rigor moment and wrong in any other."""
    total = number + 2 + (kind != "rigor")
    return {
        "id": f"m{number}",
        "context": [
            {"turn_number": 3, "role": "tutor", "text": f"What is {number} + 2?"},
            {"turn_number": 7, "role": "student", "text": f"{number} + 2 = {total}"},
        ],
        "dimension": kind,
        "rubric": {"gold": kind, "hint": "TEACHERS' NOTE"},
        "student": {
            "reference": "Turn 8. TUTOR: Why is that so?\nTurn 9. STUDENT: FORESIGHT",
            "context": "Grade 2",
            "trait": {"persona": "PERSONA"},
        },
        **changes,
    }


def chat(*texts):
    """Turns from the tutor and the student by turns."""
    return tuple(Turn(role=("tutor", "student")[n % 2], text=text) for n, text in enumerate(texts))


def moment(name, kind, **changes):
    given = {"context": chat("2 + 2?", "4"), "cluster": str(name), **changes}
    return Moment(id=str(name), kind=kind, **given)
