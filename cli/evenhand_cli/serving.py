"""Running services until they are told to stop."""

import logging
import socket
from contextlib import closing

from pydantic import SecretStr

from evenhand.bus.connection import Bus
from evenhand.errors import InputError, SetupError
from evenhand.local import web
from evenhand.observability import logs
from evenhand.service import runtime
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand.store import Store, roles
from evenhand_cli import services
from evenhand_cli.folder import Folder
from evenhand_cli.one_machine import everything
from evenhand_cli.terminal import out

log = logging.getLogger(__name__)


async def up(settings: Settings) -> None:
    logs.configure(settings.log_level)
    tokens, made = tokens_for(settings)
    with web.listen(settings.host, settings.port) as listener:
        async with everything(settings, tokens, listener) as running:
            out.print(f"Evenhand is up, with its data in {settings.data}", soft_wrap=True)
            show_addresses(running.url, made)
            await running.wait()


async def serve(name: str, settings: Settings) -> None:
    if name not in services.PARTS:
        raise InputError(f"There is no service {name!r}. Choose from {', '.join(services.PARTS)}.")
    if name == "grader" and settings.model is None:
        raise SetupError("`serve` has no default model. Name one with --model or EVENHAND_MODEL.")
    logs.configure(settings.log_level)
    builders, tokens = services.builders([name]), Tokens.load()
    with listener_for(settings) as listener:
        async with runtime.running(name, builders, settings, tokens, listener) as running:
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
