"""`evenhand openapi` and `asyncapi`."""

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.OPERATE)
def openapi() -> None:
    """Print the OpenAPI document of the HTTP routes."""
    import asyncio
    import json

    from evenhand_cli.specifications import http

    typer.echo(json.dumps(asyncio.run(http.openapi()), indent=2))


@app.command(rich_help_panel=options.OPERATE)
def asyncapi() -> None:
    """Print the AsyncAPI document of the NATS subjects and their events."""
    import json

    from evenhand_cli.specifications import messaging

    typer.echo(json.dumps(messaging.asyncapi(), indent=2))
