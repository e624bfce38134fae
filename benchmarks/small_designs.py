"""Compare ways of asking a small model, on the tuning part of MathDial.

    python benchmarks/small_designs.py [--model M] [--api-base URL] [--replies FILE]

Each figure is the model's answer alone, with none of code's evidence.
"""

import argparse
import asyncio
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import mathdial
import public_data
from grading import auc, share

from evenhand import math_talk
from evenhand.arithmetic import statements
from evenhand.expressions import numbers
from evenhand.math_talk import Excerpt
from evenhand.model import Conversation, ReplyCache, Request
from evenhand.model.launch import Models
from evenhand.model.replies import yes_share
from evenhand.settings import Settings
from evenhand.transcript import render
from evenhand_grader.prompts import DATA
from evenhand_grader.questions import QuestionsPrompt, results_in_setting

PROMPT = QuestionsPrompt.read(DATA / "questions.yaml")
SOLVING = (
    ("system", "Solve the problem in a few short steps, one calculation a line."),
    ("user", "3 bags hold 6 pears each. 4 are eaten. how many are left?"),
    ("assistant", "Pears at first: 3 * 6 = 18\nLeft: 18 - 4 = 14\nAnswer: 14"),
)
LONGEST = 800  # characters of a problem and its two solutions


@dataclass(frozen=True)
class Designs:
    conversation: Conversation

    async def yes(self, about: Sequence[Excerpt]) -> float:
        shown = "".join(f"\n\n{e.transcript}\n{e.reply}" for e in PROMPT.examples)
        asked = f"{render([excerpt.turn for excerpt in about])}\n\n{PROMPT.questions[0].text}"
        request = Request.yes_or_no(PROMPT.instructions + shown, asked)
        return await self.conversation.ask(request, yes_share)

    async def ranks_right(self, dialogue: mathdial.Dialogue, *, with_work: bool) -> bool:
        answers = []
        for solution in (dialogue.right_solution, dialogue.wrong_solution):
            problem, *_, given = math_talk.excerpts(dialogue.presenting(solution))
            work = [s.text for passage in given.passages for s in statements(passage)]
            result = ([p for p in given.passages if numbers(p)] or given.passages)[-1]
            shown = replace(given, passages=(*(work if with_work else ()), result))
            answers.append(await self.yes([problem, shown]))
        return answers[0] > answers[1]

    async def solves(self, dialogue: mathdial.Dialogue) -> str:
        """Whose result the model comes to by itself. A reply that is cut off comes to none."""
        problem = math_talk.excerpts(dialogue.presenting(dialogue.right_solution))[0].text
        said = (*SOLVING, ("user", f"{problem}?"))
        request = Request([{"role": role, "content": text} for role, text in said], max_tokens=130)
        reply = await self.conversation.ask(request, lambda reply: reply)
        reached = [] if reply.cut_off else numbers(reply.text)[-1:]
        solutions = {"right": dialogue.right_solution, "wrong": dialogue.wrong_solution}
        return next((k for k, s in solutions.items() if numbers(s)[-1:] == reached), "neither")

    async def turn_by_turn(self, dialogue: mathdial.Dialogue) -> list[float]:
        settings = results_in_setting(math_talk.to_judge(dialogue.judged), 3)
        return [await self.yes(about) for _, about in settings]


async def run(options: argparse.Namespace) -> dict[str, object]:
    tuning, reported = mathdial.split(mathdial.load(options.data))
    seen = {dialogue.problem_id for pair in reported for dialogue in pair}
    unseen = {d.problem_id: d for d in tuning if d.problem_id not in seen}.values()
    problems = [d for d in unseen if len(d.problem + d.right_solution + d.wrong_solution) < LONGEST]
    closest = sorted(mathdial.matched(tuning), key=lambda pair: mathdial.distance(*pair))[:12]
    settings = Settings.load(model=options.model, api_base=options.api_base)
    replies = options.replies or settings.cache / "small-designs-benchmark.jsonl"
    async with Models(settings, ReplyCache(replies)) as models:
        designs = Designs((await models.get()).conversation())
        alone = [await designs.ranks_right(d, with_work=False) for d in problems[:36]]
        worked = [await designs.ranks_right(d, with_work=True) for d in problems[:20]]
        solved = [await designs.solves(d) for d in problems[:12]]
        turns = [[await designs.turn_by_turn(d) for d in pair] for pair in closest]
    return {
        "the result alone": share(sum(alone), len(alone)),
        "the result with its calculations": share(sum(worked), len(worked)),
        "solving it first": {k: solved.count(k) for k in ("right", "wrong", "neither")},
        "AUC of the last result": auc([[each[-1] for each in pair] for pair in turns]),
        "AUC of the last three, mean": auc([[fmean(each) for each in pair] for pair in turns]),
        "AUC of the last three, worst": auc([[min(each) for each in pair] for pair in turns]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--api-base")
    public_data.add_option(parser)
    parser.add_argument("--replies", type=Path, help="where replies are kept")
    print(json.dumps(asyncio.run(run(parser.parse_args())), indent=2))


if __name__ == "__main__":
    main()
