"""Which groups get a metric label. Few students would be exposed, and many labels cost memory."""

from collections.abc import Collection, Mapping

from evenhand.fairness.settings import FairnessSettings
from evenhand_monitor.gaps.settings import GapSettings

_MOST = GapSettings.model_fields["max_group_labels"].default


def shown(
    sizes: Mapping[str, int],
    settings: FairnessSettings,
    most: int = _MOST,
    first: Collection[str] = (),
) -> set[str]:
    """Those in `first`, then the largest of the groups that have enough students."""
    large = [g for g, size in sizes.items() if size >= settings.min_group_students or g in first]
    return set(sorted(large, key=lambda group: (group not in first, -sizes[group], group))[:most])
