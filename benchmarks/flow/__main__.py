import argparse
import asyncio
import json
import logging
import tempfile
from pathlib import Path

from benchmarks import flow
from benchmarks.flow import capacity, cpu, ingest, latency, soak, tokens

RUNS = {
    "latency": latency.against_the_limit,
    "cpu": cpu.against_bare_litellm,
    "replicas": latency.against_linear,
    "ingest": ingest.against_nats_py,
    "capacity": capacity.of_each_service,
    "soak": soak.memory,
    "tokens": tokens.of_a_session,
}

parser = argparse.ArgumentParser(description=flow.__doc__)
parser.add_argument("run", choices=RUNS)
parser.add_argument("--sessions", type=int, help="each run has a default of its own")
arguments = parser.parse_args()
logging.basicConfig(format="%(asctime)s %(message)s")
logging.getLogger("benchmarks").setLevel(logging.INFO)
size = {"sessions": arguments.sessions} if arguments.sessions else {}
with tempfile.TemporaryDirectory(prefix="evenhand-flow-") as folder:
    print(json.dumps(asyncio.run(RUNS[arguments.run](Path(folder), **size)), indent=2))
