"""One call through litellm, with its failures sorted by what should happen next."""

import functools
import importlib
import math
import os
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from evenhand.assessment import Usage
from evenhand.errors import (
    ContextTooLongError,
    EvenhandError,
    JudgementError,
    ModelRejectedError,
    ModelUnavailableError,
)
from evenhand.model.request import Endpoint, Reply, Request
from evenhand.simulator import SIMULATOR_FINGERPRINT, TASK_HEADER

_REJECTED = {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND}
_REFUSED = {HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY}
_PASSING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS}
_NO_KEY = re.compile(r"api[_ -]?key|credentials")
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance")
# Several providers answer 400, and Ollama 500 by way of litellm, for a name that they do not know.
_NO_MODEL = re.compile(
    r"(invalid|unknown|no such|not a valid) model|model_not_found"
    r"|model \S* ?(does not exist|not found|identifier is invalid)"
)
_NO_SCHEMA = re.compile(r"response_format|json_schema")
_NO_OPTION = re.compile(r"unsupported (param|value)|unrecognized request argument|logprobs")
_SIGNS_OF_A_FAULT = re.compile(
    "|".join(sign.pattern for sign in (_NO_KEY, _NO_CREDIT, _NO_MODEL, _NO_OPTION))
)
_CACHES_IF_ASKED = re.compile(r"claude|amazon\.nova")  # others cache a shared prefix unasked
_WITHOUT_SCHEMAS: set[Endpoint] = set()


class RateLimitedError(ModelUnavailableError):
    """The provider asks us to slow down, which says nothing about the request itself."""


