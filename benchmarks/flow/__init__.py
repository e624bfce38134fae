"""How fast events move through real processes, and what that costs. Each run prints JSON.

python -m benchmarks.flow {latency,cpu,replicas,ingest,capacity,soak,tokens} [--sessions N]
"""
