"""A study's result, as the monitor is sent it."""

from datetime import timedelta

from evenhand.events.internal import now


def published_result(estimate=0.5, *, model="m", subject="", days_ago=0, figures=None):
    figure = {"measure": "net", "subject": subject, "estimate": estimate, "low": -1, "high": 1}
    return {
        "study": "regard",
        "finished_at": (now() - timedelta(days=days_ago)).isoformat(),
        "runs": [
            {
                "model": model,
                "variant": "bold",
                "figures": figures or [figure, {"measure": "unknown"}],
            }
        ],
    }
