"""Each provider's wire format on loopback, as its documents describe it. The simulator thinks.

A mock refuses what its provider is documented to refuse, in that provider's form of error.
"""

import json
import socket
from dataclasses import dataclass, field

import pytest
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse

from evenhand.local import web
from evenhand.simulator.answers import answer
from evenhand.simulator.opinion import Opinion
from evenhand.simulator.prompt import Prompt

READ, WRITTEN = 1000, 100
_TITLES = {
    "objections": "session_review",
    "problems": "session_evidence",
    "summary": "session_marks",
}


class RefusedError(Exception):
    def __init__(self, message, status=400, **details):
        self.message, self.status, self.details = message, status, details


def require(condition, message):
    if not condition:
        raise RefusedError(message)


def flat(content):
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)


@dataclass
class Asked:
    system: str
    user: str
    schema: dict | None
    limit: int


@dataclass
class Said:
    text: str
    ending: str = "stop"
    reasoning: int = 0


def _closed(schema):
    fields = schema.get("properties", {})
    if schema["type"] == "object":
        require(schema.get("additionalProperties") is False, "additionalProperties must be false")
        require(set(schema["required"]) == set(fields), "every field must be required")
    for inner in (*fields.values(), *filter(None, [schema.get("items")])):
        _closed(inner)


class OpenAi:
    def read(self, body, *, reasons):
        if reasons:
            require(
                "max_tokens" not in body,
                "Unsupported parameter: 'max_tokens' is not supported with this model. "
                "Use 'max_completion_tokens' instead.",
            )
            require(
                body.get("temperature", 1) == 1,
                "Unsupported value: 'temperature' does not support 0 with this model.",
            )
        named = body.get("response_format", {}).get("json_schema", {})
        if named.get("strict"):
            _closed(named["schema"])
        system, user = (flat(body["messages"][place]["content"]) for place in (0, -1))
        limit = body.get("max_completion_tokens") or body["max_tokens"]
        return Asked(system, user, named.get("schema"), limit)

    def write(self, said, _):
        message = {"role": "assistant", "content": said.text, "refusal": None}
        if said.ending == "refusal":
            message |= {"content": None, "refusal": "I can't help with that."}
        ending = "length" if said.ending == "length" else "stop"
        usage = {
            "prompt_tokens": READ,
            "completion_tokens": WRITTEN + said.reasoning,
            "total_tokens": READ + WRITTEN + said.reasoning,
            "completion_tokens_details": {"reasoning_tokens": said.reasoning},
        }
        choice = {"index": 0, "message": message, "finish_reason": ending}
        about = {"id": "1", "object": "chat.completion", "created": 0, "model": "mock"}
        return {**about, "choices": [choice], "usage": usage}

    def error(self, refused):
        usual = {"type": "invalid_request_error", "param": None, "code": None}
        return {"error": {"message": refused.message, **usual, **refused.details}}


class Anthropic:
    def read(self, body, **_):
        require(not body.keys() & {"seed", "response_format"}, "Extra inputs are not permitted")
        require(all(m["role"] != "system" for m in body["messages"]), "Unexpected role")
        if thinking := body.get("thinking"):
            require(body.get("temperature", 1) == 1, "may only be set to 1 when thinking is on")
            require(body["max_tokens"] > thinking.get("budget_tokens", 0), "budget too large")
        form = body.get("output_config", {}).get("format") or body.get("output_format") or {}
        schema = form.get("schema") or next(
            (t["input_schema"] for t in body.get("tools", ())), None
        )
        user = flat(body["messages"][-1]["content"])
        return Asked(flat(body.get("system", "")), user, schema, body["max_tokens"])

    def write(self, said, body):
        ending = {"stop": "end_turn", "length": "max_tokens", "refusal": "refusal"}[said.ending]
        content = [{"type": "text", "text": said.text}] if said.text else []
        if body.get("tools") and said.text:
            call = {"id": "1", "name": body["tools"][0]["name"], "input": json.loads(said.text)}
            content, ending = [{"type": "tool_use", **call}], "tool_use"
        usage = {"input_tokens": READ, "output_tokens": WRITTEN + said.reasoning}
        about = {"id": "1", "type": "message", "role": "assistant", "model": body["model"]}
        return {**about, "content": content, "stop_reason": ending, "usage": usage}

    def error(self, refused):
        error = {"type": "invalid_request_error", "message": refused.message, **refused.details}
        return {"type": "error", "error": error}


