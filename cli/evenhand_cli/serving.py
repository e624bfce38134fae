"""Running services until they are told to stop, alone or all on one machine."""

import logging
import socket
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, closing

from pydantic import SecretStr

from evenhand.bus.connection import Bus
from evenhand.errors import InputError, SetupError
from evenhand.local import nats, web
from evenhand.local.folder import Folder
from evenhand.observability import logs
from evenhand.service import Builder, Context, Service, runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand.store import Store, roles
from evenhand.terminal import out

log = logging.getLogger(__name__)


async def _ingest(context: Context) -> Service:
    from evenhand_ingest.bootstrap import bootstrap

    return await bootstrap(context)


async def _grader(context: Context) -> Service:
    from evenhand_grader.bootstrap import bootstrap

    return await bootstrap(context)


async def _critic(context: Context) -> Service:
    from evenhand_critic.bootstrap import bootstrap

    return await bootstrap(context)


async def _monitor(context: Context) -> Service:
    from evenhand_monitor.bootstrap import bootstrap

    return await bootstrap(context)


async def _reports(context: Context) -> Service:
    from evenhand_reports.service import build

    return await build(context)


PARTS: dict[str, Builder] = {
    "ingest": _ingest,
    "grader": _grader,
    "critic": _critic,
    "monitor": _monitor,
    "reports": _reports,
}


def builders(names: Iterable[str]) -> dict[str, list[Builder]]:
    return {name: [PARTS[name]] for name in names}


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
        up = await stack.enter_async_context(
            runtime.running("up", builders(PARTS), settings, tokens, listener)
        )
        folder.announce(up.url, nats_url)
        yield up


async def up(settings: Settings) -> None:
    logs.configure(settings.log_level)
    tokens, made = tokens_for(settings)
    with web.listen(settings.host, settings.port) as listener:
        async with everything(settings, tokens, listener) as running:
            out.print(f"Evenhand is up, with its data in {settings.data}", soft_wrap=True)
            show_addresses(running.url, made)
            await running.wait()


async def serve(name: str, settings: Settings) -> None:
    if name not in PARTS:
        raise InputError(f"There is no service {name!r}. Choose from {', '.join(PARTS)}.")
    if name == "grader" and settings.model is None:
        raise SetupError("`serve` has no default model. Name one with --model or EVENHAND_MODEL.")
    logs.configure(settings.log_level)
    tokens = Tokens.load()
    with listener_for(settings) as listener:
        async with runtime.running(name, builders([name]), settings, tokens, listener) as running:
            log.info("%s is up at %s", name, running.url)
            await running.wait()


async def migrate(settings: Settings) -> None:
    with closing(Store.of(settings)) as store:
        async with Bus(settings, "migrate") as bus:
            await runtime.provision(store, bus)
        roles.grant(store, roles.RoleSettings.load().role_passwords)


def listener_for(settings: Settings) -> socket.socket:
    """The chosen port; or, if none was chosen and the default is taken, any that is free."""
    try:
        return web.listen(settings.host, settings.port)
    except SetupError:
        if "port" in settings.model_fields_set:
            raise
        return web.listen(settings.host, 0)


def tokens_for(settings: Settings) -> tuple[Tokens, str | None]:
    """The configured tokens; with none, the data folder's own, which is given as well."""
    tokens = Tokens.load()
    if any(value for _, value in tokens):
        return tokens, None
    made = Folder(settings.data).secret("token")
    return tokens.model_copy(update={"token": SecretStr(made)}), made


def show_addresses(url: str, token: str | None, report: str | None = None) -> None:
    lines = {
        **({"Report": report} if report else {}),
        "Monitor": f"{url}/",
        "Review": f"{url}/review",
        "Events": f"POST {url}/v1/events",
        "Fairness": f"{url}/v1/fairness",
        "Metrics": f"{url}/metrics",
        "Token": token or "as configured",
    }
    for label, value in lines.items():
        out.print(f"  {label:<10}{value}", soft_wrap=True)
