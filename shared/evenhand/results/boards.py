"""A session's whiteboard images, as they are shown to a reviewer."""

import base64
from typing import Literal

import sqlalchemy as sa
from pydantic import Field

from evenhand.assessment import OUR_GRADER, Record
from evenhand.events.internal import Work
from evenhand.store.tables.boards import boards


class ShownBoard(Record):
    turn: int = Field(description="Its transcription; if it has none, the turn that it follows.")
    role: str
    status: Literal["read", "unreadable"]
    image: str = Field(description="A `data:` URL.")


def data_url(image: bytes) -> str:
    """Of a stored image, which is a PNG or a JPEG."""
    kind = "png" if image.startswith(b"\x89PNG") else "jpeg"
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def shown_boards(connection: sa.Connection, work: Work) -> list[ShownBoard]:
    if work.grader != OUR_GRADER:  # a short answer may have the same id as a session
        return []
    own = boards.select().filter_by(session_id=work.session_id, revision=work.revision)
    own = own.where(boards.c.image.is_not(None), boards.c.turn.is_not(None))
    return [
        ShownBoard(turn=row.turn, role=row.role, status=row.status, image=data_url(row.image))
        for row in connection.execute(own.order_by(boards.c.number))
    ]
