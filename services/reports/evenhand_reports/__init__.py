"""Reports: Progress Reports, feedback and the review queue."""
