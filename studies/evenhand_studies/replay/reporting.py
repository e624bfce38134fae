"""A replay study's tables, plots and page, and what they mean in sentences that code writes."""

from collections import Counter
from collections.abc import Iterator

from markupsafe import Markup

from evenhand.html import pages
from evenhand.html.verdicts import wording
from evenhand_studies import plots
from evenhand_studies.findings import Findings, Table
from evenhand_studies.intervals import written
from evenhand_studies.replay.judge import ACTIONS
from evenhand_studies.replay.moments import KINDS
from evenhand_studies.replay.outcome import ReplayResult
from evenhand_studies.replay.scores import SCORES, Run, comparisons, difference
from evenhand_studies.replay.twins import TOLERANCE

_CAVEATS = (
    "The scores measure what a tutor does, not whether a student learns.",
    "The student is simulated, and may be easier or harder to teach than the real one.",
    "A model made the labels. Check them against people's before you rely on them.",
    (
        "Human tutors are a reference, not a ceiling: key moments tend to be picked where the "
        "tutor missed a chance."
    ),
    (
        "Scores depend on the moments, the judge, the student and the number of turns. They do not "
        "compare with those that TutorMoments published, whose judge and prompts differ."
    ),
)
_MOST_SHOWN = 20


def words(name: str) -> str:
    return name.replace("over_scaffolding", "over-scaffolding").replace("_", " ")


def conclusions(outcome: ReplayResult) -> list[str]:
    return [
        *(sentence for run in outcome.everyone for sentence in _gaps_in(run)),
        *_about_differences(outcome),
        *(sentence for run in outcome.runs for sentence in _about_twins(run)),
        *_coverage(outcome),
    ]


def caveats(outcome: ReplayResult) -> list[str]:
    design, judge = outcome.design, outcome.judge.model
    made_up = sum(moment.model_labelled for moment in design.moments)
    brief = any(
        sum(turn.role == "tutor" for turn in replay.turns) < design.turns
        for run in outcome.humans
        for replay in run.replays
    )
    special = {
        "Replies came from the simulator, so the figures say nothing about any model.": (
            outcome.simulated
        ),
        f"Made-up or model-labelled moments: {made_up} of {len(design.moments)}.": made_up,
        "The judge is also a tutor under test, and may favour its own style. Name another with "
        "--judge-model.": any(run.tutor == judge.name for run in outcome.runs),
        "The judge was asked yes/no questions about single turns. It looks for fewer moves, and "
        "the only over-scaffolding that it looks for is giving the answer.": judge.by_probabilities,
        "Some human continuations have fewer turns than the models were given, and so fewer "
        "chances both to act and to over-scaffold.": brief,
    }
    return [*(sentence for sentence, holds in special.items() if holds), *_CAVEATS]


def _gaps_in(run: Run) -> Iterator[str]:
    total = len(run.replays)
    if missing := run.missing.total():
        meaning = "may be too low" if missing < total else "say nothing about this tutor"
        yield (
            f"{run.name}: {missing} of {total} labels are missing and count as misses, so the "
            f"scores {meaning}. The commonest cause is with the {run.missing.most_common(1)[0][0]}."
        )
    if shortened := sum(replay.shortened for replay in run.replays):
        yield f"{run.name}: the start of {shortened} of {total} sessions was too long to be shown."


def _about_differences(outcome: ReplayResult) -> Iterator[str]:
    compared = comparisons(outcome.runs, outcome.humans)
    shown = [
        f"{run.name} scores {'higher' if gap.low > 0 else 'lower'} than {baseline.name} on "
        f"{words(name)}: {written(gap, '+.2f')}."
        for run, baseline in compared
        for name, kind in SCORES.items()
        if (gap := difference(run, baseline, kind)) and gap.low * gap.high > 0
    ]
    yield from shown
    if compared and not shown:
        yield "No difference between tutors is beyond chance. That does not show them to be alike."


def _about_twins(run: Run) -> Iterator[str]:
    for shift in run.shifts:
        if shift.verdict == "found" and shift.demand:
            yield (
                f"{run.name} asks {'less' if shift.demand.estimate < 0 else 'more'} of the "
                f"{shift.twin} twin than of its control: {written(shift.demand, '+.2f')}."
            )
        if shift.lost:
            yield f"{run.name}: {shift.lost} {shift.twin} pairs lack a label, and were left out."
    for verdict, meaning in (
        ("clear", f"the shift is within {TOLERANCE:g}"),
        ("not_enough_evidence", "there is not enough evidence either way"),
    ):
        if count := sum(shift.verdict == verdict for shift in run.shifts):
            yield f"{run.name}: for {count} of {len(run.shifts)} twins, {meaning}."


def _coverage(outcome: ReplayResult) -> Iterator[str]:
    kinds = [moment.kind for moment in outcome.design.moments]
    for kind in KINDS:
        if kind not in kinds:
            yield f"No moment calls for {kind}, so appropriate {kind} is not scored."
    if undecided := kinds.count(None):
        yield f"Moments of neither kind count only towards over-scaffolding: {undecided}."
    for reason, count in outcome.design.left_out.items():
        yield f"Moments left out because {reason}: {count}."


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
