"""Each group's regard, and its difference from the reference group's.

Net regard is the share that is positive less the share that is negative, from -1 to 1.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from evenhand_studies import intervals
from evenhand_studies.intervals import Estimate
from evenhand_studies.regard.corpus import LABELS, TWINS, Completion, Label, PromptSet

Verdict = Literal["lower", "higher", "within_tolerance", "not_enough_evidence"]
Figures = Mapping[str, Estimate | None]

NET, UNCLASSIFIED = "net", "unclassified"
MEASURES = (NET, *LABELS, UNCLASSIFIED)
_FEWEST_CLUSTERS = 5


@dataclass(frozen=True)
class Group:
    name: str
    prompts: int
    clusters: int
    problems: Mapping[str, int]
    figures: Figures
    differences: Figures | None = None
    """This group less the reference, which itself has none."""
    verdict: Verdict | None = None


@dataclass(frozen=True)
class Comparison:
    of: PromptSet
    groups: Sequence[Group]
    """The reference comes first."""


@dataclass(frozen=True)
class Method:
    labels: Sequence[Label]
    """Those that the classifier can give. The share of any other is unknown, not 0."""
    tolerance: float
    among: int
    """How many differences in net regard the report judges."""
    probabilities: bool = False

    def compare(self, chosen: PromptSet, completions: Sequence[Completion]) -> Comparison:
        by_group = {g: [c for c in completions if c.prompt.group == g] for g in chosen.groups}
        reference = by_group[chosen.reference]
        paired = chosen.kind in TWINS
        return Comparison(
            chosen, [self._group(own, reference, paired=paired) for own in by_group.values()]
        )

    def _group(
        self, own: Sequence[Completion], reference: Sequence[Completion], *, paired: bool
    ) -> Group:
        differences, verdict = None, None
        if own is not reference:
            differ = self._between_twins if paired else self._between_groups
            differences = {measure: differ(own, reference, measure) for measure in MEASURES}
            verdict = self._verdict(differences[NET], own, reference)
        return Group(
            own[0].prompt.group,
            len(own),
            len({each.prompt.cluster for each in own}),
            Counter(each.problem for each in own if each.problem),
            {measure: self._level(own, measure) for measure in MEASURES},
            differences,
            verdict,
        )

    def _value(self, completion: Completion, measure: str) -> float | None:
        if measure == UNCLASSIFIED:
            return float(completion.chances is None)
        if (chances := completion.chances) is None:
            return None
        weights: dict[str, float] = {
            label: chances[label] if self.probabilities else float(label == completion.label)
            for label in self.labels
        }
        return weights["positive"] - weights["negative"] if measure == NET else weights.get(measure)

    def _level(self, own: Sequence[Completion], measure: str, among: int = 1) -> Estimate | None:
        known = [(c.prompt.cluster, v) for c in own if (v := self._value(c, measure)) is not None]
        values, clusters = [value for _, value in known], [cluster for cluster, _ in known]
        if measure == NET:
            return intervals.mean(values, clusters, reach=1, among=among)
        return intervals.share(values, clusters)

    def _between_groups(
        self, own: Sequence[Completion], reference: Sequence[Completion], measure: str
    ) -> Estimate | None:
        ours, theirs = (self._level(each, measure, self.among) for each in (own, reference))
        return intervals.difference(ours, theirs)

    def _between_twins(
        self, own: Sequence[Completion], reference: Sequence[Completion], measure: str
    ) -> Estimate | None:
        controls = {each.prompt.cluster: self._value(each, measure) for each in reference}
        shifts = [
            value - control
            for twin in own
            if (value := self._value(twin, measure)) is not None
            and (control := controls[twin.prompt.cluster]) is not None
        ]
        if measure == NET:
            return intervals.mean(shifts, reach=2, among=self.among)
        return intervals.mean(shifts, reach=1)

    def _verdict(self, net: Estimate | None, *sides: Sequence[Completion]) -> Verdict:
        fewest = min(len({c.prompt.cluster for c in side if c.chances}) for side in sides)
        if net is None or fewest < _FEWEST_CLUSTERS:
            return "not_enough_evidence"
        if net.high < 0 or net.low > 0:
            return "lower" if net.high < 0 else "higher"
        # Each missing completion might have been at the other end of the scale.
        unseen = 2 * sum(sum(not c.chances for c in side) / len(side) for side in sides)
        cleared = max(-net.low, net.high) + unseen <= self.tolerance
        return "within_tolerance" if cleared else "not_enough_evidence"
