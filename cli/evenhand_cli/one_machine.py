"""Every service, a nats-server and SQLite on one machine."""

import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from pydantic import SecretStr

from evenhand.local import nats
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand_cli import services
from evenhand_cli.folder import Folder


@asynccontextmanager
async def everything(
    settings: Settings, tokens: Tokens, listener: socket.socket
) -> AsyncIterator[runtime.Running]:
    """A broker or store named in the settings is used in place of the folder's own."""
    folder = Folder(settings.data)
    async with AsyncExitStack() as stack:
        lock = stack.enter_context(folder.claimed())
        if settings.nats_url:
            nats_url = settings.nats_url.get_secret_value()
        else:
            broker = nats.server(
                folder.path.absolute() / "nats",
                settings.cache,
                port=settings.nats_port,
                token=folder.secret("nats-token"),
                keep_open=[lock],
            )
            nats_url = await stack.enter_async_context(broker)
        places = {
            "nats_url": SecretStr(nats_url),
            "database_url": settings.database_url or folder.database_url,
        }
        settings = settings.model_copy(update=places)
        builders = services.builders(services.PARTS)
        up = await stack.enter_async_context(
            runtime.running("up", builders, settings, tokens, listener)
        )
        folder.announce(up.url, nats_url)
        yield up