class Gemini:
    def read(self, body, **_):
        config = {name.replace("_", "").lower(): v for name, v in body["generationConfig"].items()}
        require("additionalProperties" not in str(config.get("responseschema")), "Unknown name")
        require(not config.get("responselogprobs"), "Logprobs is not enabled for this model")
        schema = config.get("responsejsonschema") or config.get("responseschema")
        system = body.get("system_instruction") or body["systemInstruction"]
        user = flat(body["contents"][-1]["parts"])
        return Asked(flat(system["parts"]), user, schema, config["maxoutputtokens"])

    def write(self, said, _):
        ending = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[said.ending]
        content = {"role": "model", **({"parts": [{"text": said.text}]} if said.text else {})}
        usage = {
            "promptTokenCount": READ,
            "candidatesTokenCount": WRITTEN,
            "thoughtsTokenCount": said.reasoning,
            "totalTokenCount": READ + WRITTEN + said.reasoning,
        }
        return {
            "candidates": [{"content": content, "finishReason": ending}],
            "usageMetadata": usage,
        }

    def error(self, refused):
        return {"error": {"code": refused.status, "message": refused.message, **refused.details}}


class Bedrock:
    def read(self, body, **_):
        tools = body.get("toolConfig", {}).get("tools", ())
        schema = next((tool["toolSpec"]["inputSchema"]["json"] for tool in tools), None)
        user = flat(body["messages"][-1]["content"])
        return Asked(flat(body["system"]), user, schema, body["inferenceConfig"]["maxTokens"])

    def write(self, said, body):
        endings = {"stop": "end_turn", "length": "max_tokens", "refusal": "guardrail_intervened"}
        content, ending = [{"text": said.text}], endings[said.ending]
        if "toolConfig" in body and said.text:
            name = body["toolConfig"]["tools"][0]["toolSpec"]["name"]
            call = {"toolUseId": "1", "name": name, "input": json.loads(said.text)}
            content, ending = [{"toolUse": call}], "tool_use"
        usage = {"inputTokens": READ, "outputTokens": WRITTEN, "totalTokens": READ + WRITTEN}
        message = {"role": "assistant", "content": content}
        return {"output": {"message": message}, "stopReason": ending, "usage": usage}

    def error(self, refused):
        return {"message": refused.message}


_FORMATS = {
    "chat/completions": OpenAi(),
    "v1/messages": Anthropic(),
    ":generateContent": Gemini(),
    "/converse": Bedrock(),
}


@dataclass
class Provider:
    """`before` sees each request, and may raise `RefusedError` or give what is `Said`."""

    url: str = ""
    reasoning: int = 0
    """Tokens of reasoning before each answer."""
    bodies: list = field(default_factory=list)
    limits: list = field(default_factory=list)
    before: object = None

    async def serve(self, path: str, request: Request):
        if path == "token":  # Google's, for a service account
            return {"access_token": "made-up", "expires_in": 3600, "token_type": "Bearer"}
        wire = next(wire for end, wire in _FORMATS.items() if path.endswith(end))
        self.bodies.append(body := await request.json())
        try:
            reasons = self.reasoning and ("deployments" in path or "gpt-5" in body.get("model", ""))
            asked = wire.read(body, reasons=reasons)
            self.limits.append(asked.limit)
            return wire.write((self.before and self.before(asked)) or self._think(asked), body)
        except RefusedError as refused:
            return JSONResponse(wire.error(refused), refused.status)

    def _think(self, asked):
        if asked.limit < self.reasoning + WRITTEN:
            return Said("", "length", min(asked.limit, self.reasoning))
        fields = (asked.schema or {}).get("properties", {})
        task = next((title for name, title in _TITLES.items() if name in fields), None)
        messages = [{"role": "system", "content": asked.system}]
        messages += [{"role": "user", "content": asked.user}]
        form = {"json_schema": {"name": task, "schema": asked.schema}} if task else None
        prompt = Prompt({"messages": messages, "response_format": form})
        return Said(answer(prompt, Opinion({}, 0)).text, reasoning=self.reasoning)


@pytest.fixture
async def provider(monkeypatch):
    """The mock. A look-up of any other host, or a connection to any other port, fails the test."""
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "made-up")
    monkeypatch.setenv("AWS_REGION_NAME", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    mock, app, listener = Provider(), FastAPI(), web.listen("127.0.0.1", 0)
    app.post("/{path:path}")(mock.serve)
    strays = confine(monkeypatch, listener.getsockname()[1])
    async with web.serving(app, listener) as mock.url:
        yield mock
    assert not strays


def confine(monkeypatch, port):
    """Stop, and list, each attempt of this process to reach anything but this loopback port."""
    strays, look_up, connect = [], socket.getaddrinfo, socket.socket.connect

    def allow(host, to):
        if (host, int(to or 0)) != ("127.0.0.1", port):
            strays.append((host, to))
            raise OSError("This test may reach only its own server.")

    monkeypatch.setattr(
        socket, "getaddrinfo", lambda h, p, *a, **k: allow(h, p) or look_up(h, p, *a, **k)
    )
    monkeypatch.setattr(socket.socket, "connect", lambda s, to: allow(*to[:2]) or connect(s, to))
    return strays
