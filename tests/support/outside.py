"""A scripted outside grader on loopback, and the file that declares it."""

import inspect
from contextlib import asynccontextmanager

import yaml
from fastapi import FastAPI, Request

from evenhand.local import web


class ScriptedGrader:
    """`script(path, body)` gives a reply or a response; by default, a score of 900."""

    def __init__(self):
        self.app, self.calls, self.script = FastAPI(), [], lambda _path, _body: None

        @self.app.post("/{path}")
        async def assess(path: str, request: Request):
            body = await request.json()
            self.calls.append((path, body, request.headers))
            reply = self.script(path, body)
            reply = await reply if inspect.isawaitable(reply) else reply
            return {"result": {"score": 900}} if reply is None else reply

    def bodies(self, path):
        return [body for called, body, _ in self.calls if called == path]

    def declared(self, path="assess", **fields):
        return {"url": f"{self.url}/{path}", "score": "result.score", **fields}


@asynccontextmanager
async def scripted_grader():
    grader = ScriptedGrader()
    async with web.serving(grader.app, web.listen("127.0.0.1", 0)) as grader.url:
        yield grader


def declare(monkeypatch, folder, content):
    path = folder / "graders.yaml"
    path.write_text(content if isinstance(content, str) else yaml.safe_dump(content))
    monkeypatch.setenv("EVENHAND_GRADERS_FILE", str(path))
    return path
