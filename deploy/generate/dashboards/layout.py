"""What the dashboards share: the data source, variables and links."""

from collections.abc import Sequence
from typing import Any

from grafana_foundation_sdk.builders import dashboard as build
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.common import DataSourceRef

SOURCE = DataSourceRef("prometheus", "${datasource}")


def dashboard(
    title: str, since: str, variables: Sequence[build.QueryVariable], rows: dict[str, list[Any]]
) -> build.Dashboard:
    others = build.DashboardLink("Evenhand").type(model.DashboardLinkType.DASHBOARDS)
    made = (
        build.Dashboard(f"Evenhand / {title}")
        .uid(f"evenhand-{title.lower().replace(' ', '-')}")
        .tags(["evenhand"])
        .time(f"now-{since}", "now")
        .refresh("1m")
        .tooltip(model.DashboardCursorSync.CROSSHAIR)
        .link(others.tags(["evenhand"]).include_vars(include_vars=True))
        .with_variable(
            build.DatasourceVariable("datasource").label("Data source").type("prometheus")
        )
    )
    for chosen in variables:
        made.with_variable(chosen)
    for place, (heading, panels) in enumerate(rows.items(), 1):
        made.with_row(build.Row(heading).id(100 * place))
        for number, panel in enumerate(panels, 100 * place + 1):
            made.with_panel(panel.id(number))
    return made


def variable(name: str, label: str, series: str, *, every: bool = False) -> build.QueryVariable:
    """A choice among the values of the label `name`; with `every`, all of them at first."""
    query = f"label_values({series}, {name})"
    made = (
        build.QueryVariable(name)
        .label(label)
        .datasource(SOURCE)
        .query(query)
        .definition(query)
        .refresh(model.VariableRefresh.ON_TIME_RANGE_CHANGED)
        .sort(model.VariableSort.ALPHABETICAL_ASC)
    )
    if every:
        made.multi(multi=True).include_all(include_all=True)
        made.current(model.VariableOption(selected=True, text="All", value="$__all"))
    return made


def grader() -> build.QueryVariable:
    ours = model.VariableOption(selected=True, text="evenhand", value="evenhand")
    series = '{__name__=~"evenhand_(grader_info|gap_verdict|probe_verdict)"}'
    return variable("grader", "Grader", series).current(ours)
