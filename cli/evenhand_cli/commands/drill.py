"""`evenhand drill`."""

from typing import Annotated

import typer

from evenhand.simulator.faults import FAULTS
from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.CHECK)
def drill(
    fault: Annotated[
        str, typer.Argument(help=f"One of: none, {', '.join(FAULTS)}, repair, outside_grader.")
    ],
    seed: Annotated[int, typer.Option(help="Another seed gives other students.")] = 0,
    as_json: options.Json = False,
) -> None:
    """Plant a fault in the simulator, run the real services, and show what fired.

    Exits 0 when the monitor found what was planted and nothing unrelated, and else 1. `repair`
    goes on from the alert to the repaired scores.
    """
    import asyncio
    import json

    from evenhand_cli.drill.scenarios import scenario_for

    if fault == "repair":
        from evenhand_cli.drill.repairing import run_repair

        report = asyncio.run(run_repair(seed, quiet=as_json))
    elif fault == "outside_grader":
        from evenhand_cli.drill.outside import run_outside_drill, show_outside_drill

        report = asyncio.run(run_outside_drill(seed))
        if not as_json:
            show_outside_drill(report)
    else:
        scenario = scenario_for(fault)

        from evenhand_cli.drill.running import run_drill, show

        report = asyncio.run(run_drill(fault, scenario, seed))
        if not as_json:
            show(report)
    if as_json:
        print(json.dumps(report, indent=2))
    raise typer.Exit(0 if report["passed"] else 1)
