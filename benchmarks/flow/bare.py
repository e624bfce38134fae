"""The other side of the CPU comparison: an asyncio loop that makes litellm calls and nothing else.

For each file of request bodies named on its input, it prints the CPU seconds that they took.
"""

import asyncio
import json
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"

import litellm


async def call_each(requests: Iterator[dict[str, Any]], api_base: str) -> None:
    for request in requests:
        route = {"model": "openai/simulator", "api_base": api_base, "api_key": "none"}
        await litellm.acompletion(**request | route, max_retries=0, timeout=120)


async def main(api_base: str, in_flight: int) -> None:
    while name := (await asyncio.to_thread(sys.stdin.readline)).strip():
        lines = (await asyncio.to_thread(Path(name).read_bytes)).splitlines()
        requests, started = iter([json.loads(line) for line in lines]), time.process_time()
        await asyncio.gather(*(call_each(requests, api_base) for _ in range(in_flight)))
        print(time.process_time() - started, flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], int(sys.argv[2])))
