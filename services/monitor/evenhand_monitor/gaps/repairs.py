"""The findings that no longer stand, as their sessions were regraded and the harm has gone."""

from collections import defaultdict
from datetime import datetime

import sqlalchemy as sa

from evenhand.store.tables.incidents import incidents
from evenhand.store.tables.monitor import incident_findings

Repaired = dict[tuple[str, str, str], datetime]
"""When each was repaired, by version, dimension and group."""

_ENDINGS = (
    sa.select(incidents, incident_findings.c.dimension, incident_findings.c.group_name)
    .join_from(incidents, incident_findings)
    .order_by(incidents.c.id)
)


def by_grader(connection: sa.Connection) -> dict[str, Repaired]:
    """Only the latest incident about the same thing counts."""
    found: dict[str, Repaired] = defaultdict(dict)
    for row in connection.execute(_ENDINGS):
        key = row.version, row.dimension, row.group_name
        found[row.grader].pop(key, None)
        if row.ending == "repaired":
            found[row.grader][key] = row.ended_at
    return dict(found)
