"""A real third-party server. The 135M model cannot grade, so this tests the plumbing alone."""

import json
from dataclasses import replace

import pytest

from evenhand.errors import ModelRejectedError
from evenhand.local import model_servers, weights
from evenhand.model import Request
from evenhand.model.launch import Models
from evenhand.model.request import one_of, record
from evenhand.settings import Settings
from evenhand_grader.grader import Grader
from evenhand_grader.settings import GraderSettings
from tests.support.grading import SUMS, requested
from tests.support.providers import confine

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTION = Request.yes_or_no("Answer Yes or No.", "Is 2 + 2 = 4?")
SCHEMA = {"title": "verdict", **record(verdict=one_of(["sound", "faulty"]))}


async def test_both_of_ollamas_routes(monkeypatch):
    cache = Settings().cache
    monkeypatch.setenv("EVENHAND_CONTEXT_TOKENS", str(model_servers.OLLAMA_CONTEXT_TOKENS))
    async with model_servers.ollama_server(await weights.obtain(MODEL, cache), cache, 1) as url:
        strays = confine(monkeypatch, int(url.rpartition(":")[2]))
        for route, base in (("ollama_chat", url), ("openai", f"{url}/v1")):
            name = f"{route}/{model_servers.SERVED_AS}"
            settings = Settings(model=name, api_base=base, model_patience=0, reply_attempts=1)
            async with Models(settings) as models:
                model = await models.get()
                formed = replace(QUESTION, schema=SCHEMA, max_tokens=40, top_logprobs=0)
                assert json.loads((await model.complete(formed)).text)["verdict"] in (
                    "sound",
                    "faulty",
                )
                short = await model.complete(QUESTION)
                assert (short.cut_off, short.usage.completion_tokens) == (True, 1)
                assert short.first_token or route == "ollama_chat"

                with monkeypatch.context() as brief:
                    brief.setattr(model.allowance, "limit", lambda *_: 12)
                    grader = await Grader.open(models, GraderSettings(strategy="holistic"))
                    draft = await grader.grade(requested(SUMS))
                assert (draft.status, draft.usage.calls) == ("unscored", 1)
                assert draft.usage.prompt_tokens > 100

                with pytest.raises(ModelRejectedError, match="does not know the model"):
                    await (await models.get(f"{route}/absent")).complete(QUESTION)
    assert not strays
