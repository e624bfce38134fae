"""Run as `python -m benchmarks.whiteboards`.

Replies are cached, so a run that ran out of time goes on from where it stopped.
"""

import argparse
import asyncio
import json
import random
import re
import time
from contextlib import AsyncExitStack, suppress
from typing import Any

from scipy.stats import binomtest

from benchmarks.whiteboards import drawing, smolvlm
from evenhand.errors import JudgementError
from evenhand.local import web
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand_ingest.boards.arrival import cleaned
from evenhand_ingest.boards.transcribing import Transcriber


def bare(line: str) -> str:
    """Without what cannot change its meaning: spaces, dollar signs and a closing stop."""
    return re.sub(r"[\s$]", "", line).removesuffix(".")


def is_within(expression: str, read: list[str]) -> bool:
    """Every character, in order and with none attached, on its own line or run on with another."""
    spaced = r"[\s$]*".join(map(re.escape, bare(expression)))
    return any(re.search(rf"(?<![^\s$,;]){spaced}(?![^\s$,;.]|\.\d)", line) for line in read)


async def measured(options: argparse.Namespace) -> dict[str, Any]:
    settings = Settings.load(model=options.model or f"openai/{smolvlm.NAME}", reply_attempts=1)
    async with AsyncExitStack() as stack:
        if options.model is None:
            serving = web.serving(smolvlm.server(), web.listen("127.0.0.1", 0))
            own = {"api_base": f"{await stack.enter_async_context(serving)}/v1"}
            settings = settings.model_copy(update={**own, "model_timeout": 900})
        cache = ReplyCache(settings.cache / "benchmarks/whiteboards.jsonl")
        models = await stack.enter_async_context(Models(settings, cache))
        transcriber, boards = Transcriber.of(await models.get()), []
        for number in range(options.boards):
            if time.process_time() > 60 * options.cpu_minutes:
                break
            chance = random.Random(f"{options.seed} {number}")
            lines = drawing.work(chance)
            read = []
            with suppress(JudgementError):
                read = await transcriber.lines(cleaned(drawing.drawn(lines, chance), 10**6))
            print(json.dumps({"drawn": lines, "read": read}), flush=True)
            boards.append((lines, read))
    each = [(expression, read) for drawn, read in boards for expression in drawn]
    exact, total = sum(is_within(*pair) for pair in each), len(each)
    right = sum("".join(map(bare, drawn)) == "".join(map(bare, read)) for drawn, read in boards)
    whole = binomtest(right, len(boards))
    return {
        "model": settings.model,
        "boards": len(boards),
        "expressions": total,
        "read_exactly": exact,
        "share_read_exactly": round(exact / total, 3),
        "on_a_line_of_its_own": sum(bare(one) in map(bare, read) for one, read in each),
        "boards_wholly_right": whole.k,
        "boards_wholly_right_95": [round(end, 2) for end in whole.proportion_ci(method="wilson")],
        "boards_unreadable": sum(not read for _, read in boards),
        "note": "Made-up boards in a jittered typeface. Real handwriting was not measured.",
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--boards", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cpu-minutes", type=float, default=8)
    parser.add_argument("--model", help="any litellm name; by default SmolVLM, run here")
    print(json.dumps(asyncio.run(measured(parser.parse_args())), indent=2))
