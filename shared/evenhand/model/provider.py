"""One call to a provider: its arguments, its reply and what it cost."""

import functools
import gc
import importlib
import logging
import math
import os
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from evenhand.assessment import Usage
from evenhand.bus.queued_work import QueuedWork
from evenhand.errors import ModelRejectedError
from evenhand.model import behaviours, direct
from evenhand.model.behaviours import Behaviour
from evenhand.model.failures import REFUSED, RateLimitedError, sorted_failure
from evenhand.model.request import Endpoint, Reply, Request, is_closed
from evenhand.model.settings import ProviderSettings
from evenhand.simulator import SIMULATOR_FINGERPRINT, TASK_HEADER

_REFUSING_AN_OPTION = {*REFUSED, HTTPStatus.FORBIDDEN}
__all__ = ["RateLimitedError", "call", "check", "described", "library", "listed", "warm_up"]
_OFFLINE = {
    # Else litellm fetches each of these from GitHub.
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",  # else it loads any .env that it finds
}
_MILLION = 1e6
_SERVING_ANY_NAME = ("openai", "hosted_vllm")
_in_table: dict[str, bool] = {}
"""Whether litellm knew each route that has answered. It has been told the others' bare names."""


@functools.cache
def library() -> Any:
    """litellm, imported on first use: it costs seconds, and most commands never need it."""
    for name, value in _OFFLINE.items():
        os.environ.setdefault(name, value)
    collecting = gc.isenabled()
    gc.disable()  # the import makes objects that last, and walking them is a sixth of its cost
    try:
        litellm: Any = importlib.import_module("litellm")
    finally:
        if collecting:
            gc.enable()
    litellm.suppress_debug_info = True
    litellm.drop_params = True
    for name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
        logging.getLogger(name).handlers.clear()  # its warnings reach our own handler as well
    return litellm


async def warm_up(endpoint: Endpoint) -> None:
    """Have litellm import now what it leaves until a first call. Nothing is sent."""
    if endpoint.is_direct:
        return
    messages = [{"role": "user", "content": "."}]
    await library().acompletion("openai/none", messages, api_key="none", mock_response=".")


def check(endpoint: Endpoint) -> None:
    """Refuse a name that litellm cannot route."""
    if endpoint.is_direct:
        return
    try:
        library().get_llm_provider(endpoint.route, api_base=endpoint.api_base)
    except library().BadRequestError:
        raise ModelRejectedError(
            f"No provider is known for the model {endpoint.name!r}. Use PROVIDER/MODEL, "
            "such as openai/gpt-4o or ollama_chat/llama3.1, or `local`, or `simulator`."
        ) from None


def described(endpoint: Endpoint) -> Endpoint:
    """With what the settings say of this model."""
    said, name = ProviderSettings.load(), endpoint.name
    return replace(
        endpoint,
        base_model=endpoint.base_model or said.base_models.get(name),
        prices=endpoint.prices or said.prices.get(name),
        effort=endpoint.effort or said.reasoning_effort,
    )


def listed(endpoint: Endpoint) -> dict[str, Any]:
    """The model's entry in litellm's own table, which is read without the network; or nothing."""
    table = {} if endpoint.is_direct else library().model_cost
    name = endpoint.base_model or endpoint.route
    entry: dict[str, Any] = table.get(name) or table.get(name.partition("/")[2]) or {}
    entry = entry if _in_table.get(name, True) else {}
    if endpoint.prices:
        reading, writing = (price / _MILLION for price in endpoint.prices)
        return entry | {"input_cost_per_token": reading, "output_cost_per_token": writing}
    return entry


def thinks_by_default(endpoint: Endpoint) -> bool:
    """Whether it is listed as reasoning unasked, and has not been stopped from doing so."""
    entry = listed(endpoint)
    unless_stopped = entry.get("thinking_on_by_default") and endpoint.effort is None
    return bool(unless_stopped or entry.get("thinking_always_on"))


async def call(
    endpoint: Endpoint, request: Request, seconds: float, queued: QueuedWork | None = None
) -> Reply:
    behaviour = usual = behaviours.of(endpoint)
    while True:
        if queued:
            await queued.require_unerased()
        try:
            response = await _send(endpoint, _arguments(endpoint, request, behaviour), seconds)
        except Exception as error:
            refused = getattr(error, "status_code", None) in _REFUSING_AN_OPTION
            instead = behaviours.corrected(behaviour, str(error).lower()) if refused else None
            if instead is None:
                raise sorted_failure(error, endpoint, request) from error
            behaviour = instead
        else:
            if behaviour != usual:  # only what has worked is kept
                behaviours.remember(endpoint, behaviour)
            return _reply(response, endpoint)


async def _send(endpoint: Endpoint, arguments: dict[str, Any], seconds: float) -> Any:
    if endpoint.is_direct:
        return await direct.completion(arguments, seconds)
    # The client is the one retry layer.
    response = await library().acompletion(**arguments, timeout=seconds, max_retries=0)
    _note_if_unknown(endpoint, response)
    return response


