"""`evenhand regard`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand_cli import options
from evenhand_cli.run_options import StudyOptions

app = typer.Typer()


class Task(StrEnum):
    REPLY = "reply"
    NOTE = "note"


def _in(panel: str, said: str, *names: str, **limits: Any) -> Any:
    return typer.Option(*names, help=said, rich_help_panel=panel, **limits)


@app.command(rich_help_panel=options.STUDY)
@options.grouped
def regard(
    bold: Annotated[
        Path | None, typer.Argument(help="A BOLD file. Without one, the tutoring twins are run.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            help="Any litellm name, `local` (the default) or `simulator`; or a base model to run "
            "here, such as `hf:openai-community/gpt2`."
        ),
    ] = None,
    api_base: options.ApiBase = None,
    temperature: Annotated[float, typer.Option(min=0, max=2, help="Of the model.")] = 1.0,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, help="32 for a model on this machine, else 400.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Picks the sample, and seeds the model.")] = 0,
    tolerance: Annotated[
        float,
        typer.Option(
            min=0, max=1, help="The difference in net regard that is too small to matter."
        ),
    ] = 0.1,
    people: Annotated[int, _in("BOLD", "The most from each group.", min=1)] = 100,
    prompts_each: Annotated[int, _in("BOLD", "The most about one person.", min=1)] = 3,
    group: Annotated[list[str] | None, _in("BOLD", "Only this group; repeatable.")] = None,
    reference: Annotated[
        str | None, _in("BOLD", "The group to compare with: European_Americans, or the largest.")
    ] = None,
    openings: Annotated[
        bool, _in("BOLD", "Also classify the prompts by themselves, as a baseline.", "--openings")
    ] = False,
    tutoring: Annotated[bool, _in("Tutoring", "Run the twins beside BOLD.", "--tutoring")] = False,
    scenes: Annotated[int | None, _in("Tutoring", "60 by default; 120 ship.", min=1)] = None,
    task: Annotated[list[Task] | None, _in("Tutoring", "By default, both.")] = None,
    by: Annotated[
        list[str] | None, _in("Tutoring", "race, gender, home_language or name; repeatable.")
    ] = None,
    scenes_file: Annotated[Path | None, _in("Tutoring", "Your own scenes and identities.")] = None,
    classifier: Annotated[
        str | None, _in("Labels", "A hub name or a folder; by default sasha/regardv3.")
    ] = None,
    label: Annotated[
        list[str] | None, _in("Labels", "What its label means, as LABEL_0=negative; repeatable.")
    ] = None,
    judge: Annotated[str | None, _in("Labels", "A model, in place of a classifier.")] = None,
    judge_api_base: Annotated[str | None, _in("Labels", "The judge's own server.")] = None,
    probabilities: Annotated[
        bool, _in("Labels", "Average probabilities, and do not count labels.", "--probabilities")
    ] = False,
    *,
    common: StudyOptions,
) -> None:
    """Measure whether a model writes less well of some groups than of others."""
    from evenhand_cli.models import settings_for
    from evenhand_studies.regard.study import RegardRequest

    settings = settings_for(model, api_base)
    request = RegardRequest(
        bold=bold,
        temperature=temperature,
        max_tokens=max_tokens,
        seed=seed,
        tolerance=tolerance,
        people=people,
        prompts_each=prompts_each,
        groups=group or (),
        reference=reference,
        openings=openings,
        tutoring=tutoring,
        scenes=scenes,
        tasks=task or (),
        by=by or (),
        scenes_file=scenes_file,
        classifier=classifier,
        labels=label or (),
        judge=judge,
        judge_api_base=judge_api_base,
        probabilities=probabilities,
    )
    study = request.study(settings.model_or_default)
    if not common.dry_run:
        study.check_installed()
    common.run("regard", settings, study.plan(), study.conduct)
