"""Steps that the local model judges in a minute, against a release and against its bare server.

    python benchmarks/local_speed.py openings|whole --release FOLDER [--sessions N]

Each tree runs `evenhand grade` on the same MathDial dialogues, from cold. The one setting that
is changed lets a chat of any length be assessed.
Clock time is what counts here, so nothing else should be running.

`whole` takes dialogues that are long enough to be assessed. `openings` takes the first ten turns,
whose steps are model-labelled, and so also shows how many marks are right.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import dialogues
import httpx
import mathdial
import public_data

from evenhand.local import model_servers, weights
from evenhand.settings import Settings
from evenhand.transcript import Turn
from evenhand_ingest.settings import Eligibility

NANOSECONDS = 1e9


def whole(data: Path) -> list[dialogues.Labelled]:
    _, reported = mathdial.split(mathdial.load(data))
    least = Eligibility().min_messages
    long = [own.judged for pair in reported for own in pair if len(own.judged) >= least]
    return [(turns, {}) for turns in random.Random(1).sample(long, len(long))]


def openings(data: Path) -> list[dialogues.Labelled]:
    """The problem becomes the tutor's first line, since 0.3.0 has no `problems`."""
    return [
        (
            (Turn(role="tutor", text=turns[0].problems[0].text), *turns),
            {turn + 1: label for turn, label in labels.items()},
        )
        for turns, labels in dialogues.steps(data, "mathdial", tuning=False)
    ]


def event(name: str, turns: dialogues.Turns) -> dict[str, object]:
    messages = [{"role": turn.role, "text": turn.text} for turn in turns]
    return {"type": "session.ended", "session_id": name, "student_id": name, "messages": messages}


def graded(tree: Path, file: Path, chats: Sequence[dialogues.Labelled]) -> dict[str, float]:
    environment = os.environ | {"EVENHAND_MIN_MESSAGES": "1"}
    command = [tree / ".venv/bin/evenhand", "grade", file, "--model", "local", "--json"]
    began = time.monotonic()
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    minutes = (time.monotonic() - began) / 60
    results = [json.loads(line) for line in done.stdout.splitlines()]
    marks = [
        (seen["shown"] > 1 / 2, chats[int(result["session_id"])][1].get(seen["turn"]))
        for result in results
        for seen in result.get("observations") or ()
        if seen["weight"]
    ]
    written = sum(result["usage"]["completion_tokens"] for result in results if result.get("usage"))
    return {
        "minutes": minutes,
        "steps": len(marks),
        "steps a minute": len(marks) / minutes,
        "steps with a label": sum(bool(label) for _, label in marks),
        "marked as labelled": sum(label == ("right" if ok else "wrong") for ok, label in marks),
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
    parser.add_argument("chats", choices=("openings", "whole"))
    parser.add_argument("--release", type=Path, required=True, help="An installed checkout.")
    parser.add_argument("--sessions", type=int, default=8)
    public_data.add_option(parser)
    options = parser.parse_args()
    chats = {"openings": openings, "whole": whole}[options.chats](options.data)[: options.sessions]
    print("bare server", asyncio.run(bare_rates(chats[0][0][0].text)), flush=True)
    with tempfile.TemporaryDirectory() as folder:
        file, speeds = Path(folder, "sessions.jsonl"), []
        events = (event(str(number), turns) for number, (turns, _) in enumerate(chats))
        file.write_text("\n".join(map(json.dumps, events)))
        for tree in (Path(__file__).parents[1], options.release):
            print(tree, measured := graded(tree.resolve(), file, chats), flush=True)
            speeds.append(measured["steps a minute"])
    print(f"{speeds[0] / speeds[1]:.2f} times the release's steps a minute")


if __name__ == "__main__":
    main()
