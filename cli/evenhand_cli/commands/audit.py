"""`evenhand audit` and `export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand.errors import InputError
from evenhand_cli import options

app = typer.Typer()
_COLUMNS, _METHOD, _OUTPUT, _FILE = "More columns", "Method", "Output", "Reading the file"


def _option(name: str, meaning: str, panel: str | None = None, value: str | None = "COL") -> Any:
    return typer.Option(*name.split(), help=meaning, rich_help_panel=panel, metavar=value)


def _flag(name: str, meaning: str, panel: str) -> Any:
    return _option(name, meaning, panel, None)


@app.command(rich_help_panel=options.CHECK)
def audit(
    file: Annotated[Path, typer.Argument(help="CSV, TSV, xlsx, JSON Lines or Parquet.")],
    score: Annotated[list[str], _option("--score", "The grader's score. Repeat for several.")],
    reference: Annotated[str, _option("--reference", "A test score, a mark, or pass and fail.")],
    by: Annotated[
        list[str] | None, _option("--by", "Groups, such as race. Repeat for several.")
    ] = None,
    student: Annotated[
        str | None, _option("--student", "Who the row is about, so that each counts once.")
    ] = None,
    within: Annotated[
        str | None, _option("--within", "The enrolled grade: compare students only within it.")
    ] = None,
    cluster: Annotated[
        list[str] | None, _option("--cluster", "The school, class or tutor. Repeat for several.")
    ] = None,
    guess: Annotated[
        bool, _flag("--guess/--no-guess", "Find student, school and grade columns.", _COLUMNS)
    ] = True,
    test: Annotated[
        str | None, _option("--test", "Which test the reference is, if several.", _COLUMNS)
    ] = None,
    test_age: Annotated[
        str | None, _option("--test-age", "Days between the score and the test.", _COLUMNS)
    ] = None,
    second_reference: Annotated[
        str | None, _option("--second-reference", "Gives PRMSE and the reliability.", _COLUMNS)
    ] = None,
    repeat: Annotated[
        list[str] | None, _option("--repeat", "One run of the grader. Repeat for each.", _COLUMNS)
    ] = None,
    time: Annotated[
        str | None, _option("--time", "When it ended; finds late bias and drift.", _COLUMNS)
    ] = None,
    status: Annotated[
        str | None, _option("--status", "graded, held, unscored or ineligible.", _COLUMNS)
    ] = None,
    draft: Annotated[str | None, _option("--draft", "The score before review.", _COLUMNS)] = None,
    covariate: Annotated[
        list[str] | None, _option("--covariate", "Match pairs on it; implies --classic.", _COLUMNS)
    ] = None,
    reliability: Annotated[
        float | None,
        _option("--reliability", "Of one reference; else the data bound it.", _METHOD, "R"),
    ] = None,
    tolerance: Annotated[
        float | None, _option("--tolerance", "The least gap that matters: 0.1.", _METHOD, "SD")
    ] = None,
    reference_group: Annotated[
        list[str] | None,
        _option("--reference-group", "Also compare with it: race=White.", _METHOD, "COL=GROUP"),
    ] = None,
    intersect: Annotated[
        list[str] | None, _option("--intersect", "Cross groups: race+gender.", _METHOD, "COL+COL")
    ] = None,
    standardise: Annotated[
        bool, _flag("--standardise --standardize", "Put scores on the reference's scale.", _METHOD)
    ] = False,
    level_cut: Annotated[
        list[float] | None,
        _option("--level-cut", "Where a level begins, for --repeat.", _METHOD, "SCORE"),
    ] = None,
    classic: Annotated[
        bool, _flag("--classic", "Add ANOVA, Tukey, TOST and other one-look tests.", _METHOD)
    ] = False,
    backtest: Annotated[
        bool, _flag("--backtest", "List the alerts that the monitor would have raised.", _METHOD)
    ] = False,
    watching: Annotated[
        bool, _flag("--watching", "The monitor's intervals, for a table that grows.", _METHOD)
    ] = False,
    explain: Annotated[
        bool, _flag("--explain", "Say since when, and where, a group is under-scored.", _METHOD)
    ] = False,
    slices: Annotated[
        list[str] | None,
        _option("--slice", "Look for the gap in each value; implies --explain.", _COLUMNS),
    ] = None,
    as_json: Annotated[bool, _flag("--json", "Print JSON.", _OUTPUT)] = False,
    html: Annotated[
        Path | None, _option("--html", "Also write a report with charts.", _OUTPUT, "OUT")
    ] = None,
    fail_on_gap: Annotated[
        bool, _flag("--fail-on-gap", "Exit 1 if a group is under- or over-scored.", _OUTPUT)
    ] = False,
    sheet: Annotated[str | None, _option("--sheet", "Of a workbook.", _FILE, "NAME")] = None,
    decimal: Annotated[
        str | None, _option("--decimal", "If the file leaves it in doubt.", _FILE, "point|comma")
    ] = None,
    day_first: Annotated[
        bool | None, _flag("--day-first/--month-first", "If the dates leave it in doubt.", _FILE)
    ] = None,
    missing: Annotated[
        list[float] | None,
        _option("--missing", "A number that stands for no score, such as -99.", _FILE, "NUMBER"),
    ] = None,
    _encoding: options.Encoding = None,
) -> None:
    """Check any table of scores for accuracy, and for gaps between groups."""
    from evenhand.auditing.request import Request
    from evenhand_cli.audit import run

    request = Request(
        file=file,
        scores=score,
        reference=reference,
        by=by or (),
        student=student,
        within=within,
        clusters=cluster or (),
        guess=guess,
        test=test,
        test_age=test_age,
        second_reference=second_reference,
        repeats=repeat or (),
        time=time,
        status=status,
        draft=draft,
        covariates=covariate or (),
        reliability=reliability,
        tolerance=tolerance,
        reference_groups=reference_group or (),
        intersections=intersect or (),
        standardise=standardise,
        level_cuts=level_cut or (),
        classic=classic,
        backtest=backtest,
        watching=watching,
        explain=explain,
        slices=slices or (),
        sheet=sheet,
        decimal=decimal,
        day_first=day_first,
        missing=missing or (),
    )
    if run(request, as_json=as_json, html=html) and fail_on_gap:
        raise typer.Exit(1)


@app.command(rich_help_panel=options.CHECK)
def export(
    out: Annotated[
        Path | None,
        typer.Argument(help="A .csv, .tsv, .xlsx or .parquet file; else CSV is printed."),
    ] = None,
    grader: Annotated[str, typer.Option(help="Whose scores.")] = "evenhand",
    all_versions: Annotated[
        bool, typer.Option("--all-versions", help="Also the scores of earlier versions.")
    ] = False,
    current: Annotated[
        bool,
        typer.Option("--current", help="Each session's score now, with your ids and no groups."),
    ] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="CURSOR", help="Only what has changed since that --current export."),
    ] = None,
    data: options.Data = None,
) -> None:
    """Write the monitor's scores, test scores and groups for `audit`; or the current scores."""
    from evenhand_cli.operating.exporting import export_current, export_table

    if not current and since is None:
        export_table(out, grader, data, all_versions=all_versions)
    elif grader != "evenhand" or all_versions:
        raise InputError(
            "Current scores are those that Evenhand gave students. Leave out --grader and "
            "--all-versions."
        )
    else:
        export_current(out, since, data)
