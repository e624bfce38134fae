"""One call through litellm, with its failures sorted by what should happen next."""

import functools
import importlib
import os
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
from evenhand.model.request import SIMULATOR_FINGERPRINT, Endpoint, Reply, Request

_REJECTED = {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND}
_PASSING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS}


@functools.cache
def library() -> Any:
    """litellm, imported on first use: it costs seconds, and most commands never need it."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")  # else it fetches a price list
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # else it loads any .env that it finds
    litellm: Any = importlib.import_module("litellm")
    litellm.suppress_debug_info = True
    litellm.drop_params = True
    return litellm


def check(endpoint: Endpoint) -> None:
    """Refuse a name that litellm cannot route."""
    try:
        library().get_llm_provider(endpoint.route, api_base=endpoint.api_base)
    except library().BadRequestError:
        raise ModelRejectedError(
            f"No provider is known for the model {endpoint.name!r}. Use PROVIDER/MODEL, "
            "such as openai/gpt-4o or ollama_chat/llama3.1, or `local`, or `simulator`."
        ) from None


async def call(endpoint: Endpoint, request: Request, seconds: float) -> Reply:
    try:
        response = await library().acompletion(**_arguments(endpoint, request), timeout=seconds)
    except Exception as error:
        raise _sorted(error, endpoint) from error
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
    if request.grammar and endpoint.local:
        arguments["extra_body"] = {"grammar": request.grammar}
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
    return Reply(
        text=(choice.message.content or "").encode(errors="replace").decode(),
        cut_off=choice.finish_reason == "length",
        first_token={t.token: t.logprob for t in tokens[0].top_logprobs} if tokens else None,
        simulated=simulated,
        usage=usage,
    )


def _sorted(error: Exception, endpoint: Endpoint) -> EvenhandError:
    """Providers can echo the prompt in an error, so their words are searched but not repeated."""
    litellm, status = library(), getattr(error, "status_code", None)
    said, kind = str(error).lower(), type(error).__name__
    if isinstance(error, litellm.ContextWindowExceededError) or "context size" in said:
        return ContextTooLongError("the transcript does not fit the model's context")
    if isinstance(error, litellm.ContentPolicyViolationError):
        return JudgementError("the provider's content filter refused the transcript")
    if status == HTTPStatus.NOT_FOUND:
        return ModelRejectedError(
            f"The provider does not know the model {endpoint.name!r} (HTTP 404). "
            "Check the model's name and the API base."
        )
    if status in _REJECTED or (status not in _PASSING and ("api_key" in said or "api key" in said)):
        return ModelRejectedError(
            f"The provider of {endpoint.name!r} refused the API key, or there is none ({kind}). "
            "Set EVENHAND_API_KEY or the provider's own variable."
        )
    if status is None or status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        where = f" at {endpoint.api_base}" if endpoint.api_base else ""
        return ModelUnavailableError(
            f"The model {endpoint.name!r}{where} is not answering ({kind}).", _retry_after(error)
        )
    return JudgementError(f"the provider refused the request (HTTP {status})")


def _retry_after(error: Exception) -> float | None:
    headers = getattr(error, "litellm_response_headers", None) or {}
    if (value := headers.get("retry-after")) is None:
        return None
    try:
        return max(0.0, float(value))
    except ValueError:
        try:
            return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
        except (TypeError, ValueError):
            return None
