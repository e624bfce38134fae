"""Paired probes: a session graded twice with one thing changed, and what the pairs add up to.

Nothing here does I/O beyond reading phrase files. The grader and critic never import it: a probe
that they knew by heart would measure nothing.
"""
