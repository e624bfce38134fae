"""Putting transcriptions into the transcript, each as a marked turn of whoever drew it."""

from collections.abc import Sequence
from dataclasses import dataclass

from evenhand.assessment import Assessment
from evenhand.events.internal import BoardsReceived, GradingRequested, SessionAssessed
from evenhand.transcript import Turn
from evenhand_ingest.boards.arrival import Board, counted

MARK = "[whiteboard]"


@dataclass(frozen=True)
class Joined:
    event: GradingRequested | SessionAssessed
    places: list[int]
    """For each board, its own turn; or, if it has none, the turn that it came after."""
    counts: dict[str, int]


def joined(
    received: BoardsReceived, boards: Sequence[Board], texts: Sequence[str | None]
) -> Joined:
    """A board with no text leaves no trace, so that it counts neither for nor against anyone."""
    request = received.request
    turns, places, added = list(request.turns), [], 0
    for board, text in zip(boards, texts, strict=True):
        if text:
            drawn = Turn(role=board.role, text=f"{MARK} {text}")
            if turns and not board.after + added:  # what is given from the start stays there
                drawn = drawn.after(turns[0].problems)
                turns[0] = Turn(role=turns[0].role, text=turns[0].text)
            turns.insert(board.after + added, drawn)
            added += 1
        places.append(board.after + added)
    counts = counted(received.images, read=added, unreadable=len(boards) - added)
    drew = any(text and b.role == "student" for b, text in zip(boards, texts, strict=True))
    if received.otherwise_ineligible and not drew:
        reason = f"{received.otherwise_ineligible}; no work could be read on the whiteboard"
        final = Assessment(status="ineligible", reason=reason)
        ended = SessionAssessed(student_key=request.student_key, work=request.work, final=final)
        return Joined(ended, places, counts)
    return Joined(request.model_copy(update={"turns": tuple(turns)}), places, counts)
