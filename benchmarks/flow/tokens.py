"""Tokens for a MathDial session, with the default strategy and the critic."""

import json
import os
import random
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks import mathdial
from benchmarks.flow.model import model
from evenhand.events.internal import GradingRequested, Work, now
from evenhand.model import provider
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand.transcript import Turn
from evenhand_grader.settings import GraderSettings
from evenhand_studies.offline import Assessor


async def of_a_session(_: Path, sessions: int = 200) -> dict[str, Any]:
    """By GPT-4's tokenizer. The replies are the simulator's, and a real model's may be longer."""
    dialogues = mathdial.load(Path(os.environ.get("PUBLIC_DATA", "../shared/data")))
    statuses, tokens = Counter[str](), Counter[str]()
    async with (
        model() as watched,
        Models(Settings(model="openai/simulator", api_base=watched.url)) as models,
    ):
        assessor = await Assessor.open(models, GraderSettings.load())
        watched.bodies, watched.replies = [], []
        for dialogue in random.Random(0).sample(dialogues, sessions):
            turns = (Turn(role="tutor", text=dialogue.problem), *dialogue.turns)
            work = Work(session_id=dialogue.id, ended_at=now())
            request = GradingRequested(student_key="benchmark", work=work, turns=turns)
            statuses[(await assessor.assess(request)).final.status] += 1
    count = provider.library().token_counter
    for body, reply in zip(watched.bodies, watched.replies, strict=True):
        asked, (choice,) = json.loads(body), json.loads(reply)["choices"]
        tokens["messages"] += count("gpt-4", messages=asked["messages"])
        tokens["replies"] += count("gpt-4", text=choice["message"]["content"])
        tokens["schemas"] += count("gpt-4", text=json.dumps(asked.get("response_format", "")))
    return {
        "sessions": dict(statuses),
        "calls per session": watched.calls / sessions,
        "tokens a session": (tokens["messages"] + tokens["replies"]) // sessions,
        "with the replies' schemas, which some providers bill": tokens.total() // sessions,
        "parts": {part: total // sessions for part, total in tokens.items()},
    }
