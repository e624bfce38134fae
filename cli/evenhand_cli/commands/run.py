"""`evenhand up`, `serve`, `demo`, `migrate`, `simulator`, `openapi` and `asyncapi`."""

from typing import Annotated

import typer

from evenhand.simulator.faults import EVERY_FAULT, LATE_AFTER, POINTS_PER_SD, parse_faults
from evenhand_cli import options

app = typer.Typer()
_SIZES = "\n\n".join(
    [
        f"What SIZE means for each fault, where one SD is {POINTS_PER_SD:g} points:",
        *(f"{name}: {fault.size_means}" for name, fault in EVERY_FAULT.items()),
    ]
)


@app.command(rich_help_panel=options.RUN)
def up(
    data: options.Data = None,
    port: options.Port = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
) -> None:
    """Run every service, a nats-server and SQLite on this machine."""
    import uvloop

    from evenhand_cli import serving
    from evenhand_cli.models import settings_for

    uvloop.run(serving.up(settings_for(model, api_base, data=data, port=port)))


@app.command(rich_help_panel=options.RUN)
def serve(
    service: Annotated[str, typer.Argument(help="ingest, grader, critic, monitor or reports.")],
    port: options.Port = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
) -> None:
    """Run one service against EVENHAND_NATS_URL and EVENHAND_DATABASE_URL."""
    import uvloop

    from evenhand.settings import Settings
    from evenhand_cli import serving

    uvloop.run(serving.serve(service, Settings.load(port=port, model=model, api_base=api_base)))


@app.command(rich_help_panel=options.RUN)
def demo(
    data: options.Data = None,
    port: options.Port = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
    stay: Annotated[
        bool | None,
        typer.Option("--stay/--exit", help="Keep serving afterwards; the default at a terminal."),
    ] = None,
) -> None:
    """Start everything, and assess a few made-up sessions."""
    import asyncio
    import os
    import sys
    import tempfile

    from evenhand_cli.demonstration import demonstrate
    from evenhand_cli.models import settings_for

    os.environ.setdefault("EVENHAND_STEPS_JUDGED", "3")  # so that the local model takes minutes
    with tempfile.TemporaryDirectory(prefix="evenhand-demo-") as scratch:
        settings = settings_for(model, api_base, data=data or scratch, port=port)
        at_terminal = sys.stdin.isatty() and sys.stdout.isatty()
        asyncio.run(demonstrate(settings, stay=at_terminal if stay is None else stay))


@app.command(rich_help_panel=options.OPERATE)
def migrate(data: options.Data = None) -> None:
    """Bring the store's schema and the streams up to this version."""
    import asyncio

    from evenhand.local.folder import located
    from evenhand_cli import serving

    asyncio.run(serving.migrate(located(data)))
    typer.echo("The store and the streams are up to date.")


@app.command(rich_help_panel=options.RUN, epilog=_SIZES)
def simulator(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8100,
    latency: Annotated[float, typer.Option(min=0, help="Seconds before each reply.")] = 0,
    fault: Annotated[
        list[str] | None, typer.Option(metavar="NAME=SIZE", help="A fault to plant; repeatable.")
    ] = None,
    late_after: Annotated[
        int, typer.Option(min=0, help="Fair judgements before late_bias begins.")
    ] = LATE_AFTER,
) -> None:
    """Serve a stand-in model behind an OpenAI-compatible /v1."""
    faults = parse_faults(fault or ())

    import uvicorn

    from evenhand.local import web
    from evenhand.simulator import server

    listener = web.listen("127.0.0.1", port)
    typer.echo(f"Use it with: --model openai/simulator --api-base {web.address(listener)}/v1")
    config = uvicorn.Config(server.simulator(latency, faults, late_after), log_level="warning")
    uvicorn.Server(config).run([listener])


@app.command(rich_help_panel=options.OPERATE)
def openapi() -> None:
    """Print the OpenAPI document of the HTTP routes."""
    import asyncio
    import json

    from evenhand_cli import specifications

    typer.echo(json.dumps(asyncio.run(specifications.openapi()), indent=2))


@app.command(rich_help_panel=options.OPERATE)
def asyncapi() -> None:
    """Print the AsyncAPI document of the NATS subjects and their events."""
    import json

    from evenhand_cli import specifications

    typer.echo(json.dumps(specifications.asyncapi(), indent=2))
