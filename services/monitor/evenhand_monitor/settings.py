"""The monitor's own settings, and which groups they let have a metric label."""

from collections.abc import Collection, Mapping

from pydantic import Field

from evenhand.bus.consumer import Handler, Subscription
from evenhand.bus.topology import Queue
from evenhand.fairness.settings import FairnessSettings
from evenhand.results.marks import BlindSample
from evenhand.settings import Environment

_MOST = 200
_LINGER_SECONDS = 0.25


class GapSettings(Environment):
    reference_days: int = Field(
        default=7,
        ge=0,
        description="A session is compared with a test taken within this many calendar days "
        "(UTC). A test's `valid_days` in the scale file overrides it.",
    )
    standardise_graders: tuple[str, ...] = Field(
        default=(),
        description="The names of graders whose scores are rescaled as by `EVENHAND_STANDARDISE`, "
        "while that is off.",
    )
    max_group_labels: int = Field(
        default=50,
        ge=1,
        description="The most groups of one dimension that appear in the metrics. Groups with "
        "findings come first.",
    )
    max_dimensions: int = Field(
        default=50,
        ge=1,
        description="The most dimensions, such as `race`, that the monitor follows. It keeps "
        "those with most students.",
    )
    max_grader_labels: int = Field(
        default=20, ge=1, description="The most graders that appear in the metrics."
    )
    history_wait: float = Field(
        default=30,
        ge=0,
        description="Seconds that a starting monitor spends reading its history before it begins "
        "to serve. It reads the rest between events.",
    )


class DrawSettings(BlindSample):
    blind_twice: float = Field(
        default=0.2,
        ge=0,
        le=1,
        description="The share of blind-marked sessions that a second person marks too.",
    )


_MOST_LABELS = GapSettings.model_fields["max_group_labels"].default


def shown(
    sizes: Mapping[str, int],
    settings: FairnessSettings,
    most: int = _MOST_LABELS,
    first: Collection[str] = (),
) -> set[str]:
    """The groups that get a label: those in `first`, then the largest that have enough students."""
    large = [g for g, size in sizes.items() if size >= settings.min_group_students or g in first]
    return set(sorted(large, key=lambda group: (group not in first, -sizes[group], group))[:most])


def in_batches(queue: Queue, handle: Handler) -> Subscription:
    """The monitor stores its events in batches, with one transaction for each."""
    return Subscription(queue, handle, batch=_MOST, linger=_LINGER_SECONDS)
