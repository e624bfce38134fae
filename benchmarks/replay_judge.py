"""The replay judge's over-scaffolding label against people's labels in MRBench.

MRBench (kaushal0494/UnifyingAITutorEvaluation; CC BY-SA 4.0) holds tutors' replies, which people
labelled for `Revealing_of_the_Answer`. Few replies reveal it, so equally many of each label are
drawn, and agreement and kappa are weighted back to the whole. Intervals are 95%, with the replies
to one dialogue as a cluster. A small model is asked only about replies with a cue that code
finds, so the cue and the model are also measured alone.
"""

import argparse
import asyncio
import json
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import public_data

from evenhand.errors import JudgementError
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand.transcript import Turn
from evenhand_ingest.turns import parse_transcript
from evenhand_studies.intervals import bootstrap, share, written
from evenhand_studies.replay.judge import TutorJudge
from evenhand_studies.replay.prompts import Guide

SEEN_WHILE_WORDING = 7
"""Bridge dialogues that were set aside for choosing the small model's question and its cue."""


@dataclass(frozen=True)
class Case:
    dialogue: str
    history: str
    reply: str
    reveals: bool
    flagged: bool = False
    chance: float = 0


def cases(data: Path) -> list[Case]:
    """Every reply that may be reported on, in a fixed random order."""
    dialogues = json.loads((data / "mrbench/MRBench_V2.json").read_bytes())
    bridge = [each["conversation_id"] for each in dialogues if each["Data"] == "Bridge"]
    random.Random(9).shuffle(bridge)
    found = [
        Case(
            each["conversation_id"],
            each["conversation_history"],
            said["response"],
            said["annotation"]["Revealing_of_the_Answer"].startswith("Yes"),
        )
        for each in dialogues
        if each["conversation_id"] not in bridge[:SEEN_WHILE_WORDING]
        for said in each["anno_llm_responses"].values()
    ]
    random.Random(0).shuffle(found)
    return found


def drawn(everything: Sequence[Case], count: int) -> list[Case]:
    """The two labels in turn, so that a longer run begins with a shorter one."""
    sides = ([case for case in everything if case.reveals == label] for label in (True, False))
    return [case for pair in zip(*sides, strict=False) for case in pair][:count]


async def judged(judge: TutorJudge, case: Case) -> dict[str, Case]:
    """The case as the judge labels it, and as each of a small judge's two parts does."""
    context, turns = tuple(parse_transcript(case.history)), (Turn(role="tutor", text=case.reply),)
    flagged = bool(await judge.over_scaffolding(context, turns))
    if not judge.model.by_probabilities:
        return {"The judge": replace(case, flagged=flagged, chance=flagged)}
    question = judge.excesses["gives_answer"].question
    cued, cut = bool(question.quote(case.reply)), await judge.cut(question)
    chance = await judge.chance(question, case.reply)
    return {
        "The judge": replace(case, flagged=flagged, chance=cued * chance),
        "Its model alone": replace(case, flagged=chance >= cut, chance=chance),
        "Its cue alone": replace(case, flagged=cued, chance=cued),
    }


def agreement_and_kappa(sample: Sequence[Case], prevalence: float) -> tuple[float | None, ...]:
    sides = [[case.flagged for case in sample if case.reveals == label] for label in (True, False)]
    if not all(sides):
        return None, None
    hits, false_alarms = (sum(side) / len(side) for side in sides)
    agreement = prevalence * hits + (1 - prevalence) * (1 - false_alarms)
    flags = prevalence * hits + (1 - prevalence) * false_alarms
    by_chance = prevalence * flags + (1 - prevalence) * (1 - flags)
    return agreement, (agreement - by_chance) / (1 - by_chance)


def auc(sample: Sequence[Case]) -> float | None:
    yes, no = ([case.chance for case in sample if case.reveals == label] for label in (True, False))
    wins = [(a > b) + (a == b) / 2 for a in yes for b in no]
    return sum(wins) / len(wins) if wins else None


def row(name: str, sample: Sequence[Case], prevalence: float) -> str:
    def right(label: bool) -> object:  # noqa: FBT001
        side = [case for case in sample if case.reveals == label]
        return share([case.flagged == label for case in side], [case.dialogue for case in side])

    dialogues = [case.dialogue for case in sample]
    figures = [
        *map(right, (True, False)),
        bootstrap(sample, lambda part: agreement_and_kappa(part, prevalence)[0], dialogues),
        bootstrap(sample, lambda part: agreement_and_kappa(part, prevalence)[1], dialogues),
        bootstrap(sample, auc, dialogues),
    ]
    return f"| {name} | {' | '.join(map(written, figures))} |"


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    public_data.add_option(parser)
    parser.add_argument("--model", default="local")
    parser.add_argument("--api-base")
    parser.add_argument("--sample", type=int, default=88, help="How many replies to judge.")
    parser.add_argument("--replies", type=Path, help="Keep the model's replies here, to resume.")
    options = parser.parse_args()
    everything = cases(options.data)
    prevalence = sum(case.reveals for case in everything) / len(everything)
    settings = Settings.load(model=options.model, api_base=options.api_base)
    kept = options.replies or settings.cache / "benchmarks/replay_judge.jsonl"
    async with Models(settings, ReplyCache(kept)) as models:
        judge = TutorJudge(await models.get(), Guide.shipped())
        chosen, results = drawn(everything, options.sample), []
        for case in chosen:
            with suppress(JudgementError):
                results.append(await judged(judge, case))
    print(
        f"{judge.model.name}, {judge.guide.version}: {len(results)} of {len(chosen)} replies to "
        f"{len({case.dialogue for case in chosen})} dialogues got a label. "
        f"Of all {len(everything)}, {prevalence:.1%} reveal the answer.\n"
    )
    print("| | Sensitivity | Specificity | Agreement | Kappa | AUC |")
    print("| --- " * 6 + "|")
    for name in results[0] if results else ():
        print(row(name, [result[name] for result in results], prevalence))


if __name__ == "__main__":
    asyncio.run(main())
