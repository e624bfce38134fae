"""A provider's errors, sorted by what should happen next."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from http import HTTPStatus

from evenhand.errors import (
    ContextTooLongError,
    EvenhandError,
    JudgementError,
    ModelRejectedError,
    ModelUnavailableError,
    RefusalError,
)
from evenhand.model.request import Endpoint, Reply, Request

_REJECTED = {HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND}
REFUSED = {HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY}
_PASSING = {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS}
_NO_KEY = re.compile(r"api[_ -]?key|credentials")
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|credits are depleted")
# Several providers answer 400, and Ollama 500 by way of litellm, for a name that they do not know.
_NO_MODEL = re.compile(
    r"(invalid|unknown|no such|not a valid) model|model_not_found"
    r"|model \S* ?(does not exist|not found|identifier is invalid)"
)
_NO_OPTION = re.compile(r"unsupported (param|value)|unrecognized request argument")
_NO_REGION = re.compile(r"unsupported_country|territory not supported")  # OpenAI's is a 403
# OpenAI answers 429 if one request is over a whole minute's tokens, which no wait can mend.
_TOO_LONG = re.compile(r"context size|context_length_exceeded|request too large")
_SIGNS_OF_A_FAULT = re.compile(
    "|".join(sign.pattern for sign in (_NO_KEY, _NO_CREDIT, _NO_MODEL, _NO_OPTION))
)
_OVER_THE_LIMIT = re.compile(r"max_?(completion_?|output_?|new_)?tokens|maximum tokens you req")
_USUAL_ADVICE = "Set EVENHAND_API_KEY or the provider's own variable."
_KEY_ADVICE = {
    "vertex_ai": "Set GOOGLE_APPLICATION_CREDENTIALS, VERTEXAI_PROJECT and VERTEXAI_LOCATION.",
    "bedrock": "Check the AWS credentials and region, and their access to this model.",
}
_RETRY_DELAY = re.compile(r"retryDelay\W+(\d+(?:\.\d+)?)s")  # Gemini's is in the body

# The wording only names the cause. Whether work waits never depends on it.
CAUSES = {
    "spending_cap": (r"usage limit|spend|billing|budget", "a spending cap has been reached"),
    "region": (r"location|region|country", "it does not serve this region"),
    "empty": (r"(?!)", "its replies are empty"),
    "unknown": (r"", "see the provider's console for the cause"),
}


class RateLimitedError(ModelUnavailableError):
    """The provider asks us to slow down, which says nothing about the request itself."""


class RequestRefusedError(JudgementError):
    """A refusal that may be this request's fault, or may meet every request."""

    def __init__(self, status: int, cause: str = "unknown") -> None:
        super().__init__(f"the provider refused the request (HTTP {status})")
        self.status, self.cause = status, cause


class LimitRefusedError(RequestRefusedError):
    """The model cannot write as many tokens as it was allowed."""


class EmptyReplyError(RequestRefusedError):
    """A reply with nothing in it and no reason why, which is how some providers fail."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(HTTPStatus.OK.value, "empty")
        self.reply = reply


class ModelBlockedError(ModelUnavailableError):
    """The provider refuses even a made-up request, so no student's work is at fault."""

    def __init__(self, model: str, refusal: RequestRefusedError) -> None:
        super().__init__(
            f"The provider of {model!r} refuses every request (HTTP {refusal.status}): "
            f"{CAUSES[refusal.cause][1]}."
        )
        self.cause = refusal.cause


def sorted_failure(error: Exception, endpoint: Endpoint, request: Request) -> EvenhandError:
    """Providers can echo the prompt in an error, so their words are searched but not repeated."""
    status, said, kind = getattr(error, "status_code", None), _said(error), type(error).__name__
    too_large = status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    if kind == "ContextWindowExceededError" or too_large or _TOO_LONG.search(said):
        return ContextTooLongError("the transcript does not fit the model's context")
    if kind == "ContentPolicyViolationError":
        return RefusalError("the provider's content filter refused the transcript")
    # Nor may a student's echoed words stop the service.
    for echoed in _SIGNS_OF_A_FAULT.finditer(request.messages[-1]["content"].lower()):
        said = said.replace(echoed[0], "")
    if cause := _not_installed(error, endpoint) or _misconfigured(status, said, endpoint):
        return ModelRejectedError(cause)
    if status is None or status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        where = f" at {endpoint.api_base}" if endpoint.api_base else ""
        failure = (
            RateLimitedError if status == HTTPStatus.TOO_MANY_REQUESTS else ModelUnavailableError
        )
        return failure(
            f"The model {endpoint.name!r}{where} is not answering ({kind}).", _retry_after(error)
        )
    if _OVER_THE_LIMIT.search(said):
        return LimitRefusedError(status)
    cause = next((name for name, (sign, _) in CAUSES.items() if re.search(sign, said)), "unknown")
    return RequestRefusedError(status, cause)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those that litellm made it from."""
    while error is not None and not isinstance(error, EvenhandError):  # ours is an earlier call's
        yield error
        error = error.__context__


def _said(error: Exception) -> str:
    """With the body's `type` and `code`, where OpenAI names causes that its message does not."""
    bodies = (getattr(cause, "body", None) for cause in _causes(error))
    names = (body.get(n) for body in bodies if isinstance(body, dict) for n in ("type", "code"))
    return " ".join(map(str, (error, *filter(None, names)))).lower()


def _not_installed(error: Exception, endpoint: Endpoint) -> str | None:
    missing = next((e.name for e in _causes(error) if isinstance(e, ModuleNotFoundError)), None)
    return missing and f"The model {endpoint.name!r} needs the Python module {missing}. Install it."


def _misconfigured(status: int | None, said: str, endpoint: Endpoint) -> str | None:
    """What an operator must mend. Going on would leave every session unscored or waiting."""
    provider = f"The provider of {endpoint.name!r}"
    if status == HTTPStatus.PAYMENT_REQUIRED or _NO_CREDIT.search(said):
        return f"{provider} says that the account has no credit left."
    if status in _PASSING or _NO_REGION.search(said):
        return None
    if status == HTTPStatus.NOT_FOUND or _NO_MODEL.search(said):
        return (
            f"The provider does not know the model {endpoint.name!r} (HTTP {status}). "
            "Check the model's name and the API base."
        )
    if status in _REJECTED or _NO_KEY.search(said):
        advice = _KEY_ADVICE.get(endpoint.route.partition("/")[0])
        lacking = "credentials, or there are" if advice else "API key, or there is"
        return f"{provider} refused the {lacking} none. {advice or _USUAL_ADVICE}"
    if status in REFUSED and (option := _NO_OPTION.search(said)):
        return (
            f"{provider} refuses an option of the request ({option[0]}). "
            "See EVENHAND_BASE_MODELS, EVENHAND_REASONING_EFFORT and EVENHAND_READING."
        )
    return None


def _retry_after(error: Exception) -> float | None:
    given = getattr(error, "litellm_response_headers", None) or getattr(error, "headers", None)
    asked, said = seconds_to_wait(given or {}), _RETRY_DELAY.search(str(error))
    return float(said[1]) if asked is None and said else asked


def seconds_to_wait(given: Mapping[str, str]) -> float | None:
    """What a reply's headers ask for, if anything."""
    headers = {name.lower(): value for name, value in given.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    try:
        moment = parsedate_to_datetime(headers["retry-after"])
        return max(0.0, (moment - datetime.now(UTC)).total_seconds())
    except (KeyError, TypeError, ValueError):
        return None
