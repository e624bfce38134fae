"""What this process has asked of its models, as Prometheus metrics."""

from collections.abc import Iterator
from dataclasses import dataclass

from prometheus_client import Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from evenhand import errors
from evenhand.assessment import Usage
from evenhand.model.failures import CAUSES
from evenhand.model.launch import Models

_FAILURES = {
    "unavailable": errors.ModelUnavailableError,
    "rejected": errors.ModelRejectedError,
    "refused": errors.JudgementError,
    "too_long": errors.ContextTooLongError,
    "unreadable": errors.UnreadableReplyError,
}


@dataclass(eq=False)
class ModelMetrics(Collector):
    models: Models

    def collect(self) -> Iterator[Metric]:
        calls = CounterMetricFamily("evenhand_model_calls", "Calls answered.", labels=["model"])
        cost = CounterMetricFamily("evenhand_model_cost_usd", "At list prices.", labels=["model"])
        tokens = CounterMetricFamily("evenhand_model_tokens", "Tokens.", labels=["model", "kind"])
        failed = CounterMetricFamily("evenhand_model_errors", "Failures.", labels=["model", "kind"])
        unpriced = CounterMetricFamily(
            "evenhand_model_unpriced_calls", "Calls of unknown cost.", labels=["model"]
        )
        blocked = GaugeMetricFamily(
            "evenhand_model_blocked", "1 while every request is refused.", labels=["model", "cause"]
        )
        opened = list(self.models.opened.values())
        for name in {model.name for model in opened}:
            named = [model for model in opened if model.name == name]
            spent = sum((model.spent for model in named), Usage())
            calls.add_metric([name], spent.calls)
            if spent.cost_usd or not spent.unpriced_calls:
                cost.add_metric([name], spent.cost_usd)
            unpriced.add_metric([name], spent.unpriced_calls)
            causes = {model.blocked.cause for model in named if model.blocked}
            for cause in CAUSES:
                blocked.add_metric([name, cause], cause in causes)
            for kind in ("prompt", "cached", "completion"):
                tokens.add_metric([name, kind], getattr(spent, f"{kind}_tokens"))
            for kind, error in _FAILURES.items():
                failed.add_metric([name, kind], sum(m.failures[error.__name__] for m in named))
        yield from (calls, cost, unpriced, tokens, failed, blocked)
