"""The answers other than success, for the OpenAPI document."""

from typing import Any

from fastapi import status
from pydantic import BaseModel

_MEANINGS = {
    status.HTTP_400_BAD_REQUEST: "The body cannot be read.",
    status.HTTP_401_UNAUTHORIZED: "No valid token was sent.",
    status.HTTP_403_FORBIDDEN: "The token lacks this route's scope.",
    status.HTTP_404_NOT_FOUND: "There is no such thing.",
    status.HTTP_409_CONFLICT: "It cannot be done as things stand; `detail` says why.",
    status.HTTP_413_CONTENT_TOO_LARGE: "The body is over the size limit.",
    status.HTTP_415_UNSUPPORTED_MEDIA_TYPE: "The body's encoding is not one that is read.",
    status.HTTP_422_UNPROCESSABLE_CONTENT: "The request cannot be used; `detail` says why.",
    status.HTTP_429_TOO_MANY_REQUESTS: "Too much is being sent at once. Wait for `Retry-After`.",
    status.HTTP_503_SERVICE_UNAVAILABLE: "The broker or the store is away. Wait for `Retry-After`.",
}
_CONTENT = {"application/json": {"schema": {"$ref": "#/components/schemas/Refusal"}}}


class RefusedPart(BaseModel):
    loc: list[str | int]
    msg: str
    type: str


class Refusal(BaseModel):
    detail: str | list[RefusedPart]


def refusals(*codes: int) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, for those that `describe` cannot tell from its shape."""
    return {code: {"description": _MEANINGS[code], "model": Refusal} for code in codes}


def describe(document: dict[str, Any]) -> None:
    """Add what any route can answer that has a token, a name in its path or a body."""
    schemas = document["components"]["schemas"]
    for stock in ("HTTPValidationError", "ValidationError"):  # `detail` may also be one sentence
        schemas.pop(stock, None)
    for path, operations in document["paths"].items():
        for operation in operations.values():
            own = operation["responses"]
            if "HTTPValidationError" in str(own.get("422")):
                del own["422"]
            codes = [401, 403, 422, 503] * ("security" in operation)
            codes += [404] * ("{" in path) + [400, 413] * ("requestBody" in operation)
            usual = {str(n): {"description": _MEANINGS[n], "content": _CONTENT} for n in codes}
            operation["responses"] = dict(sorted((usual | own).items()))
