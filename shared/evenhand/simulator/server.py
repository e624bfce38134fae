"""The simulator behind an OpenAI-compatible `/v1`."""

import asyncio
import math
import time
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request, status
from fastapi.responses import JSONResponse

from evenhand.simulator import SIMULATOR_FINGERPRINT, TASK_HEADER
from evenhand.simulator.answers import answer
from evenhand.simulator.faults import LATE_AFTER
from evenhand.simulator.opinion import Opinion
from evenhand.simulator.prompt import Answer, Prompt

_CHARACTERS_PER_TOKEN = 4


def simulator(
    latency: float = 0, faults: Mapping[str, float] | None = None, late_after: int = LATE_AFTER
) -> FastAPI:
    app = FastAPI(title="Evenhand simulator", docs_url=None, redoc_url=None)
    opinion = app.state.opinion = Opinion(faults or {}, late_after)

    @app.get("/v1/models")
    async def models() -> dict[str, Any]:
        return {"object": "list", "data": [{"id": "simulator", "object": "model"}]}

    @app.post("/v1/chat/completions")
    async def complete(request: Request) -> JSONResponse:
        due = time.monotonic() + latency
        try:
            prompt = Prompt(await request.json(), request.headers.get(TASK_HEADER))
            given = answer(prompt, opinion)
        except (ValueError, KeyError, TypeError, AttributeError):
            raise HTTPException(status.HTTP_400_BAD_REQUEST, "Not a chat request.") from None
        response = JSONResponse(_completion(prompt, given))
        await asyncio.sleep(max(0, due - time.monotonic()))
        return response

    return app


def _completion(prompt: Prompt, given: Answer) -> dict[str, Any]:
    choice: dict[str, Any] = {
        "index": 0,
        "message": {"role": "assistant", "content": given.text},
        "finish_reason": "stop",
    }
    if given.yes is not None and prompt.body.get("logprobs"):
        tokens = [
            {"token": word, "logprob": math.log(max(share, 1e-9)), "bytes": None}
            for word, share in (("Yes", given.yes), ("No", 1 - given.yes))
        ]
        choice["logprobs"] = {"content": [{**tokens[given.text != "Yes"], "top_logprobs": tokens}]}
    read, written = (1 + len(text) // _CHARACTERS_PER_TOKEN for text in (prompt.text, given.text))
    return {
        "id": "simulated",
        "object": "chat.completion",
        "created": int(time.time()),
        "model": "simulator",
        "system_fingerprint": SIMULATOR_FINGERPRINT,
        "choices": [choice],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }
