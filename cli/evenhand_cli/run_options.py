"""The options of every command that keeps a run record, and those that the studies add."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evenhand_cli import options

if TYPE_CHECKING:
    from evenhand.events.study_results import Study
    from evenhand.settings import Settings
    from evenhand_studies.cost import Spending
    from evenhand_studies.run_record import RunRecord
    from evenhand_studies.running import Conduct


def _option(*names: str, said: str, **limits: Any) -> Any:
    return typer.Option(*names, help=said, rich_help_panel="The run", **limits)


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    as_json: options.Json = False
    html: Annotated[Path | None, _option("--html", said="Write the report here, as one page.")] = (
        None
    )
    dry_run: Annotated[bool, _option("--dry-run", said="State the cost, and stop.")] = False
    budget: Annotated[
        float | None, _option("--budget", "--max-cost", said="The most dollars to spend.", min=0)
    ] = None
    replies: Annotated[
        Path | None,
        _option("--replies", said="Keep the models' replies in this file, and reuse them."),
    ] = None
    fresh: Annotated[bool, _option("--fresh", said="Do not resume an interrupted run.")] = False
    encoding: options.Encoding = None

    def start(
        self, name: str, settings: "Settings", plan: Sequence["Spending"], **more: Any
    ) -> "RunRecord":
        """State the cost, and give the run's record. A dry run ends the command here."""
        from evenhand_studies import running
        from evenhand_studies.run_record import RunRecord

        record = RunRecord(
            name,
            settings,
            plan,
            budget=self.budget,
            keep_replies_in=self.replies,
            fresh=self.fresh,
            progress=running.show_progress,
            **more,
        )
        running.state_cost(record)
        if self.dry_run:
            if self.as_json:
                print(json.dumps({"study": name, "forecast": record.forecast}, indent=2))
            raise typer.Exit
        return record


@dataclass(frozen=True, kw_only=True)
class StudyOptions(RunOptions):
    out: Annotated[
        Path | None,
        _option(
            "--out",
            said="The folder for report.json and report.html; else a new one in your data folder.",
        ),
    ] = None
    publish: Annotated[bool, _option("--publish", said="Send the figures to the monitor.")] = False
    url: options.Url = None
    data: options.Data = None

    def run(
        self, study: "Study", settings: "Settings", plan: Sequence["Spending"], conduct: "Conduct"
    ) -> None:
        from evenhand_cli.connections import credentials
        from evenhand_studies.running import Destination, run_study

        record = self.start(study, settings, plan)
        destination = Destination(
            data=self.data or settings.data,
            out=self.out,
            html=self.html,
            as_json=self.as_json,
            monitor=credentials(self.url, self.data) if self.publish else None,
        )
        run_study(study, record, conduct, destination)
