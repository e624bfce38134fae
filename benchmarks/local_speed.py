"""Steps that the local model judges in a minute, against a release and against its bare server.

    python benchmarks/local_speed.py --release FOLDER [--sessions N]

Each tree runs `evenhand grade` on the same MathDial dialogues, from cold and with its defaults.
Clock time is what counts here, so nothing else should be running.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import mathdial
import public_data

from evenhand.local import model_servers, weights
from evenhand.settings import Settings

NANOSECONDS = 1e9


def event(dialogue: mathdial.Dialogue) -> dict[str, object]:
    """The problem is the tutor's first line, since 0.3.0 has no `problems`."""
    messages = [{"role": turn.role, "text": turn.text} for turn in dialogue.judged]
    ids = {"session_id": dialogue.id, "student_id": dialogue.id}
    return {"type": "session.ended", **ids, "messages": messages}


def graded(tree: Path, file: Path) -> dict[str, float]:
    folders = (tree / "shared", tree / "cli", tree / "studies", *tree.glob("services/*"))
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
    command = [sys.executable, "-m", "evenhand_cli", "grade", file, "--model", "local", "--json"]
    began = time.monotonic()
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    minutes = (time.monotonic() - began) / 60
    results = [json.loads(line) for line in done.stdout.splitlines()]
    steps = [seen for result in results for seen in result.get("observations") or ()]
    judged = sum(bool(seen["weight"]) for seen in steps)
    written = sum(result["usage"]["completion_tokens"] for result in results if result.get("usage"))
    return {
        "minutes": minutes,
        "steps": judged,
        "steps a minute": judged / minutes,
        "tokens written": written,
    }


async def bare_rates(problem: str) -> dict[str, float]:
    cache = Settings.load().cache
    file = await weights.obtain(weights.DEFAULT_MODEL, cache)
    asked = {
        "model": model_servers.SERVED_AS,
        "messages": [{"role": "user", "content": problem}],
        "options": {"num_predict": 40},
        "stream": False,
    }
    async with (
        model_servers.ollama_server(file, cache, 1) as url,
        httpx.AsyncClient(trust_env=False, timeout=900) as client,
    ):
        said = (await client.post(f"{url}/api/chat", json=asked)).raise_for_status().json()
    return {
        f"tokens {doing} a second": NANOSECONDS * said[f"{key}_count"] / said[f"{key}_duration"]
        for doing, key in (("read", "prompt_eval"), ("written", "eval"))
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", type=Path, required=True, help="A checkout to compare with.")
    parser.add_argument("--sessions", type=int, default=4)
    public_data.add_option(parser)
    options = parser.parse_args()
    _, reported = mathdial.split(mathdial.load(options.data))
    dialogues = random.Random(0).sample([d for pair in reported for d in pair], options.sessions)
    print("bare server", asyncio.run(bare_rates(dialogues[0].problem)), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        file, speeds = Path(folder, "sessions.jsonl"), []
        file.write_text("\n".join(json.dumps(event(dialogue)) for dialogue in dialogues))
        for tree in (Path(__file__).parents[1], options.release):
            print(tree, measured := graded(tree.resolve(), file), flush=True)
            speeds.append(measured["steps a minute"])
    print(f"{speeds[0] / speeds[1]:.2f} times the release's steps a minute")


if __name__ == "__main__":
    main()
