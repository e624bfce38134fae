"""What is published, as Prometheus metrics. The alerts rest on these and on no page."""
