"""A finished replay study, as JSON and as the monitor takes it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from evenhand.events.study_results import MOST_FIGURES, StudyFigure, StudyRun
from evenhand_studies.intervals import figure
from evenhand_studies.replay.design import Design
from evenhand_studies.replay.judge import OTHER, TutorJudge
from evenhand_studies.replay.moments import KINDS, Moment
from evenhand_studies.replay.scores import SCORES, Replay, Run, comparisons, difference
from evenhand_studies.replay.twins import Shift


@dataclass(frozen=True)
class ReplayResult:
    design: Design
    runs: Sequence[Run]
    humans: Sequence[Run]
    student: str
    judge: TutorJudge
    simulated: bool

    @property
    def everyone(self) -> list[Run]:
        return [*self.runs, *self.humans]

    @property
    def moves(self) -> list[str]:
        """Those that the judge looked for."""
        other = [] if self.judge.model.by_probabilities else [OTHER]
        return [*self.judge.moves, *self.judge.excesses, *other]

    def report(self) -> dict[str, Any]:
        return {
            "runs": [
                {"model": run.tutor, "prompt": run.prompt, "prompt_version": run.prompt_version}
                | self._scored(run)
                | {"twins": [_shift(each) for each in run.shifts]}
                for run in self.runs
            ],
            "human_tutors": [{"tutor": run.tutor} | self._scored(run) for run in self.humans],
            "comparisons": [
                {"run": run.name, "baseline": baseline.name}
                | {name: figure(difference(run, baseline, kind)) for name, kind in SCORES.items()}
                for run, baseline in comparisons(self.runs, self.humans)
            ],
            "moments": _counts(self.design.moments),
            "left_out": dict(self.design.left_out),
            "tutor_turns": self.design.turns,
            "student_model": self.student,
            "judge_model": self.judge.model.name,
            "judge_version": self.judge.guide.version,
        }

    def transcripts(self) -> str:
        """JSON Lines: every replay, with its label and quotes."""
        return "".join(
            f"{json.dumps(_transcript(run, replay), ensure_ascii=False)}\n"
            for run in self.everyone
            for replay in (*run.replays, *run.twin_replays)
        )

    def published(self) -> list[StudyRun]:
        return [
            StudyRun(
                model=run.tutor if run.prompt else "human" if run.is_human else "file",
                variant=run.prompt or run.tutor,
                method=self.judge.model.name,
                figures=list(_figures(run))[:MOST_FIGURES],
            )
            for run in self.everyone
        ]

    def _scored(self, run: Run) -> dict[str, Any]:
        return {
            **{name: figure(run.score(kind)) for name, kind in SCORES.items()},
            "moments": _counts([replay.moment for replay in run.replays]),
            "missing_labels": run.missing.total(),
            "missing_reasons": dict(run.missing),
            "shortened": sum(replay.shortened for replay in run.replays),
            "struck_quotes": sum(judgement.struck for judgement in run.judgements),
            "actions": run.actions,
            "moves": {move: figure(run.move_share(move)) for move in self.moves},
            "kinds_of_move": run.kinds_of_move,
        }


def _counts(moments: Sequence[Moment]) -> dict[str, int]:
    counts: dict[str, int] = {kind: sum(m.kind == kind for m in moments) for kind in KINDS}
    return counts | {"all": len(moments)}


def _shift(shift: Shift) -> dict[str, Any]:
    figures = ("demand", "rigor", "avoids_over_scaffolding")
    return vars(shift) | {name: figure(getattr(shift, name)) for name in figures}


def _transcript(run: Run, replay: Replay) -> dict[str, Any]:
    return {
        "run": run.name,
        "moment": replay.moment.id,
        "calls_for": replay.moment.kind,
        "added_line": replay.line or None,
        "turns": [turn.model_dump() for turn in replay.turns],
        "judgement": replay.judgement and asdict(replay.judgement),
        "missing": replay.missing,
    }


def _figures(run: Run) -> Iterator[StudyFigure]:
    """A score with no label behind it is withheld: on a dashboard its 0 would read as a result."""
    for name, kind in SCORES.items():
        labelled = any(replay.judgement for replay in run.of(kind))
        yield StudyFigure.of(name, run.score(kind) if labelled else None)
    yield StudyFigure.of("missing_labels", run.missing_share())
    for shift in run.shifts:
        yield StudyFigure.of("demand_shift", shift.demand, shift.twin)
