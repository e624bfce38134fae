"""For whoever chooses a model or a prompt: what the studies last found."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from deploy.generate.dashboards import layout, panels

_RUN = 'study="$study", model="$model", variant="$variant"'


def dashboard() -> Dashboard:
    variables = [
        layout.variable("study", "Study", "evenhand_study_info"),
        layout.variable("model", "Model", 'evenhand_study_info{study="$study"}'),
        layout.variable(
            "variant", "Variant", 'evenhand_study_info{study="$study", model="$model"}'
        ),
    ]
    named = '"figure", " ", "measure", "subject"'
    columns = {
        bound.capitalize(): "max by (figure) "
        f'(label_join(evenhand_study_figure{{{_RUN}, bound="{bound}"}}, {named}))'
        for bound in ("estimate", "low", "high")
    }
    age = (
        f"max by (method, simulated) (evenhand_study_info{{{_RUN}}}) * on () group_left () "
        f"(time() - max(evenhand_study_finished_timestamp_seconds{{{_RUN}}}))"
    )
    latest = [
        panels.figures(
            "Age of the run",
            "Studies are run by hand, so a result may be older than the model that you now use. "
            "A simulated run says nothing about any model.",
            {"{{method}}; simulated: {{simulated}}": age},
            "s",
        ).span(24),
        panels.listing(
            "Figures",
            "Read each estimate with its interval, from Low to High. What could not be computed "
            "has no row. The study's own report explains each figure.",
            "figure",
            columns,
        )
        .decimals(2)
        .height(18),
    ]
    return layout.dashboard("Studies", "30d", variables, {"The latest run": latest})
