"""The part of the monitor's page on versions, candidates, pauses and regrades.

The page needs no token, so nothing that an operator typed freely is on it, and no address.
"""

import sqlalchemy as sa
from markupsafe import Markup

from evenhand.html.pages import render
from evenhand.results import corrections
from evenhand.store import pause, versions
from evenhand_monitor.analyses.rollouts import promotion
from evenhand_monitor.records import candidates
from evenhand_monitor.records.other_services import results

_LATEST = 5


def section(connection: sa.Connection) -> Markup:
    in_force = promotion.standing(connection)
    text = render(
        __package__,
        "rollouts.html",
        in_force=in_force,
        warnings=versions.warnings_about(connection, in_force.version),
        log=in_force.log[::-1][:_LATEST],
        candidates=[own for own in candidates.listed(connection) if own.state != "retired"],
        pauses=pause.in_force(connection),
        withheld=results.withheld_drafts(connection),
        regrades=[run for run in corrections.latest_runs(connection, _LATEST) if run.sessions],
    )
    return Markup(text)  # noqa: S704 (the template escapes every value)
