"""Made-up events."""

import json


def session(session_id="s1", student_id="u1", *, wrong=0, **fields):
    """An eligible session of eight sums, of which the last `wrong` are wrong."""
    messages = []
    for n in range(8):
        answer = 2 * n + 17 + (n >= 8 - wrong)
        messages.append({"role": "tutor", "text": f"What is {n + 12} + {n + 5}?"})
        messages.append({"role": "student", "text": f"i think it is {n + 12} + {n + 5} = {answer}"})
    return {
        "type": "session.ended",
        "session_id": session_id,
        "student_id": student_id,
        "started_at": "2026-03-02T16:10:00Z",
        "ended_at": "2026-03-02T16:40:00Z",
        "discipline": "math",
        "subject": "Algebra 1",
        "messages": messages,
        **fields,
    }


def described(student_id, **groups):
    return {"type": "student.described", "student_id": student_id, "groups": groups}


def scored(student_id, score, taken_at="2026-03-04", **fields):
    taken = {"score": score, "taken_at": taken_at, **fields}
    return {"type": "test.scored", "student_id": student_id, **taken}


def write_lines(path, events):
    path.write_text("".join(f"{json.dumps(event)}\n" for event in events), encoding="utf-8")
    return path
