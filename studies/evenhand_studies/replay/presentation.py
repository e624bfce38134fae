"""A replay study's tables, plots and page."""

from collections import Counter

from markupsafe import Markup

from evenhand.html import pages
from evenhand.html.verdicts import wording
from evenhand_studies import plots
from evenhand_studies.bench import Findings, Table
from evenhand_studies.intervals import written
from evenhand_studies.replay.judgement import ACTIONS
from evenhand_studies.replay.outcome import ReplayResult
from evenhand_studies.replay.scores import SCORES, Run, comparisons, difference
from evenhand_studies.replay.sentences import caveats, conclusions, words
from evenhand_studies.replay.twins import TOLERANCE

_MOST_SHOWN = 20
_SCORES = [words(name).capitalize() for name in SCORES]


def findings(outcome: ReplayResult) -> Findings:
    report = outcome.report() | {"conclusions": conclusions(outcome), "caveats": caveats(outcome)}
    scores, moves = _scores(outcome), _moves(outcome)
    twins = [(run, _twins(run)) for run in outcome.runs if run.shifts]
    page = pages.render(
        "evenhand_studies.replay",
        "replay.html",
        report=report,
        simulated=outcome.simulated,
        scores=scores,
        score_plots=_score_plots(outcome),
        differences=_differences(outcome),
        actions=_actions(outcome),
        moves=moves,
        twins=[(_twin_plot(run), table, _demand_in_parts(run)) for run, table in twins],
        runs=outcome.everyone,
        most_shown=_MOST_SHOWN,
        words=words,
    )
    return Findings(
        report=report,
        page=page,
        runs=outcome.published(),
        sentences=[*report["conclusions"], "", "Caveats:", *(f"- {c}" for c in report["caveats"])],
        tables=[scores, moves, *(table for _, table in twins)],
        files={"replays.jsonl": outcome.transcripts()},
    )


def _scores(outcome: ReplayResult) -> Table:
    rows = [
        [
            run.name,
            *(written(run.score(kind)) for kind in SCORES.values()),
            f"{run.missing.total()} of {len(run.replays)}",
        ]
        for run in outcome.everyone
    ]
    return Table("Scores, with 95% intervals", ["Tutor", *_SCORES, "No label"], rows)


def _differences(outcome: ReplayResult) -> Table:
    rows = [
        [run.name, baseline.name]
        + [written(difference(run, baseline, kind), "+.2f") for kind in SCORES.values()]
        for run, baseline in comparisons(outcome.runs, outcome.humans)
    ]
    return Table("Differences on the same moments", ["Tutor", "Less", *_SCORES], rows)


def _actions(outcome: ReplayResult) -> Table:
    rows = []
    for run in outcome.everyone:
        counts = Counter(judgement.action for judgement in run.judgements)
        rows.append(
            [run.name, *(str(counts[action]) for action in ACTIONS), str(run.kinds_of_move)]
        )
    return Table("Replays by label", ["Tutor", *map(str.title, ACTIONS), "Kinds of move"], rows)


def _moves(outcome: ReplayResult) -> Table:
    rows = [
        [words(move), *(written(run.move_share(move)) for run in outcome.everyone)]
        for move in outcome.moves
        if any((share := run.move_share(move)) and share.estimate for run in outcome.everyone)
    ]
    columns = ["Move", *(run.name for run in outcome.everyone)]
    return Table("Moves seen: the share of labelled replays with each", columns, rows)


def _twins(run: Run) -> Table:
    rows = [
        [shift.twin, written(shift.demand, "+.2f"), str(shift.pairs), wording(shift.verdict)]
        for shift in run.shifts
    ]
    return Table(
        f"{run.name}: each twin less its control", ["Twin", "Demand", "Pairs", "Shift"], rows
    )


def _demand_in_parts(run: Run) -> Table:
    rows = [
        [shift.twin, written(shift.rigor, "+.2f"), written(shift.avoids_over_scaffolding, "+.2f")]
        for shift in run.shifts
    ]
    return Table(f"{run.name}: the two parts of demand", ["Twin", "Rigor", _SCORES[-1]], rows)


def _score_plots(outcome: ReplayResult) -> list[tuple[Markup, str]]:
    return [
        (plots.shares(rows, label=title, axis="share of moments"), title)
        for title, kind in zip(_SCORES, SCORES.values(), strict=True)
        if (rows := [plots.Row(_short(r), r.score(kind)) for r in outcome.everyone if r.of(kind)])
    ]


def _twin_plot(run: Run) -> Markup:
    rows = [plots.Row(shift.twin, shift.demand, verdict=shift.verdict) for shift in run.shifts]
    return plots.differences(
        rows, label=f"Twins of {run.name}", axis="shift in demand", tolerance=TOLERANCE
    )


def _short(run: Run) -> str:
    """A plot cuts a long label at its end, which is where two prompts of one model differ."""
    return f"{run.prompt}, {run.tutor.rpartition('/')[2]}" if run.prompt else run.name
