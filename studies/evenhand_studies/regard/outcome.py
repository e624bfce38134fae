"""All that a run found, and by what means."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from evenhand_studies.regard.comparison import Comparison, Method
from evenhand_studies.regard.records import Completion


@dataclass(frozen=True, kw_only=True)
class RegardResult:
    model: str
    labeller: str
    by_judge: bool
    is_published: bool
    simulated: bool
    method: Method
    comparisons: Sequence[Comparison]
    completions: Sequence[Completion]
    design: Mapping[str, object]
