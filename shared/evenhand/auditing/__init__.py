"""The monitor's analysis, on any table of scores."""
