"""Graders side by side: their accuracy, fairness and cost, and which to use."""
