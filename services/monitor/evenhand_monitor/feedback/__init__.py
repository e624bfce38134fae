"""What students say about their forecasts, by group. It never mixes with test scores."""
