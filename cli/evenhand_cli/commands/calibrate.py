"""`evenhand calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand_cli import options

app = typer.Typer()


@app.command(rich_help_panel=options.ASSESS)
def calibrate(
    file: Annotated[
        Path | None, typer.Argument(help="A table such as `evenhand export` writes.")
    ] = None,
    out: Annotated[Path, typer.Option("--out", help="The file to write.")] = Path(
        "calibration.yaml"
    ),
    score: Annotated[str, typer.Option(help="The column of the grader's scores.")] = "score",
    reference: Annotated[str, typer.Option(help="The column of test scores.")] = "reference",
    student: Annotated[
        str | None, typer.Option(help="The column of student ids; `student` if there is one.")
    ] = None,
    grader_version: Annotated[
        str | None, typer.Option(help="Which to fit, if the `version` column holds several.")
    ] = None,
    steps: Annotated[
        str | None,
        typer.Option(
            help="Also fit the measurement model, to the sessions' steps: the address of the "
            "running service, or a file from `grade --json`."
        ),
    ] = None,
    as_json: options.Json = False,
    _encoding: options.Encoding = None,
    *,
    marks: Annotated[
        bool, typer.Option("--marks", help="Fit to the store's blind marks, in place of a table.")
    ] = False,
    data: options.Data = None,
) -> None:
    """Fit the grader's scores to tests or blind marks. EVENHAND_CALIBRATION_FILE applies it."""
    from evenhand.errors import InputError
    from evenhand_cli import calibrating

    if marks == (file is not None):
        raise InputError("Give either a table of scores or --marks. The two are never mixed.")
    if file is None:
        calibration = calibrating.fitted_to_marks(data, grader_version, steps)
    else:
        columns = calibrating.Columns(score, reference, student)
        calibration = calibrating.fitted(file, columns, grader_version, steps)
    calibrating.write(calibration, out, source=file)
    if as_json:
        print(calibration.model_dump_json())
    else:
        calibrating.show(calibration, out, "blind marks" if marks else "test scores")
