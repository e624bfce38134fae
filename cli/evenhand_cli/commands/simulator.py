"""`evenhand simulator`."""

from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.RUN)
def simulator(
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8100,
    latency: Annotated[float, typer.Option(min=0, help="Seconds before each reply.")] = 0,
) -> None:
    """Serve a stand-in model behind an OpenAI-compatible /v1."""
    import uvicorn

    from evenhand import web
    from evenhand.simulator import server

    listener = web.listen("127.0.0.1", port)
    typer.echo(f"Use it with: --model openai/simulator --api-base {web.address(listener)}/v1")
    config = uvicorn.Config(server.simulator(latency), log_level="warning")
    uvicorn.Server(config).run([listener])