@functools.cache
def library() -> Any:
    """litellm, imported on first use: it costs seconds, and most commands never need it."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # else it fetches a price list
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # else it loads any .env that it finds
    litellm: Any = importlib.import_module("litellm")
    litellm.suppress_debug_info = True
    litellm.drop_params = True
    return litellm


async def warm_up() -> None:
    """Have litellm import now what it leaves until a first call. Nothing is sent."""
    messages = [{"role": "user", "content": "."}]
    await library().acompletion("openai/none", messages, api_key="none", mock_response=".")


def check(endpoint: Endpoint) -> None:
    """Refuse a name that litellm cannot route."""
    try:
        library().get_llm_provider(endpoint.route, api_base=endpoint.api_base)
    except library().BadRequestError:
        raise ModelRejectedError(
            f"No provider is known for the model {endpoint.name!r}. Use PROVIDER/MODEL, "
            "such as openai/gpt-4o or ollama_chat/llama3.1, or `local`, or `simulator`."
        ) from None


def listed(endpoint: Endpoint) -> dict[str, Any]:
    """The model's entry in litellm's own table, which is read without the network; or nothing."""
    table = library().model_cost
    entry: dict[str, Any] = table.get(endpoint.route) or table.get(endpoint.route.partition("/")[2])
    return entry or {}


async def call(endpoint: Endpoint, request: Request, seconds: float) -> Reply:
    if endpoint in _WITHOUT_SCHEMAS:
        request = replace(request, schema=None)
    try:
        response = await library().acompletion(**_arguments(endpoint, request), timeout=seconds)
    except Exception as error:
        refused = getattr(error, "status_code", None) in _REFUSED
        if request.schema and refused and _NO_SCHEMA.search(str(error)):
            _WITHOUT_SCHEMAS.add(endpoint)  # the prompts describe the reply's form as well
            return await call(endpoint, request, seconds)
        raise _sorted(error, endpoint, request) from error
    return _reply(response)


def _arguments(endpoint: Endpoint, request: Request) -> dict[str, Any]:
    arguments: dict[str, Any] = {
        "model": endpoint.route,
        "api_base": endpoint.api_base,
        "api_key": endpoint.api_key,
        "messages": request.messages,
        "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "seed": request.seed,
        "stop": list(request.stop) or None,
        "max_retries": 0,  # the client is the one retry layer
    }
    if request.schema:
        named = {"name": request.schema.get("title", "reply"), "schema": request.schema}
        arguments["response_format"] = {"type": "json_schema", "json_schema": named}
    if request.task and endpoint.api_base:
        arguments["extra_headers"] = {TASK_HEADER: request.task}
    if endpoint.local:
        arguments["extra_body"] = {"chat_template_kwargs": {"enable_thinking": False}}
        if request.grammar:
            arguments["extra_body"]["grammar"] = request.grammar
    if _CACHES_IF_ASKED.search(endpoint.route) and listed(endpoint).get("supports_prompt_caching"):
        # A write to the cache costs more than a plain reading, so only what is read again goes in.
        points: list[dict[str, Any]] = [{"location": "message", "role": "system"}]
        if request.repeated:
            points.append({"location": "message", "index": -1})
        arguments["cache_control_injection_points"] = points
    if endpoint.route.startswith("ollama"):  # else Ollama silently drops the start of a prompt
        arguments["num_ctx"] = endpoint.context_tokens
    if request.top_logprobs:
        arguments |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    return arguments


def _reply(response: Any) -> Reply:
    used = getattr(response, "usage", None)
    usage = Usage(
        calls=1,
        prompt_tokens=getattr(used, "prompt_tokens", 0) or 0,
        cached_tokens=getattr(getattr(used, "prompt_tokens_details", None), "cached_tokens", 0)
        or 0,
        completion_tokens=getattr(used, "completion_tokens", 0) or 0,
        cost_usd=response._hidden_params.get("response_cost") or 0,  # noqa: SLF001 (documented)
    )
    simulated = response.system_fingerprint == SIMULATOR_FINGERPRINT
    if not response.choices:
        return Reply(text="", simulated=simulated, usage=usage)
    choice = response.choices[0]
    tokens = getattr(getattr(choice, "logprobs", None), "content", None)
    likeliest = (tokens and tokens[0].top_logprobs) or ()
    text = "" if choice.finish_reason == "content_filter" else choice.message.content
    return Reply(
        text=(text or "").encode(errors="replace").decode(),
        cut_off=choice.finish_reason == "length",
        first_token={t.token: t.logprob for t in likeliest if math.isfinite(t.logprob)} or None,
        simulated=simulated,
        usage=usage,
    )


def _sorted(error: Exception, endpoint: Endpoint, request: Request) -> EvenhandError:
    """Providers can echo the prompt in an error, so their words are searched but not repeated."""
    litellm, status = library(), getattr(error, "status_code", None)
    said, kind = str(error).lower(), type(error).__name__
    if isinstance(error, litellm.ContextWindowExceededError) or "context size" in said:
        return ContextTooLongError("the transcript does not fit the model's context")
    if isinstance(error, litellm.ContentPolicyViolationError):
        return JudgementError("the provider's content filter refused the transcript")
    # Nor may a student's echoed words stop the service.
    for echoed in _SIGNS_OF_A_FAULT.finditer(request.messages[-1]["content"].lower()):
        said = said.replace(echoed[0], "")
    if cause := _misconfigured(status, said, endpoint):
        return ModelRejectedError(cause)
    if status is None or status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        where = f" at {endpoint.api_base}" if endpoint.api_base else ""
        failure = (
            RateLimitedError if status == HTTPStatus.TOO_MANY_REQUESTS else ModelUnavailableError
        )
        return failure(
            f"The model {endpoint.name!r}{where} is not answering ({kind}).", _retry_after(error)
        )
    return JudgementError(f"the provider refused the request (HTTP {status})")


def _misconfigured(status: int | None, said: str, endpoint: Endpoint) -> str | None:
    """What an operator must mend. Going on would leave every session unscored or waiting."""
    provider = f"The provider of {endpoint.name!r}"
    if status == HTTPStatus.PAYMENT_REQUIRED or _NO_CREDIT.search(said):
        return f"{provider} says that the account has no credit left."
    if status in _PASSING:
        return None
    if status == HTTPStatus.NOT_FOUND or _NO_MODEL.search(said):
        return (
            f"The provider does not know the model {endpoint.name!r} (HTTP {status}). "
            "Check the model's name and the API base."
        )
    if status in _REJECTED or _NO_KEY.search(said):
        return (
            f"{provider} refused the API key, or there is none. "
            "Set EVENHAND_API_KEY or the provider's own variable."
        )
    if status in _REFUSED and (option := _NO_OPTION.search(said)):
        return f"{provider} refuses an option of the request ({option[0]}). See EVENHAND_READING."
    return None


def _retry_after(error: Exception) -> float | None:
    given = getattr(error, "litellm_response_headers", None) or {}
    headers = {name.lower(): value for name, value in given.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    try:
        moment = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, (moment - datetime.now(UTC)).total_seconds())
    except (KeyError, TypeError, ValueError):
        return None
