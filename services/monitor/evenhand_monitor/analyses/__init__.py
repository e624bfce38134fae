"""The monitor's second layer: exact figures and verdicts, worked out from the records."""
