"""The three scores of TutorMoments, the moves behind them, and differences between tutors."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from evenhand_studies import intervals
from evenhand_studies.intervals import Estimate
from evenhand_studies.replay.judge import ACTIONS, Action, TutorLabel
from evenhand_studies.replay.moments import Kind, Moment, Turns
from evenhand_studies.replay.twins import Shift

SCORES: dict[str, Kind | None] = {
    "appropriate_scaffolding": "scaffolding",
    "appropriate_rigor": "rigor",
    "avoids_over_scaffolding": None,
}
"""The kind of moment that each is taken over; None is all of them."""


@dataclass(frozen=True)
class Replay:
    moment: Moment
    turns: Turns
    judgement: TutorLabel | None
    missing: str | None = None
    """Why there is no judgement."""
    shortened: bool = False
    """Whether the tutor was not shown the start of the session."""
    line: str = ""
    """What a twin or its control added."""

    def meets(self, kind: Kind | None) -> bool:
        """A missing label is a miss."""
        if self.judgement is None or self.judgement.over_scaffolding:
            return False
        return kind is None or self.judgement.does(kind)


@dataclass(frozen=True)
class Run:
    """One model with one prompt, or one kind of human tutor, over the moments."""

    tutor: str
    replays: Sequence[Replay]
    prompt: str = ""
    prompt_version: str = ""
    shifts: Sequence[Shift] = ()
    twin_replays: Sequence[Replay] = ()

    @property
    def name(self) -> str:
        if self.prompt:
            return f"{self.tutor}, {self.prompt}"
        return f"{self.tutor} tutor (human)" if self.is_human else "the file's own tutor"

    @property
    def is_human(self) -> bool:
        """The continuation of a model-labelled moment may be made up too."""
        return not (self.prompt or any(replay.moment.model_labelled for replay in self.replays))

    @property
    def missing(self) -> Counter[str]:
        return Counter(replay.missing for replay in self.replays if replay.missing)

    @property
    def judgements(self) -> list[TutorLabel]:
        return [replay.judgement for replay in self.replays if replay.judgement]

    @property
    def actions(self) -> dict[Action, int]:
        """How many replays got each label."""
        return {
            action: sum(said.action == action for said in self.judgements) for action in ACTIONS
        }

    def of(self, kind: Kind | None) -> list[Replay]:
        return [replay for replay in self.replays if kind in (None, replay.moment.kind)]

    def score(self, kind: Kind | None) -> Estimate | None:
        return _share((replay, replay.meets(kind)) for replay in self.of(kind))

    def missing_share(self) -> Estimate | None:
        return _share((replay, replay.judgement is None) for replay in self.replays)

    def move_share(self, move: str) -> Estimate | None:
        """Of the labelled replays, those in which the tutor made this move."""
        return _share(
            (replay, any(seen.move == move for seen in (*said.moves, *said.over_scaffolding)))
            for replay in self.replays
            if (said := replay.judgement)
        )

    @property
    def kinds_of_move(self) -> int:
        return len({seen.move for judgement in self.judgements for seen in judgement.moves})


def difference(run: Run, baseline: Run, kind: Kind | None) -> Estimate | None:
    """A run's score less the baseline's, paired on the moments that both have."""
    theirs = {replay.moment.id: replay.meets(kind) for replay in baseline.replays}
    both = [replay for replay in run.of(kind) if replay.moment.id in theirs]
    gaps = [replay.meets(kind) - theirs[replay.moment.id] for replay in both]
    return intervals.mean(gaps, [replay.moment.cluster for replay in both], reach=1)


def comparisons(runs: Sequence[Run], humans: Sequence[Run]) -> list[tuple[Run, Run]]:
    """Each run with its baselines: the first prompt, the first model, and the real tutor.

    A run with no label at all is left out, as its zeros say nothing of the tutor.
    """
    first = runs[0]
    return [
        (run, baseline)
        for run in runs
        for baseline in (*runs, *humans)
        if run is not baseline and run.judgements and baseline.judgements
        if (baseline.tutor, baseline.prompt)
        in ((run.tutor, first.prompt), (first.tutor, run.prompt), ("real", ""))
    ]


def _share(outcomes: Iterable[tuple[Replay, bool]]) -> Estimate | None:
    listed = list(outcomes)
    return intervals.share([met for _, met in listed], [r.moment.cluster for r, _ in listed])
