"""The simulator and the local model are called without litellm, and no differently."""

import subprocess
import sys
from dataclasses import replace

import pytest
from fastapi.responses import JSONResponse

from evenhand.errors import EvenhandError
from evenhand.model import Endpoint, Request, provider
from evenhand.model.request import TEXT, record
from tests.support.scripted_model import completion, failure

ASKED = Request([{"role": "user", "content": "¿12 + 5?"}], max_tokens=50)
REQUESTS = {
    "plain": replace(ASKED, temperature=0.5, seed=3, stop=("\n",), task="reflection"),
    "schema": replace(ASKED, schema=record(sum=TEXT) | {"title": "sum"}),
    "probabilities": Request.yes_or_no("Answer Yes or No.", "Is 12 + 5 = 17?"),
    "begun": replace(ASKED, messages=[*ASKED.messages, {"role": "assistant", "content": "It is"}]),
    "image": replace(ASKED, image="data:image/png;base64,AAAA"),
}


def _saying(message, **choice):
    message = {"role": "assistant", **message}
    choices = [{"index": 0, "message": message, "finish_reason": "stop", **choice}]
    return JSONResponse({"id": "1", "created": 0, "model": "scripted", "choices": choices})


_YES = {"token": "Yes", "logprob": -0.1}
RESPONSES = {
    "cut off": completion("Sevent", "length"),
    "no text": _saying({"content": None}),
    "probabilities": _saying(
        {"content": "Yes"}, logprobs={"content": [_YES | {"top_logprobs": [_YES]}]}
    ),
    "llama.cpp's reasoning": _saying({"content": "17", "reasoning_content": "Add."}),
    "Ollama's reasoning": _saying({"content": "17", "reasoning": "Add."}),
    "too long": failure(400, "the request exceeds the available context size"),
    "refused": failure(400),
    "no such model": failure(404, "model 'scripted' not found"),
    "busy": failure(429, headers={"Retry-After": "7"}),
    "loading": failure(503, "Loading model"),
}


@pytest.fixture(params=["local", "simulator"])
def both_ways(request, scripted):
    name = request.param
    direct = Endpoint(name, scripted.name, scripted.url, "none", local=name == "local")
    through_litellm = replace(direct, api_base=scripted.url.replace("127.0.0.1", "localhost"))
    assert direct.is_direct
    assert not through_litellm.is_direct
    return direct, through_litellm


@pytest.mark.parametrize("asked", REQUESTS)
async def test_the_same_request_is_sent(both_ways, scripted, asked):
    scripted.says("17")
    for endpoint in both_ways:
        await provider.call(endpoint, REQUESTS[asked], 60)
    direct, through_litellm = scripted.requests
    assert direct == through_litellm


@pytest.mark.parametrize("response", RESPONSES)
async def test_a_response_is_read_the_same(both_ways, scripted, response):
    async def outcome(endpoint):
        try:
            return await provider.call(endpoint, ASKED, 60)
        except EvenhandError as error:
            return type(error), getattr(error, "retry_after", None)

    scripted.says(RESPONSES[response])
    direct, through_litellm = [await outcome(endpoint) for endpoint in both_ways]
    assert direct == through_litellm


def test_grading_with_the_simulator_imports_no_litellm_and_uses_no_proxy(monkeypatch):
    script = """
import sys, evenhand
from tests.support.events import session
[result] = evenhand.grade([session()], model="simulator")
print(result["status"], "litellm" in sys.modules)
"""
    monkeypatch.setenv("HTTP_PROXY", "unusable://")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.delenv("no_proxy", raising=False)
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["graded", "False"]
