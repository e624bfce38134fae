"""The monitor: gaps between groups, probes and repeat variance, as Prometheus metrics."""
