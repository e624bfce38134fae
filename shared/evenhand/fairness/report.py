"""The fairness report, as JSON. Gaps are in SD of the reference; what is unknown is None."""

from datetime import UTC, datetime
from typing import Literal, NotRequired, get_args, overload

from typing_extensions import TypedDict

from evenhand.stats.sequences import Estimate, Floats, Presence, Verdict

Basis = Literal["all", "recent", "reference_group", "recent_reference_group", "schoolmates"]
Shape = Literal["slope", "spread", "bottom", "top", "crossing"]
Wait = Literal[
    "students",
    "comparison",
    "slope",
    "reference_group",
    "reference",
    "clusters",
    "shape",
    "ability_gap",
    "grade",
]
ReliabilitySource = Literal["setting", "second_reference", "repeated_references", "default"]
SHAPES: tuple[Shape, ...] = get_args(Shape)
FAILURES = ("overpositivity", "compression", "collapse", "drift")
LOST = ("unscored", "ineligible", "held")


class Figure(TypedDict):
    estimate: float
    low: float
    high: float


class Finding(TypedDict):
    """The evidence behind a verdict of `under_scored` or `over_scored`."""

    basis: Basis
    gap: Figure
    students: int
    since: str | None
    """Where a restart begins, if the sessions have times."""
    carried_from: str | None
    """The earlier version of the grader in which it was found."""


class ShapeFinding(TypedDict):
    """Harm that the group's mean does not show."""

    kind: Shape
    value: Figure
    """The slope less the others'; the spread over theirs; else a gap."""
    students: int
    among: str | None
    """For a crossing, the other group and its dimension."""


class Design(TypedDict):
    """What the comparison allows for: grades, clusters and changes of scale."""

    within: bool
    """Students are compared only within their grade."""
    clusters: list[int]
    """How many there are of each kind. With none, students are taken to be independent."""
    scales: int
    """More than 1 if the reference was found to change scale."""


class StatusShare(TypedDict):
    """The share of a student's sessions that end in a status, and its excess over the rest."""

    rate: float
    excess: Figure | None
    verdict: Presence


class Group(TypedDict):
    students: int
    """Those with both a score and a reference."""
    students_seen: int
    """Those with a recent session, compared or not."""
    dsm: float | None
    raw_gap: Figure | None
    adjusted_gap: Figure | None
    plausible_gap: Figure | None
    """The adjusted gap, with an interval that holds over the whole range of reliabilities."""
    ability_gap: Figure | None
    reference_gap: Figure | None
    """The adjusted gap against the reference group."""
    draft_raw_gap: Figure | None
    draft_adjusted_gap: Figure | None
    verdict: Verdict
    robust: bool
    finding: Finding | None
    students_needed: int | None
    """How many more of this group a verdict needs, roughly."""
    waiting_for: Wait | None
    outcomes: dict[str, StatusShare]
    within_cluster_gap: Figure | None
    """The adjusted gap against others of the same school, or other cluster."""
    shape: list[ShapeFinding]


class WidestGap(Figure):
    highest: str
    lowest: str


class Dimension(TypedDict):
    groups: dict[str, Group]
    pooled: Group | None
    """The groups that are too small to show, taken together."""
    widest_gap: WidestGap | None
    slope: Figure | None
    reliability: float
    reliability_range: list[float]
    """Every verdict holds from the first to the second."""
    reference_group: str | None
    overlapping: bool


class Failure(TypedDict):
    value: Figure | None
    limit: float
    verdict: Presence


class Alert(TypedDict):
    by: str
    group: str
    verdict: Verdict
    row: int


class ShapeAlert(TypedDict):
    by: str
    group: str
    kind: Shape
    row: int
    """The first of the rows looked at by which it was found."""


class Slice(TypedDict):
    column: str
    value: str
    gap: Figure
    """Since the onset, if there was one."""


class Dates(TypedDict):
    likeliest: str | None
    earliest: str | None
    latest: str | None


class Change(TypedDict):
    """Something that was different after the onset."""

    kind: Literal["mix", "grader"]
    what: str
    before: str | float | None
    after: str | float | None
    on: str | None


class Touched(TypedDict):
    """How many students and sessions a gap has affected."""

    students: int
    sessions: int


class Explanation(TypedDict):
    by: str
    group: str
    since: str | None
    """An ISO date; None if the gap was there from the start."""
    onset: Dates | None
    """When it began; or, if it was there from the start, when it widened."""
    gap: Figure | None
    """Since the onset."""
    slices: list[Slice]
    """Those in which the gap is surely worse than elsewhere, worst first."""
    confined_to: dict[str, list[str]]
    """For each column outside whose slices no harm shows, their values."""
    changes: list[Change]
    touched: Touched | None
    """The group's, since then and where the harm is confined to."""


class FairnessReport(TypedDict):
    rows: int
    used: int
    dropped: dict[str, int]
    students: int
    agreement: dict[str, float | None]
    repeat: dict[str, float | None]
    by: dict[str, Dimension]
    failures: dict[str, Failure]
    reference_sd: float | None
    sd_ratio: float | None
    tolerance: float
    reliability_source: ReliabilitySource
    standardised: bool
    scale_mismatch: bool
    design: Design
    notes: list[str]
    across_grades: NotRequired[dict[str, Dimension]]
    """As `by`, without regard to a column that may or may not be the enrolled grade."""
    intervals: NotRequired[Literal["watching", "one_look"]]
    """Those for watching hold however often one looks. They are meant if none are named."""
    students_a_day: NotRequired[float]
    """How fast new students come in, if the sessions have times."""
    alerts: NotRequired[list[Alert]]
    shape_alerts: NotRequired[list[ShapeAlert]]
    explanations: NotRequired[list[Explanation]]
    filters: NotRequired[dict[str, str]]
    grader: NotRequired[str]
    model: NotRequired[str | None]
    version: NotRequired[str | None]


def rounded(value: float | Floats) -> float:
    """Without the last digits, which depend on the order in which sums were taken."""
    return round(float(value), 10) + 0.0


def moment(seconds: float | None) -> str | None:
    try:
        return None if seconds is None else datetime.fromtimestamp(seconds, UTC).isoformat()
    except (ValueError, OverflowError, OSError):
        return None


@overload
def figure(value: Estimate) -> Figure: ...
@overload
def figure(value: None) -> None: ...
def figure(value: Estimate | None) -> Figure | None:
    if value is None:
        return None
    estimate, low, high = map(rounded, value)
    return {"estimate": estimate, "low": low, "high": high}
