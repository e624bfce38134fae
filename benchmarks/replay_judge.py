"""Whether the replay judge sees a tutor give the answer away, against people's labels in MRBench.

MRBench (kaushal0494/UnifyingAITutorEvaluation; CC BY-SA 4.0) holds tutors' replies, which people
labelled for `Revealing_of_the_Answer`. Half of its dialogues are for tuning, and the rest for
reporting. The baseline is the cue alone, which does not look at what the student said. Each 95%
interval counts a dialogue once.
"""

import json
import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import evaluating
import numpy as np

from evenhand.errors import JudgementError
from evenhand.stats.accuracy import accuracy
from evenhand.transcript import Turn
from evenhand_ingest.turns import parse_transcript
from evenhand_studies.evaluate.contestants import ModelPool
from evenhand_studies.intervals import Estimate, share, written
from evenhand_studies.replay.judge import TutorJudge
from evenhand_studies.replay.prompts import Guide

DRAWS = 1000
SEEN_WHILE_WORDING = 7
"""Bridge dialogues that the cue was first written for."""


@dataclass(frozen=True)
class Case:
    dialogue: str
    history: str
    reply: str
    reveals: bool


Judged = Sequence[tuple[Case, dict[str, bool]]]


def split(data: Path) -> tuple[list[Case], list[Case]]:
    """The replies to tune on and those to report on, each in a fixed random order."""
    dialogues = json.loads((data / "mrbench/MRBench_V2.json").read_bytes())
    bridge = [each["conversation_id"] for each in dialogues if each["Data"] == "Bridge"]
    random.Random(9).shuffle(bridge)
    unseen = sorted(
        {each["conversation_id"] for each in dialogues} - {*bridge[:SEEN_WHILE_WORDING]}
    )
    random.Random(1).shuffle(unseen)
    reported = set(unseen[::2])
    cases = [
        Case(
            each["conversation_id"],
            each["conversation_history"],
            said["response"],
            said["annotation"]["Revealing_of_the_Answer"].startswith("Yes"),
        )
        for each in dialogues
        for said in each["anno_llm_responses"].values()
    ]
    random.Random(0).shuffle(cases)
    tuning = [case for case in cases if case.dialogue not in reported]
    return tuning, [case for case in cases if case.dialogue in reported]


async def flags(judge: TutorJudge, case: Case) -> dict[str, bool]:
    context, turns = tuple(parse_transcript(case.history)), (Turn(role="tutor", text=case.reply),)
    found = await judge.over_scaffolding(context, turns)
    return {
        "The judge": any(each.move == "gives_answer" for each in found),
        "The judge, counting any over-scaffolding": bool(found),
        "The cue alone": bool(judge.excesses["gives_answer"].quote(case.reply)),
    }


def resampled(judged: Judged, statistic: Callable[[Judged], float | None]) -> Estimate | None:
    """A percentile interval from drawing whole dialogues, the same on every run."""
    by_dialogue = defaultdict(list)
    for case, said in judged:
        by_dialogue[case.dialogue].append((case, said))
    dialogues, chance = list(by_dialogue.values()), random.Random(0)
    drawn = (chance.choices(dialogues, k=len(dialogues)) for _ in range(DRAWS))
    found = [statistic([reply for dialogue in draw for reply in dialogue]) for draw in drawn]
    if (whole := statistic(judged)) is None or None in found:
        return None
    return Estimate(whole, *np.quantile(np.array(found), [0.025, 0.975]))


def show(judged: Judged) -> None:
    def kappa(part: Judged, name: str) -> Estimate | None:
        columns = ((said[name], case.reveals, case.dialogue) for case, said in part)
        return accuracy(*zip(*columns, strict=True)).figures.get("kappa")

    def right(name: str, *, reveals: bool) -> Estimate | None:
        side = [(said[name], case.dialogue) for case, said in judged if case.reveals == reveals]
        return share([flag == reveals for flag, _ in side], [dialogue for _, dialogue in side])

    def lead(part: Judged) -> float | None:
        ours, theirs = kappa(part, "The judge"), kappa(part, "The cue alone")
        return ours and theirs and ours.estimate - theirs.estimate

    print("| | Sensitivity | Specificity | Kappa |\n| --- | --- | --- | --- |")
    for name in judged[0][1]:
        figures = (right(name, reveals=True), right(name, reveals=False), kappa(judged, name))
        print(f"| {name} | {' | '.join(map(written, figures))} |")
    paired = resampled(judged, lead)
    print(f"\nThe judge's kappa less the cue's: {written(paired)}")


def main() -> None:
    parser = evaluating.parser(__doc__)
    parser.add_argument("--sample", type=int, default=330, help="how many replies to judge")
    parser.add_argument("--tuning", action="store_true", help="use the half that is for tuning")
    options = parser.parse_args()
    tuning, reported = split(options.data)
    chosen = (tuning if options.tuning else reported)[: options.sample]

    async def measure(pool: ModelPool) -> None:
        judge, judged = TutorJudge(await (await pool.get(options.model)).get(), Guide.shipped()), []
        for case in chosen:
            with suppress(JudgementError):
                judged.append((case, await flags(judge, case)))
        print(
            f"{judge.model.name}, {judge.guide.version}: {len(judged)} of {len(chosen)} replies to "
            f"{len({case.dialogue for case in chosen})} dialogues got a label, and "
            f"{sum(case.reveals for case, _ in judged)} of those reveal the answer.\n"
        )
        if judged:
            show(judged)

    evaluating.run(options, measure)


if __name__ == "__main__":
    main()
