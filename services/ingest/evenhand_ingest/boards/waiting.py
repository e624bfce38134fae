"""What admission does about a session with images: it waits for them to be read."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from evenhand.events.inbound import SessionEnded
from evenhand.events.internal import BoardsReceived, Event, GradingRequested
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.transcript import Turn
from evenhand_ingest.boards.arrival import Board, Images
from evenhand_ingest.eligibility import ineligibility
from evenhand_ingest.introductions import introduced
from evenhand_ingest.name_words import words_of
from evenhand_ingest.redaction import Redactor
from evenhand_ingest.roster_names import Hashes, on_roster
from evenhand_ingest.settings import Eligibility


def ineligibility_with(
    images: Images, session: SessionEnded, said: Sequence[Turn], rules: Eligibility
) -> str | None:
    """A board counts as a message. Words are no measure of a student who draws."""
    if any(board.role == "student" for board in images.boards):
        said = [*said, *(Turn(role=board.role, text="") for board in images.boards)]
        rules = rules.model_copy(update={"min_student_words": 0})
    return ineligibility(session, said, rules)


def names_in(session: SessionEnded, said: Sequence[Turn]) -> list[str]:
    """Those that the session lists, and those that are given in the chat."""
    texts = pairwise(["", *(turn.text for turn in said)])
    return [*(session.names or ()), *(n for asked, text in texts for n in introduced(text, asked))]


def redactor_for(received: BoardsReceived, roster: Hashes, pseudonyms: Pseudonyms) -> Redactor:
    key = received.student_key
    hashes = {key: {*received.name_hashes, *roster.get(key, ())}}
    return Redactor(on_roster=on_roster(hashes, pseudonyms, key))


def held_for_reading(
    request: GradingRequested,
    images: Images,
    names: Iterable[str],
    pseudonyms: Pseudonyms,
    typed_only: str | None,
) -> BoardsReceived:
    key = request.student_key
    hashes = sorted(pseudonyms.digest("name", key, word) for word in words_of(names))
    return BoardsReceived(
        student_key=key,
        request=request,
        images=images.count,
        name_hashes=tuple(hashes),
        otherwise_ineligible=typed_only,
    )


def rows_of(event: Event, boards: Sequence[Board]) -> list[dict[str, Any]]:
    if not isinstance(event, BoardsReceived):
        return []
    about = event.request.work.model_dump(include={"session_id", "revision", "accepted_at"})
    return [
        {**about, **vars(board), "number": number, "student_key": event.student_key}
        | {"status": "waiting"}
        for number, board in enumerate(boards)
    ]
