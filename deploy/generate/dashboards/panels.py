"""Kinds of panel. Each takes a title and a sentence or two on how to read it.

Green is kept for a verdict that clears something. Whatever is unknown, or has no data, is grey.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from grafana_foundation_sdk.builders import common as options
from grafana_foundation_sdk.builders import dashboard as build
from grafana_foundation_sdk.builders import prometheus, stat, statetimeline, table, text, timeseries
from grafana_foundation_sdk.models import common
from grafana_foundation_sdk.models import dashboard as model
from grafana_foundation_sdk.models.prometheus import PromQueryFormat

from deploy.generate.dashboards.layout import SOURCE

GREY = "#8e8e8e"
Setting = model.DynamicConfigValue

# A state's place here is its code in a query. The worst come last, so `max` keeps them.
_STATES = {
    "within_tolerance": ("Within tolerance", "green"),
    "clear": ("Clear", "green"),
    "not_enough_evidence": ("Not enough evidence", GREY),
    "stale": ("Stale", GREY),
    "over_scored": ("Over-scored", "orange"),
    "under_scored": ("Under-scored", "red"),
    "found": ("Found", "red"),
}
CODES = {state: code for code, state in enumerate(_STATES, 1)}
GAP_VERDICTS = ("within_tolerance", "not_enough_evidence", "over_scored", "under_scored")
FINDINGS = ("clear", "not_enough_evidence", "found")


def coded(metric: str, matchers: str, by: str, verdicts: Sequence[str]) -> str:
    """A query whose value is the code of the verdict that is 1."""
    each = (f'({metric}{{{matchers}, verdict="{v}"}} == 1) * {CODES[v]}' for v in verdicts)
    return f"max by ({by}) ({' or '.join(each)})"


def note(title: str, markdown: str) -> text.Panel:
    return text.Panel().title(title).description(markdown).content(markdown).span(24).height(4)


def verdicts(title: str, reading: str, query: str, legend: str) -> stat.Panel:
    """A coloured tile for each series, as it stands now."""
    panel = _begun(stat.Panel(), title, reading, {legend: query}, now=True)
    return (
        _with_states(panel)
        .color_mode(common.BigValueColorMode.BACKGROUND_SOLID)
        .text_mode(common.BigValueTextMode.VALUE_AND_NAME)
        .graph_mode(common.BigValueGraphMode.NONE)
        .reduce_options(options.ReduceDataOptions().calcs(["last"]))
    )


def history(title: str, reading: str, query: str, legend: str) -> statetimeline.Panel:
    return _with_states(_begun(statetimeline.Panel(), title, reading, {legend: query}))


def spans(title: str, reading: str, query: str, legend: str) -> statetimeline.Panel:
    """A bar for the time during which each series exists."""
    panel = _begun(statetimeline.Panel(), title, reading, {legend: query})
    return panel.color_scheme(_fixed("blue")).show_value(common.VisibilityMode.NEVER)


def figures(title: str, reading: str, queries: Mapping[str, str], unit: str = "none") -> stat.Panel:
    """Present values, with no judgement in their colour."""
    return (
        _begun(stat.Panel(), title, reading, queries, now=True)
        .unit(unit)
        .color_scheme(_fixed("text"))
        .text_mode(common.BigValueTextMode.VALUE_AND_NAME)
        .graph_mode(common.BigValueGraphMode.NONE)
        .reduce_options(options.ReduceDataOptions().calcs(["last"]))
        .height(5)
    )


def lines(
    title: str, reading: str, queries: Mapping[str, str], unit: str = "short"
) -> timeseries.Panel:
    legend = options.VizLegendOptions().show_legend(show_legend=True)
    return (
        _begun(timeseries.Panel(), title, reading, queries)
        .unit(unit)
        .legend(legend.placement(common.LegendPlacement.BOTTOM))
        .tooltip(options.VizTooltipOptions().mode(common.TooltipDisplayMode.MULTI))
        .color_scheme(build.FieldColor().mode(model.FieldColorModeId.PALETTE_CLASSIC))
    )


def interval(
    title: str, reading: str, metric: str, matchers: str, tolerance: str | None = None
) -> timeseries.Panel:
    """An estimate inside its shaded interval, for a metric that has a `bound` label."""
    queries = {
        bound: f'max({metric}{{{matchers}, bound="{bound}"}})'
        for bound in ("estimate", "low", "high")
    }
    if tolerance:
        queries["tolerance above"] = f"max({tolerance})"
        queries["tolerance below"] = f"-max({tolerance})"
    unseen = [Setting("custom.lineWidth", 0), Setting("custom.showPoints", "never")]
    shade = [Setting("custom.fillBelowTo", "low"), Setting("custom.fillOpacity", 20)]
    dashed = [
        Setting("custom.lineStyle", {"fill": "dash", "dash": [8, 8]}),
        Setting("color", {"mode": "fixed", "fixedColor": GREY}),
    ]
    return (
        lines(title, reading, queries, "none")
        .decimals(2)
        .color_scheme(_fixed("blue"))
        .override_by_name("low", unseen)
        .override_by_name("high", unseen + shade)
        .override_by_regexp("/^tolerance/", dashed)
        .span(8)
    )


def listing(title: str, reading: str, key: str, columns: Mapping[str, str]) -> table.Panel:
    """A row for each value of the label `key`. A column named Verdict is coloured."""
    panel = table.Panel().title(title).description(reading).datasource(SOURCE).span(24).height(10)
    for name, query in columns.items():
        target = _query(query, name, now=True).format(PromQueryFormat.TABLE)
        panel.with_target(target)
    renamed = {f"Value #{name}": name for name in columns} | {key: key.capitalize()}
    tidy = {"excludeByName": {"Time": True}, "renameByName": renamed}
    coloured = [
        Setting("mappings", [_mapping()]),
        Setting("custom.cellOptions", {"type": "color-background", "mode": "basic"}),
    ]
    return (
        panel.with_transformation(model.DataTransformerConfig("merge", options={}))
        .with_transformation(model.DataTransformerConfig("organize", options=tidy))
        .thresholds(_all_grey())
        .no_value("–")
        .override_by_name("Verdict", coloured)
    )


def _begun(
    panel: Any, title: str, reading: str, queries: Mapping[str, str], *, now: bool = False
) -> Any:
    panel.title(title).description(reading).datasource(SOURCE).span(12).height(8)
    for place, (legend, query) in enumerate(queries.items()):
        panel.with_target(_query(query, chr(ord("A") + place), now=now).legend_format(legend))
    return panel.thresholds(_all_grey())


def _query(query: str, name: str, *, now: bool) -> prometheus.Dataquery:
    made = prometheus.Dataquery().expr(query).ref_id(name).datasource(SOURCE)
    return made.instant() if now else made.range()


def _with_states(panel: Any) -> Any:
    return panel.mappings([_mapping()]).color_scheme(_fixed(GREY)).no_value("No evidence")


def _mapping() -> model.ValueMap:
    return model.ValueMap(
        {
            str(CODES[state]): model.ValueMappingResult(words, colour, index=CODES[state])
            for state, (words, colour) in _STATES.items()
        }
    )


def _fixed(colour: str) -> build.FieldColor:
    return build.FieldColor().mode(model.FieldColorModeId.FIXED).fixed_color(colour)


def _all_grey() -> build.ThresholdsConfig:
    """Grafana's own default is green, which it also paints on "No data"."""
    steps = [model.Threshold(None, GREY)]
    return build.ThresholdsConfig().mode(model.ThresholdsMode.ABSOLUTE).steps(steps)
