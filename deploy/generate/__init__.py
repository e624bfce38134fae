"""Writes the deployment files that are derived from something else."""
