"""What is asked of a model, the JSON Schemas for its reply, and what comes back."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

from evenhand.assessment import Record, Usage

Schema = dict[str, Any]
TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
WHOLE: Schema = {"type": "integer"}
NUMBER: Schema = {"type": "number"}


class Message(TypedDict):
    """A last message from the `assistant` is the start of the reply, for the model to go on."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Endpoint:
    """A model that can be called. `name` is what results show; `route` is litellm's name."""

    name: str
    route: str
    api_base: str | None = None
    api_key: str | None = field(default=None, repr=False)
    local: bool = False
    context_tokens: int | None = None
    base_model: str | None = None
    """What a deployment with a name of its own really is."""
    prices: tuple[float, float] | None = None
    """US dollars for a million tokens read, and written."""
    effort: str | None = None

    @property
    def reasons(self) -> bool:
        """Whether it has been asked to."""
        return self.effort not in (None, "none")

    @property
    def is_direct(self) -> bool:
        """Whether it is one of Evenhand's own servers, on this machine, and so needs no litellm."""
        is_own = (self.local or self.name == "simulator") and not self.base_model
        return is_own and (self.api_base or "").startswith("http://127.0.0.1:")

    @property
    def is_self_hosted(self) -> bool:
        return self.local or self.route.startswith(("ollama", "lm_studio", "llamafile"))


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    max_tokens: int
    temperature: float = 0
    seed: int = 0
    schema: dict[str, Any] | None = None
    """A JSON Schema for the reply. Its `title` names it to the provider."""
    top_logprobs: int = 0
    """How many alternatives for the first token to return, where the server offers them."""
    stop: tuple[str, ...] = ()
    repeated: bool = False
    """The same messages will be sent again soon, so a provider's cache should keep them whole."""

    task: str | None = None
    """What is being asked, for the simulator, which cannot read. Other servers ignore it."""
    image: str | None = field(default=None, repr=False)
    """A `data:` URL, shown with the last message."""

    @classmethod
    def yes_or_no(cls, instructions: str, question: str, seed: int = 0) -> "Request":
        """A question whose reply `replies.yes_share` reads."""
        messages: list[Message] = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": question},
        ]
        return cls(messages, max_tokens=1, seed=seed, top_logprobs=10)


class Reply(Record):
    text: str
    cut_off: bool = False
    refused: bool = False
    """The model, or its provider's filter, declined to answer."""
    reasoned: bool = False
    """It spent tokens on reasoning before the answer."""
    first_token: dict[str, float] | None = None
    """Log-probabilities of the likeliest first tokens."""
    simulated: bool = False
    usage: Usage = Usage()

    def chance_of(self, is_meant: Callable[[str], bool]) -> float:
        """That it opens with such a token, which `is_meant` is given bare and in lower case."""
        tokens = (self.first_token or {}).items()
        return sum(math.exp(log) for token, log in tokens if is_meant(token.strip().lower()))

    @property
    def ran_out(self) -> bool:
        """Whether reasoning left too few tokens for the answer."""
        return self.cut_off and self.reasoned


def one_of(choices: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(choices)}


def record(**fields: Schema) -> Schema:
    required = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields, **required}


def many(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def is_closed(schema: Schema) -> bool:
    """Whether every object requires all its fields and allows no other, as `strict` demands."""
    if schema.get("type") == "array":
        return is_closed(schema.get("items", {}))
    if schema.get("type") != "object":
        return "type" in schema
    fields = schema.get("properties", {})
    return (
        schema.get("additionalProperties") is False
        and set(schema.get("required", ())) == set(fields)
        and all(map(is_closed, fields.values()))
    )
