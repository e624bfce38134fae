"""Prompt tokens that llama.cpp evaluates for a session, against its transcript and questions.

    python benchmarks/prefix_caching.py [--model local:OWNER/REPO] [--api-base URL]

The counts are the server's own. They depend on the tokenizer and not on the model's size.
"""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

import httpx
import mathdial
import public_data

from evenhand.events.internal import GradingRequested, Work
from evenhand.model import Model, Reply, Request
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand.transcript import Turn, render
from evenhand_grader.settings import GraderSettings
from evenhand_studies.offline import Assessor


def overheard(model: Model) -> list[str]:
    """A list that gains each request's question, which is its last paragraph."""
    questions, complete = [], model.complete

    async def listening(request: Request, **how: Any) -> Reply:
        questions.append(request.messages[-1]["content"].rpartition("\n\n")[2])
        return await complete(request, **how)

    model.complete = listening
    return questions


async def measured(
    assessor: Assessor, sessions: Sequence[Sequence[Turn]], questions: list[str]
) -> dict[str, float]:
    """The first session is not counted: it reads the instructions, which all later ones share."""
    work, totals = Work(session_id="benchmark", ended_at=datetime.now(UTC)), Counter()
    server = assessor.grader.model.endpoint.api_base.removesuffix("/v1")
    async with httpx.AsyncClient(base_url=server, timeout=900, trust_env=False) as client:
        for number, turns in enumerate(sessions):
            questions.clear()
            request = GradingRequested(student_key="0", work=work, turns=turns)
            usage = (await assessor.assess(request)).final.usage
            once = {"content": "\n".join((render(turns), *questions))}
            tokens = (await client.post("/tokenize", json=once)).raise_for_status().json()["tokens"]
            if number:
                totals.update(calls=usage.calls, sent=usage.prompt_tokens, least=len(tokens))
                totals.update(evaluated=usage.prompt_tokens - usage.cached_tokens)
    means = {name: round(total / (len(sessions) - 1), 1) for name, total in totals.items()}
    return means | {"ratio": round(totals["evaluated"] / totals["least"], 2)}


async def run(options: argparse.Namespace) -> dict[str, object]:
    _, reported = mathdial.split(mathdial.load(options.data))
    sessions = [dialogue.judged for pair in reported for dialogue in pair]
    count = options.sessions + 1
    arms = {
        "rubric": GraderSettings(),
        "holistic, three samples": GraderSettings(strategy="holistic", samples=3, extra_samples=0),
    }
    async with Models(Settings.load(model=options.model, api_base=options.api_base)) as models:
        questions, report = overheard(await models.get()), {}
        for number, (name, settings) in enumerate(arms.items()):
            own = sessions[number * count :][:count]  # so that no arm finds another's in the cache
            report[name] = await measured(await Assessor.open(models, settings), own, questions)
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local:HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--api-base")
    parser.add_argument("--sessions", type=int, default=8, choices=range(1, 20), metavar="1..19")
    public_data.add_option(parser)
    print(json.dumps(asyncio.run(run(parser.parse_args())), indent=2))


if __name__ == "__main__":
    main()
