"""`evenhand up`, `serve`, `demo` and `migrate`."""

from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.RUN)
def up(
    data: options.Data = None,
    port: options.Port = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
) -> None:
    """Run every service, a nats-server and SQLite on this machine."""
    import asyncio

    from evenhand_cli import serving
    from evenhand_cli.models import settings_for

    asyncio.run(serving.up(settings_for(model, api_base, data=data, port=port)))


@app.command(rich_help_panel=options.RUN)
def serve(
    service: Annotated[str, typer.Argument(help="ingest, grader, critic, monitor or reports.")],
    port: options.Port = None,
    model: options.Model = None,
    api_base: options.ApiBase = None,
) -> None:
    """Run one service against EVENHAND_NATS_URL and EVENHAND_DATABASE_URL."""
    import asyncio

    from evenhand.settings import Settings
    from evenhand_cli import serving

    asyncio.run(serving.serve(service, Settings.load(port=port, model=model, api_base=api_base)))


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

    from evenhand_cli import serving
    from evenhand_cli.folder import located

    asyncio.run(serving.migrate(located(data)))
    typer.echo("The store and the streams are up to date.")
