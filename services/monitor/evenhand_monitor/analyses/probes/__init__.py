"""Paired probes and repeats on live traffic."""
