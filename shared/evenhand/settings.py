"""Settings that every service shares. Each has an `EVENHAND_*` environment variable."""

import json
import re
from pathlib import Path
from typing import Any, Literal, Self, get_args, get_origin

import platformdirs
from pydantic import Field, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from evenhand.errors import SetupError
from evenhand.validation import mistakes

_JSON_LIST = re.compile(r'\s*\[\s*(?:"[^"]*"\s*,?\s*)*\]\s*')


class Environment(BaseSettings):
    """The base of every group of settings; a service subclasses it for its own."""

    model_config = SettingsConfigDict(
        env_prefix="EVENHAND_",
        env_ignore_empty=True,
        frozen=True,
        allow_inf_nan=False,
        enable_decoding=False,
    )

    @field_validator("*", mode="before")
    @classmethod
    def _json_or_commas(cls, value: Any, about: ValidationInfo) -> Any:
        """A list may be written either way, whichever way its setting holds it."""
        if not isinstance(value, str):
            return value
        kind = cls.model_fields[about.field_name or ""].annotation
        if not any(get_origin(each) in (list, tuple, dict) for each in (kind, *get_args(kind))):
            return ",".join(json.loads(value)) if _JSON_LIST.fullmatch(value) else value
        if value.lstrip().startswith(("[", "{")):
            return json.loads(value)
        return [item.strip() for item in value.split(",") if item.strip()]

    @classmethod
    def load(cls, **options: Any) -> Self:
        """Read the environment; options that are not None win over it."""
        try:
            return cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            first = next(mistakes(error.errors()))
            name = f"EVENHAND_{str(first.place[0]).upper()}" if first.place else "A setting"
            raise SetupError(f"{name} is not usable: {first.said}.") from None


class Settings(Environment):
    """Where things are, and which model judges."""

    data: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("evenhand"),
        description="Where `up` keeps its store and streams; by default the user's data folder.",
    )
    cache: Path = Field(
        default_factory=lambda: platformdirs.user_cache_path("evenhand"),
        description="The folder for downloaded programs and models. The default is the user's "
        "cache folder.",
    )
    host: str = Field(default="127.0.0.1", description="The address that HTTP is served on.")
    port: int = Field(
        default=8000,
        ge=0,
        le=65535,
        description="The port that HTTP is served on. If it is unset and 8000 is busy, `serve` "
        "takes any free port.",
    )
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = Field(
        default="INFO", description="DEBUG, INFO, WARNING or ERROR."
    )

    nats_url: SecretStr | None = Field(
        default=None, description="The addresses of the NATS servers, separated by commas."
    )
    nats_port: int = Field(
        default=0,
        ge=0,
        le=65535,
        description="The port of the NATS server that `up` starts. 0 takes any free port.",
    )
    database_url: SecretStr | None = Field(
        default=None, description="`postgresql://USER:PASSWORD@HOST/NAME` or `sqlite:///FILE`."
    )
    provision: bool = Field(
        default=True,
        description="Migrate the store and declare the streams at start. Turn it off where "
        "`evenhand migrate` does that under an account with more rights.",
    )
    stream_replicas: int = Field(
        default=1,
        ge=1,
        le=5,
        description="How many NATS servers keep a copy of each stream. Use 3 on a cluster.",
    )
    stream_max_bytes: int = Field(
        default=-1, ge=-1, description="The most bytes that each stream may hold. -1 is no limit."
    )
    ack_wait: float = Field(
        default=20,
        gt=0,
        description="Seconds before the work of a worker that has died is given to another.",
    )
    max_attempts: int = Field(
        default=5,
        ge=1,
        description="How many times a message may fail before it is set aside as a dead letter.",
    )
    retry_delay: float = Field(
        default=2,
        gt=0,
        description="Seconds before a failed message is tried again. The wait doubles after each "
        "failure.",
    )
    drain_seconds: float = Field(
        default=25, ge=0, description="Seconds that a service has to finish its work after SIGTERM."
    )

    model: str | None = Field(
        default=None,
        description="The model that grades: any name that litellm knows, or `local`, or "
        "`simulator`.",
    )
    api_base: str | None = Field(
        default=None,
        description="The model server's address. With `local`, your own llama.cpp server.",
    )
    api_key: SecretStr | None = Field(
        default=None,
        description="The model provider's API key. If it is unset, the provider's usual variable "
        "is read.",
    )
    concurrency: int | None = Field(
        default=None,
        ge=1,
        description="The most model calls that one process makes at once. The default is 1 for a "
        "local model, and 8 for any other.",
    )
    model_timeout: float | None = Field(
        default=None,
        gt=0,
        description="Seconds allowed for one call, not counting its wait behind Evenhand's other "
        "calls. If it is unset, it starts at 120 (900 for a local model or Ollama) and grows if "
        "the server is slow.",
    )
    model_patience: float = Field(
        default=90,
        ge=0,
        description="Seconds that a worker waits for a provider's outage to end, before it puts "
        "the work back in its queue.",
    )
    reply_attempts: int = Field(
        default=3,
        ge=1,
        description="How many times the model is asked before an unreadable reply leaves the work"
        " unscored.",
    )

    @property
    def model_or_default(self) -> str:
        """For work that is run by hand. A deployed service must be told its model."""
        return self.model or "local"
