"""The monitor: gaps between groups, probes and repeat variance, as Prometheus metrics."""

import evenhand  # noqa: F401 (keeps the imports of earlier releases working)
