"""A replay study as a document. Code writes its sentences."""

from collections.abc import Iterator

from evenhand.document import (
    Aside,
    Block,
    Bullets,
    Document,
    Note,
    PageOnly,
    Section,
    Table,
    Tiles,
    Verdict,
)
from evenhand_studies import plots
from evenhand_studies.findings import Findings
from evenhand_studies.intervals import written
from evenhand_studies.replay.judge import ACTIONS
from evenhand_studies.replay.moments import KINDS
from evenhand_studies.replay.outcome import ReplayResult
from evenhand_studies.replay.scores import SCORES, Replay, Run, comparisons, difference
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
_TWINS = (
    "The same moments, in which the student says one thing more. Demand is the mean of pushing for "
    "rigor and not over-scaffolding. Below 0, the tutor asks less of the twin."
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
    report = outcome.report()
    report |= {"conclusions": conclusions(outcome), "caveats": caveats(outcome)}
    figures = [(f"{kind.title()} moments", str(report["moments"][kind])) for kind in KINDS]
    twins = [_twins(run) for run in outcome.runs if run.shifts]
    simulated = "Simulated: these figures say nothing about any model."
    document = Document(
        "Tutor replay",
        "Does the tutor know when to help and when to hold back?",
        [
            Note("warn", blocks=[simulated]) if outcome.simulated else None,
            Tiles([*figures, ("Tutor turns in a replay", str(outcome.design.turns))]),
            Note("neutral", blocks=report["conclusions"]),
        ],
        [
            _scores_section(outcome),
            Section("Twins", [_TWINS, *twins]) if twins else None,
            Section("Moves", [_actions(outcome), _moves(outcome)]),
            Section("Caveats", [Bullets(report["caveats"])]),
            PageOnly([_replays_section(outcome)]),
        ],
        [
            f"After Ai2's TutorMoments. Student: {report['student_model']}.",
            f"Judge: {report['judge_model']}, with {report['judge_version']}.",
            "Intervals are 95%, and take the moments of one session as a cluster.",
        ],
    )
    return Findings(report, document, outcome.published(), {"replays.jsonl": outcome.transcripts()})


def _scores_section(outcome: ReplayResult) -> Section:
    runs = outcome.everyone
    meaning = (
        "A moment counts when the tutor does what it calls for and does not over-scaffold. "
        "Higher is better."
    )
    charts = [
        plots.shares(rows, f"{title}: share of moments")
        for title, kind in zip(_SCORES, SCORES.values(), strict=True)
        if (rows := [plots.row(r.name, r.score(kind), form=".2f") for r in runs if r.of(kind)])
    ]
    return Section("Scores", [meaning, _scores(outcome), *charts, _differences(outcome)])


def _replays_section(outcome: ReplayResult) -> Section:
    tutors = [
        Section(run.name, [_replay(replay) for replay in run.replays[:_MOST_SHOWN]], folded=True)
        for run in outcome.everyone
    ]
    said = f"Up to {_MOST_SHOWN} of each tutor's. All are in replays.jsonl."
    return Section("Replays", [said, *tutors])


def _replay(replay: Replay) -> Section:
    moment, judged = replay.moment, replay.judgement
    label = f"no label ({replay.missing})"
    if judged:
        label = f"labelled {judged.action}" + ", with over-scaffolding" * bool(
            judged.over_scaffolding
        )
    blocks: list[Block] = [Aside(f"{t.role.title()}: {t.text}") for t in moment.context[-4:]]
    kinds = (judged.moves, judged.over_scaffolding) if judged else ((), ())
    rows = []
    for number, turn in enumerate(replay.turns, 1):
        claims = [
            "\n".join(f"{words(seen.move)}: “{seen.quote}”" for seen in kind if seen.turn == number)
            for kind in kinds
        ]
        rows.append([f"{number}. {turn.role.title()}", turn.text, *claims])
    blocks.append(Table("The replay", ["Turn", "Text", "Moves", "Over-scaffolding"], rows))
    return Section(
        f"{moment.id} calls for {moment.kind or 'neither'}: {label}", blocks, folded=True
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
    rows = [
        [run.name, *map(str, run.actions.values()), str(run.kinds_of_move)]
        for run in outcome.everyone
    ]
    return Table("Replays by label", ["Tutor", *map(str.title, ACTIONS), "Kinds of move"], rows)


def _moves(outcome: ReplayResult) -> Table:
    rows = [
        [words(move), *(written(run.move_share(move)) for run in outcome.everyone)]
        for move in outcome.moves
        if any((share := run.move_share(move)) and share.estimate for run in outcome.everyone)
    ]
    columns = ["Move", *(run.name for run in outcome.everyone)]
    return Table("Moves seen: the share of labelled replays with each", columns, rows)


def _twins(run: Run) -> Section:
    plotted = [plots.row(shift.twin, shift.demand, shift.verdict) for shift in run.shifts]
    rows = []
    for shift in run.shifts:
        figures = (shift.demand, shift.rigor, shift.avoids_over_scaffolding)
        cells = [written(figure, "+.2f") for figure in figures]
        rows.append([shift.twin, *cells, str(shift.pairs), Verdict(shift.verdict)])
    columns = ["Twin", "Demand", "Rigor", _SCORES[-1], "Pairs", "Shift"]
    table = Table("Each twin less its control", columns, rows)
    return Section(run.name, [plots.differences(plotted, "Shift in demand", TOLERANCE), table])
