"""Transcribing the images of a file's sessions, with no broker or store."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from evenhand.events.internal import BoardsReceived
from evenhand.model.launch import Models
from evenhand_ingest.admission import Admission, Admitted
from evenhand_ingest.boards.joining import joined
from evenhand_ingest.boards.transcribing import Transcriber
from evenhand_ingest.boards.waiting import redactor_for


async def transcribed(
    sessions: Sequence[Admitted], admission: Admission, models: Models
) -> list[Admitted]:
    """The sessions, with none still waiting for its images."""
    settings = admission.whiteboards if any(session.boards for session in sessions) else None
    if not settings or not (transcriber := await Transcriber.open(models, settings)):
        return list(sessions)

    async def whole(one: Admitted) -> Admitted:
        if not (isinstance(one.event, BoardsReceived) and one.session):
            return one
        redact = redactor_for(one.event, admission.roster, admission.pseudonyms)
        texts = [await transcriber.text(board.image, redact) for board in one.boards]
        found = joined(one.event, one.boards, texts)
        return replace(one, event=found.event, session=one.session | {"images": found.counts})

    return await asyncio.gather(*map(whole, sessions))
