"""For the person on call: whether work is flowing, and what it costs."""

from grafana_foundation_sdk.builders.dashboard import Dashboard

from deploy.generate.dashboards import layout, panels


def dashboard() -> Dashboard:
    return layout.dashboard(
        "Pipeline", "6h", [], {"Now": _now(), "Flow": _flow(), "Model": _model()}
    )


def _rate(counter: str, by: str, seconds: int = 60) -> str:
    return f"sum by ({by}) (rate(evenhand_{counter}[$__rate_interval])) * {seconds}"


def _now() -> list[object]:
    return [
        panels.figures(
            "Replicas answering",
            "Each service needs at least one.",
            {"{{job}}": 'sum by (job) (up{job=~"evenhand-.+"})'},
        ).span(9),
        panels.figures(
            "Accepted events",
            "Accepted equals finished plus pending plus dead. Unaccounted must be 0.",
            {
                "{{state}}": "max by (state) (evenhand_events)",
                "unaccounted": "max(evenhand_events_unaccounted)",
            },
        ).span(9),
        panels.figures(
            "Time",
            "How long scores have been paused (0 if they are not), and the age of the monitor's "
            "figures, which should be under a minute or two.",
            {
                "paused for": "max(evenhand_paused_seconds)",
                "figures' age": "time() - max(evenhand_monitor_updated_timestamp_seconds)",
            },
            "s",
        ).span(6),
    ]


def _flow() -> list[object]:
    buckets = _rate("assessment_latency_seconds_bucket", "le", 1)
    return [
        panels.lines(
            "Sessions a minute",
            "Finished sessions by outcome. Only `graded` ones give a student a score.",
            {"{{status}}": _rate("sessions_total", "status")},
        ),
        panels.lines(
            "From arrival to result",
            "The time within which half, 95% and 99% of live sessions were assessed.",
            {f"{q:.0%}": f"histogram_quantile({q}, {buckets})" for q in (0.5, 0.95, 0.99)},
            "s",
        ),
        panels.lines(
            "Backlog",
            "Messages waiting or in hand. The first queue that grows is the slow stage.",
            {"{{queue}}": "max by (queue) (evenhand_backlog_messages)"},
        ),
        panels.lines(
            "Age of the oldest message",
            "A line that climbs steadily is a queue that nobody is emptying.",
            {"{{queue}}": "max by (queue) (evenhand_backlog_age_seconds)"},
            "s",
        ),
        panels.lines(
            "Dead letters",
            "Messages set aside after failing. Each stays until it is requeued or discarded.",
            {"{{queue}}": "max by (queue) (evenhand_dead_letters)"},
        ),
        panels.lines(
            "Waiting for a reviewer",
            "Held sessions and appeals have a student waiting; the sample does not.",
            {"{{queue}}": "max by (queue) (evenhand_review_queue)"},
        ),
    ]


def _model() -> list[object]:
    return [
        panels.lines(
            "Calls a minute",
            "Answered calls, including probes and repeats.",
            {"{{model}}": _rate("model_calls_total", "model")},
        ),
        panels.lines(
            "Errors a minute",
            "`unavailable` delays results. `unreadable`, `refused` and `too_long` can leave a "
            "session unscored.",
            {"{{kind}}": _rate("model_errors_total", "kind")},
        ),
        panels.lines(
            "Tokens a minute",
            "`cached` is the part of `prompt` that the provider had already read.",
            {"{{kind}}": _rate("model_tokens_total", "kind")},
        ),
        panels.lines(
            "Cost",
            "At list prices; a model with no listed price shows 0. The spending alert reads the "
            "line for 24 hours.",
            {
                "an hour, {{model}}": _rate("model_cost_usd_total", "model", 3600),
                "last 24 hours": "sum(increase(evenhand_model_cost_usd_total[1d]))",
            },
            "currencyUSD",
        ),
    ]
