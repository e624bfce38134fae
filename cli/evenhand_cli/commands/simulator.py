"""`evenhand simulator`."""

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
