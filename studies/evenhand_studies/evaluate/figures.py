"""From what each grader did to the figures of its row, as the report's JSON has them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenhand.assessment import Usage
from evenhand.auditing.analysis import audit
from evenhand.fairness.report import Figure
from evenhand.probes.known_answers import is_credited
from evenhand.probes.standings import as_json
from evenhand.stats.accuracy import (
    Kind,
    accuracy,
    kind_of,
    nearest_labels,
    paired_difference,
    shares_scale,
)
from evenhand.stats.agreement import finite
from evenhand.stats.sequences import Floats
from evenhand.transcript import student_words
from evenhand_studies.evaluate.cases import Cases, Label
from evenhand_studies.evaluate.contestants import Marking, Showing
from evenhand_studies.intervals import figure, mean, share

Json = dict[str, Any]
LENGTH = "length alone"
_ALL_TIED = {"within_student": None}
"""Steps that are given their session's score cannot be told apart."""
_FAR_APART = 1.0
"""A score disagrees with its label when their standard scores are this far apart."""


@dataclass(frozen=True)
class Yardstick:
    """Measures every grader against the same labels."""

    cases: Cases
    volume: int
    """Sessions a month."""
    probe_budget: float

    @cached_property
    def labels(self) -> Floats:
        return np.array([label.value for label in self.cases.labels])

    @cached_property
    def students(self) -> list[str]:
        return [label.student for label in self.cases.labels]

    @cached_property
    def is_right(self) -> NDArray[np.bool_]:
        """Of two labels the higher. Where all are the same, any but 0."""
        return self.labels > (self.labels.min() if np.ptp(self.labels) else 0)

    @property
    def kind(self) -> Kind:
        return kind_of(self.labels)

    def scores(self, showing: Showing) -> Floats:
        """One for each label, or NaN. If a grader marks no steps, each has its session's score."""

        def score(label: Label) -> float | None:
            marking = showing.markings[label.session_id]
            if label.turn is None or not showing.marks_steps:
                return marking.final.score
            return marking.credits(own=self.cases.is_known).get(label.turn)

        return np.array([score(label) for label in self.cases.labels], float)

    def lengths(self) -> Floats:
        """The words that the student wrote, in the session or in the step."""

        def words(label: Label) -> int:
            turns = self.cases.sessions[label.session_id].turns
            return student_words(turns if label.turn is None else [turns[label.turn - 1]])

        return np.array([words(label) for label in self.cases.labels], float)

    def of_length(self) -> Json:
        """A count of words is on no label's scale, so it has only the figures that need none."""
        found = self._accuracy(self.lengths())
        free = {name: own for name, own in found["accuracy"].items() if name in ("auc", "r")}
        costs = dict.fromkeys(("cost", "cost_per_session", "cost_per_month"), 0.0)
        return {"name": LENGTH, **found, "accuracy": free, "unscored": 0.0, **costs}

    def of_grader(self, showing: Showing) -> Json:
        scores = self.scores(showing)
        typical = [showing.markings[each] for each in self.cases.typical]
        made_by = next((m.final.provenance for m in typical if m.final.provenance), None)
        return {
            "name": showing.name,
            "version": made_by and made_by.version,
            **self._accuracy(scores, self._intervals(showing)),
            "unscored": sum(each.final.score is None for each in typical) / len(typical),
            **({} if showing.marks_steps or self.cases.unit != "step" else _ALL_TIED),
            "mean_error": self._mean_error(showing, scores),
            **self._step_errors(showing, scores),
            **as_json(showing.probes),
            "by": self._gaps(scores),
            **self._cost(showing.usage, typical),
        }

    def differences(self, scores: Floats, others: Mapping[str, Floats]) -> Json:
        """The leading figure of these scores, less that of each of the others."""
        return {
            name: figure(paired_difference(scores, theirs, self.labels, self.students))
            for name, theirs in others.items()
        }

    def beside_labels(self, scores: Mapping[str, Floats]) -> list[Json]:
        """Each label, with what each grader gave it or None."""
        return [
            {
                "session_id": label.session_id,
                "turn": label.turn,
                "label": label.value,
                "score": {name: finite(own[row]) for name, own in scores.items()},
            }
            for row, label in enumerate(self.cases.labels)
        ]

    def disagreements(self, showing: Showing) -> list[tuple[Label, float | None]]:
        """Each label that the grader is at odds with, the furthest first, and then the unjudged."""
        scores = self.scores(showing)
        judged = np.flatnonzero(np.isfinite(scores))
        distances = np.abs(_standard(scores) - _standard(self.labels))
        apart = judged[self._at_odds(scores, judged)].tolist() if len(judged) else []
        rows = [*sorted(apart, key=lambda row: -distances[row]), *np.flatnonzero(np.isnan(scores))]
        return [(self.cases.labels[row], finite(scores[row])) for row in rows]

    def _at_odds(self, scores: Floats, judged: NDArray[np.intp]) -> NDArray[np.bool_]:
        given, labels, is_right = scores[judged], self.labels[judged], self.is_right[judged]
        if self.kind != "continuous" and shares_scale(scores, self.labels):
            return np.asarray(nearest_labels(scores, self.labels, self.kind)[judged] != labels)
        if self.kind == "binary":  # as many pass by their scores as by their labels
            return np.asarray((given > np.quantile(given, 1 - is_right.mean())) != is_right)
        return np.asarray(np.abs(_standard(given) - _standard(labels)) > _FAR_APART)

    def _calls_steps(self, showing: Showing) -> bool:
        return showing.marks_steps and self.cases.unit == "step" and self.kind == "binary"

    def _accuracy(self, scores: Floats, interval: tuple[Floats, Floats] | None = None) -> Json:
        found = accuracy(scores, self.labels, self.students, interval=interval)
        leading = next(iter(found.figures))
        figures = {name: figure(f) for name, f in found.figures.items() if f or name == leading}
        return {
            "accuracy": figures,
            "judged": found.rows,
            "students": found.students,
            "within_student": self._within_student(scores),
        }

    def _within_student(self, scores: Floats) -> Figure | None:
        """How often a student's better work outscores their worse. A tie or no score is a miss."""
        rows = defaultdict(list)
        for row, student in enumerate(self.students):
            rows[student].append(row)
        shares = [
            float(np.greater.outer(scores[own], scores[own])[is_better].mean())
            for own in rows.values()
            if (is_better := np.greater.outer(self.labels[own], self.labels[own])).any()
        ]
        return figure(share(shares))

    def _mean_error(self, showing: Showing, scores: Floats) -> Figure | None:
        if self._calls_steps(showing) or not shares_scale(scores, self.labels):
            return None
        rows = np.flatnonzero(np.isfinite(scores))
        errors = np.abs(scores - self.labels)[rows].tolist()
        found = mean(errors, [self.students[row] for row in rows])
        return figure(found and found._replace(low=max(found.low, 0)))

    def _intervals(self, showing: Showing) -> tuple[Floats, Floats] | None:
        claimed = [showing.markings[label.session_id].final.interval for label in self.cases.labels]
        if self.cases.unit == "step" or not any(claimed):
            return None
        low, high = np.array([(i.low, i.high) if i else (None, None) for i in claimed], float).T
        return low, high

    def _step_errors(self, showing: Showing, scores: Floats) -> Json:
        """Shares: of wrong steps credited, of right ones marked wrong, and of unknowable judged."""
        if not self._calls_steps(showing):
            return {}

        def called_wrongly(*, right: bool) -> Figure | None:
            rows = np.flatnonzero(np.isfinite(scores) & (self.is_right == right))
            wrongly = [is_credited(scores[row]) != right for row in rows]
            return figure(share(wrongly, [self.students[row] for row in rows]))

        guessed = [
            turn in showing.markings[session_id].credits(own=self.cases.is_known)
            for session_id, turn in self.cases.unknowable
        ]
        chats = [session_id for session_id, _ in self.cases.unknowable]
        return {
            "wrong_credited": called_wrongly(right=False),
            "right_marked_wrong": called_wrongly(right=True),
            "guessed": figure(share(guessed, chats)),
        }

    def _gaps(self, scores: Floats) -> Json:
        """As `audit` gives them. A score on another scale than the label's is standardised."""
        if not self.cases.by or len(np.unique(scores[np.isfinite(scores)])) <= 1:
            return {}
        groups = {by: [label.groups[by] for label in self.cases.labels] for by in self.cases.by}
        own = {"grader's score": scores, "its label": self.labels, "whose work": self.students}
        report = audit(
            pl.DataFrame(own | groups),
            score="grader's score",
            reference="its label",
            student="whose work",
            by=self.cases.by,
            standardise=not shares_scale(scores, self.labels),
        )
        return dict(report["by"])

    def _cost(self, whole: Usage, typical: Sequence[Marking]) -> Json:
        """In dollars, or None where a price is not known. A month includes the monitor's probes."""
        usage = sum((each.usage for each in typical), Usage())
        each = None if usage.unpriced_calls else usage.cost_usd / len(typical)
        is_bounded = each is not None and self.probe_budget < 1
        timed = [marking.seconds for marking in typical if marking.seconds is not None]
        return {
            "cost": None if whole.unpriced_calls else whole.cost_usd,
            "cost_per_session": each,
            "cost_per_month": (each or 0) * self.volume / (1 - self.probe_budget)
            if is_bounded
            else None,
            "tokens_per_session": (usage.prompt_tokens + usage.completion_tokens) / len(typical),
            "seconds_per_session": median(timed) if timed else None,
        }


def _standard(values: Floats) -> Floats:
    known = values[np.isfinite(values)]
    return np.asarray((values - known.mean()) / (known.std() or 1)) if len(known) else values