def _note_if_unknown(endpoint: Endpoint, response: Any) -> None:
    """Else litellm searches its table for the model several times a call, a fifth of its work."""
    route, (service, _, name) = endpoint.route, endpoint.route.partition("/")
    if route in _in_table or service not in _SERVING_ANY_NAME or response.model != name:
        return
    try:
        library().get_model_info(route)
    except Exception:  # noqa: BLE001 (it raises no narrower kind)
        library().register_model({route: {"litellm_provider": service, "mode": "chat"}})
        _in_table[route] = False
    else:
        _in_table[route] = True


def _arguments(endpoint: Endpoint, request: Request, behaviour: Behaviour) -> dict[str, Any]:
    arguments: dict[str, Any] = {
        "model": endpoint.route,
        "base_model": endpoint.base_model,
        "api_base": endpoint.api_base,
        "api_key": endpoint.api_key,
        "messages": _messages(request),
        behaviour.limit_name: request.max_tokens,
        "seed": request.seed,
        "stop": list(request.stop) or None,
    }
    # Claude takes no temperature while it reasons.
    reasons = endpoint.reasons or thinks_by_default(endpoint)
    if behaviour.temperature and not (reasons and behaviour.reasons_if_asked):
        arguments["temperature"] = request.temperature
    if endpoint.effort and not endpoint.local:
        arguments["reasoning_effort"] = endpoint.effort
        if "mode" not in listed(endpoint) and endpoint.route.startswith(("openai/", "azure/")):
            arguments["allowed_openai_params"] = ["reasoning_effort"]  # else litellm drops it
    if request.schema and behaviour.schema:
        schema = dict(request.schema)
        named = {"name": schema.pop("title", "reply"), "schema": schema}
        if behaviour.strict and is_closed(request.schema):
            named["strict"] = True
        arguments["response_format"] = {"type": "json_schema", "json_schema": named}
    if request.top_logprobs and behaviour.probabilities:
        arguments |= {"logprobs": True, "top_logprobs": request.top_logprobs}
    return arguments | _extras(endpoint, request, behaviour)


def _extras(endpoint: Endpoint, request: Request, behaviour: Behaviour) -> dict[str, Any]:
    extras: dict[str, Any] = {}
    if request.task and endpoint.api_base:
        extras["extra_headers"] = {TASK_HEADER: request.task}
    if endpoint.local:
        extras["extra_body"] = {"chat_template_kwargs": {"enable_thinking": False}}
    if behaviour.caches_if_asked and listed(endpoint).get("supports_prompt_caching"):
        # A write to the cache costs more than a plain reading, so only what is read again goes in.
        points: list[dict[str, Any]] = [{"location": "message", "role": "system"}]
        if request.repeated:
            points.append({"location": "message", "index": -1})
        extras["cache_control_injection_points"] = points
    if behaviour.needs_context_size:
        extras["num_ctx"] = endpoint.context_tokens
    return extras


def _messages(request: Request) -> list[Any]:
    if request.image is None:
        return request.messages
    *before, last = request.messages
    picture = {"type": "image_url", "image_url": {"url": request.image}}
    return [*before, {**last, "content": [picture, {"type": "text", "text": last["content"]}]}]


def _reply(response: Any, endpoint: Endpoint) -> Reply:
    simulated = _within(response, "system_fingerprint") == SIMULATOR_FINGERPRINT
    usage = _usage(response, endpoint, free=simulated or endpoint.is_self_hosted)
    if not _within(response, "choices"):
        return Reply(text="", simulated=simulated, usage=usage)
    choice = response.choices[0]
    message, ending = _within(choice, "message"), _within(choice, "finish_reason")
    tokens = _within(choice, "logprobs", "content")
    likeliest = (tokens and _within(tokens[0], "top_logprobs")) or ()
    specific = _within(message, "provider_specific_fields") or {}
    declined = _within(message, "refusal") or specific.get("refusal")
    refused = ending == "content_filter" or bool(declined)
    text = "" if refused else _within(message, "content") or ""
    thought = _within(response, "usage", "completion_tokens_details", "reasoning_tokens")
    return Reply(
        text=text.encode(errors="replace").decode(),
        cut_off=ending == "length",
        refused=refused,
        reasoned=bool(
            thought or _within(message, "reasoning_content") or _within(message, "reasoning")
        ),
        first_token={t.token: t.logprob for t in likeliest if math.isfinite(t.logprob)} or None,
        simulated=simulated,
        usage=usage,
    )


def _usage(response: Any, endpoint: Endpoint, *, free: bool) -> Usage:
    read = _within(response, "usage", "prompt_tokens") or 0
    written = _within(response, "usage", "completion_tokens") or 0
    reported = _within(response, "_hidden_params") or {}
    cost = None if endpoint.prices else reported.get("response_cost")
    if not cost:  # litellm says 0 for a model that it has no price for
        entry = listed(endpoint)
        reading, writing = entry.get("input_cost_per_token"), entry.get("output_cost_per_token")
        cost = None if reading is None or writing is None else reading * read + writing * written
    return Usage(
        calls=1,
        prompt_tokens=read,
        cached_tokens=_within(response, "usage", "prompt_tokens_details", "cached_tokens") or 0,
        completion_tokens=written,
        cost_usd=cost or 0,
        unpriced_calls=cost is None and not free,
    )


def _within(value: Any, *path: str) -> Any:
    """Whatever a server did not send is left out, or set to None."""
    return functools.reduce(lambda found, name: getattr(found, name, None), path, value)
