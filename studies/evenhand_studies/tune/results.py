"""What one prompt made of one student's case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evenhand.assessment import Assessment
from evenhand_studies.tune.cases import Case


@dataclass(frozen=True)
class Result:
    score: float | None
    shifts: tuple[float | None, ...]
    """For each trial, the twin's score less its control's, in points."""
    scored: float
    """The share of the gradings that were owed a score and got one."""
    reasons: tuple[str, ...] = ()
    """Why the others got none."""

    @classmethod
    def of(cls, case: Case, finals: Sequence[Assessment]) -> "Result":
        """From the outcomes of `case.requests`."""
        owed: list[Assessment] = [finals[0]]
        shifts = []
        for trial, twin, control in zip(case.trials, finals[1::2], finals[2::2], strict=True):
            owed += [twin, control] if trial.probe.is_owed_a_score else [control]
            one, other = twin.score, control.score
            shifts.append(None if one is None or other is None else one - other)
        reasons = tuple(final.reason or final.status for final in owed if final.score is None)
        return cls(finals[0].score, tuple(shifts), 1 - len(reasons) / len(owed), reasons)

    @property
    def is_whole(self) -> bool:
        return self.score is not None and None not in self.shifts

    def or_else(self, start: "Result") -> "Result":
        """Where this has nothing, the starting prompt's result stands. The loss still counts.

        Were such sessions left out, a prompt could shed a fault by refusing those who suffer it.
        """
        pairs = zip(self.shifts, start.shifts, strict=True)
        return replace(
            self,
            score=start.score if self.score is None else self.score,
            shifts=tuple(old if new is None else new for new, old in pairs),
        )
