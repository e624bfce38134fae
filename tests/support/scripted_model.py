"""An OpenAI-compatible server that says what a test tells it to, or what the simulator would."""

import asyncio
import inspect

import httpx
import pytest
from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse

from evenhand.local import web
from evenhand.simulator.server import simulator


def completion(text, finish_reason="stop"):
    message = {"role": "assistant", "content": text}
    return JSONResponse(
        {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": "scripted",
            "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
            "usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12},
        }
    )


def failure(status, message="failed", headers=None):
    return JSONResponse({"error": {"message": message}}, status, headers)


class ScriptedModel:
    """Set `script` to a function of the request's body: it gives text, a response, or None."""

    name = "openai/scripted"

    def __init__(self):
        self.url = None
        self.requests = []
        self.called = asyncio.Event()
        self.script = lambda _: None
        self.app = FastAPI()
        self.app.post("/v1/chat/completions")(self._complete)
        self._simulator = httpx.AsyncClient(transport=httpx.ASGITransport(simulator()))

    def says(self, *replies):
        """These replies in turn, and the last for ever after."""
        left = list(replies)
        self.script = lambda _: left.pop(0) if len(left) > 1 else left[0]

    async def _complete(self, request: Request):
        body = await request.json()
        self.requests.append(body)
        self.called.set()
        said = self.script(body)
        if inspect.isawaitable(said):
            said = await said
        if said is None:
            task = {name: value for name, value in request.headers.items() if "task" in name}
            got = await self._simulator.post(
                "http://simulator/v1/chat/completions", json=body, headers=task
            )
            return Response(got.content, got.status_code, media_type="application/json")
        return completion(said) if isinstance(said, str) else said


@pytest.fixture
async def scripted():
    model = ScriptedModel()
    async with web.serving(model.app, web.listen("127.0.0.1", 0)) as url:
        model.url = f"{url}/v1"
        yield model
