"""From a model's name to a model that answers, starting the local one or the simulator if named."""

import os
from contextlib import AsyncExitStack
from typing import Self

from evenhand.errors import SetupError
from evenhand.model import provider
from evenhand.model.cache import ReplyCache
from evenhand.model.client import Model
from evenhand.model.pacing import CallLimiter
from evenhand.model.request import Endpoint
from evenhand.model.settings import NO_MODEL, is_local
from evenhand.observability import tracing
from evenhand.settings import Settings

_NO_KEY = "none"  # litellm's OpenAI route insists on a key, though these servers need none


def _provider(name: str | None) -> str | None:
    return name if name is None or name.startswith("local:") else name.partition("/")[0]


class Models:
    """Use as `async with Models(settings) as models`. All its models share one limit on calls."""

    def __init__(self, settings: Settings, cache: ReplyCache | None = None) -> None:
        self._settings = settings
        self._cache = cache
        self._stack = AsyncExitStack()
        self._gate: CallLimiter | None = None
        self.opened: dict[tuple[str, str | None], Model] = {}
        self.essential: set[Model] = set()
        """Those without which this process is of no use."""

    async def __aenter__(self) -> Self:
        if not tracing.is_exporting():  # a command, and not a service
            self._stack.enter_context(tracing.exporting("command"))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    @property
    def has_default(self) -> bool:
        return self._settings.model not in (None, NO_MODEL)

    async def get(
        self, name: str | None = None, api_base: str | None = None, *, essential: bool = True
    ) -> Model:
        """The named model, by default the one in the settings."""
        name, api_base, api_key = self._located(name, api_base)
        if (name, api_base) not in self.opened:
            endpoint = await self._endpoint(name, api_base, api_key)
            model = Model(endpoint, self._settings, cache=self._cache, gate=self._gate)
            self.opened[name, api_base], self._gate = model, model.gate
        if essential:
            self.essential.add(self.opened[name, api_base])
        return self.opened[name, api_base]

    async def apart(self, name: str, api_base: str | None, places: int) -> Model:
        """A model under a limit of its own, so that its troubles slow no other."""
        name, api_base, api_key = self._located(name, api_base)
        running = self.opened.get((name, api_base))
        endpoint = running.endpoint if running else await self._endpoint(name, api_base, api_key)
        model = Model(endpoint, self._settings, gate=CallLimiter(places))
        await provider.warm_up(model.endpoint)
        return model

    def _located(
        self, name: str | None, api_base: str | None
    ) -> tuple[str, str | None, str | None]:
        """The settings' API base and key go to their model and its provider, and to no one else."""
        settings, api_key = self._settings, None
        name = name or settings.model
        if _provider(name) == _provider(settings.model) and api_base in (None, settings.api_base):
            api_base = settings.api_base
            api_key = settings.api_key and settings.api_key.get_secret_value()
        if name is None:
            raise SetupError("Name a model with --model or EVENHAND_MODEL.")
        if name == NO_MODEL:
            raise SetupError("This needs a model. Only `up` and `serve` can run with `none`.")
        return name, api_base, api_key or None

    async def _endpoint(self, name: str, api_base: str | None, api_key: str | None) -> Endpoint:
        if name == "simulator":
            return Endpoint(name, "openai/simulator", api_base or await self._simulator(), _NO_KEY)
        if is_local(name):
            return await self._local(name.removeprefix("local").removeprefix(":"), api_base)
        if api_key is None and api_base and name.startswith("openai/"):
            api_key = None if "OPENAI_API_KEY" in os.environ else _NO_KEY
        return Endpoint(name, name, api_base, api_key)

    async def _simulator(self) -> str:
        from evenhand.local import web
        from evenhand.simulator.server import simulator

        serving = web.serving(simulator(), web.listen("127.0.0.1", 0))
        return f"{await self._stack.enter_async_context(serving)}/v1"

    async def _local(self, source: str, api_base: str | None) -> Endpoint:
        """With an API base, the user's own llama.cpp server is taken to serve that model."""
        from evenhand.local import model_servers, weights

        source, settings = source or weights.DEFAULT_MODEL, self._settings
        # Ollama's build is the quicker, but llama.cpp follows any file's own chat template.
        is_default = source == weights.DEFAULT_MODEL
        if api_base is None and is_default:
            file = await weights.obtain(source, settings.cache)
            serving = model_servers.ollama_server(file, settings.cache, settings.concurrency or 1)
            api_base = f"{await self._stack.enter_async_context(serving)}/v1"
        elif api_base is None:
            api_base = await self._stack.enter_async_context(
                model_servers.llama_server(source, settings)
            )
        name, route = f"local:{weights.display_name(source)}", f"openai/{model_servers.SERVED_AS}"
        context = (
            model_servers.OLLAMA_CONTEXT_TOKENS
            if is_default
            else model_servers.LLAMA_CONTEXT_TOKENS
        )
        return Endpoint(name, route, api_base, _NO_KEY, local=True, context_tokens=context)
