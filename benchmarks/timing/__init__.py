"""What each command, route and Python function costs from cold, with the simulator.

python -m benchmarks.timing [PATTERN ...] [--size small|large] [--check]

The rows are in rows.yaml, and a pattern chooses those in which it is found. A run of every row
first names the commands and routes that have no row, and --check does only that.
"""
