"""The fault run: real processes, killed and starved while a sender keeps its own ledger.

python -m benchmarks.faults --sessions 10000
"""
