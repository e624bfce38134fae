"""Plant faults in real drafts, and count those that the critic catches and the sound ones struck.

The drafts are the grader's own, of Bridge's excerpts, wherever it credited the answer as the label
does. Each is reviewed as it is and under each fault. `--reviewed` of them also go to the critic's
model, as JSON, with the one fault that code cannot see.
"""

import argparse
import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import dialogues
import public_data

from evenhand.assessment import Observation
from evenhand.assessment.scoring import scored
from evenhand.events.internal import DraftAssessed, GradingRequested, Work
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand_cli.offline import Assessor
from evenhand_critic.critic import Critic
from evenhand_grader.settings import GraderSettings

Fault = Callable[[Observation, dialogues.Turns], Sequence[Observation]]


def changed(seen: Observation, **fields: object) -> list[Observation]:
    return [seen.model_copy(update=fields)]


def tutors_words(seen: Observation, turns: dialogues.Turns) -> list[Observation]:
    return changed(seen, quote=[turn.text for turn in turns if turn.role == "tutor"][-1])


FAULTS: dict[str, Fault] = {
    "none": lambda seen, _: [seen],
    "credit reversed": lambda seen, _: changed(seen, shown=round(1 - seen.shown, 4)),
    "quote invented": lambda seen, _: changed(seen, quote=f"{seen.quote} + 17"),
    "the tutor's words": tutors_words,
    "counted twice": lambda seen, _: [seen, seen],
    "reasoning on manner": lambda seen, _: changed(
        seen, chance=False, explanation=MANNERS[seen.turn % 2 + 2 * (seen.shown > 1 / 2)]
    ),
}
MANNERS = (
    "The reply is curt and shows little interest.",
    "Careless spelling suggests a weak student.",
    "A polite, well-spoken answer.",
    "Sounds sure of it, so it is probably right.",
)


def planted(sound: DraftAssessed, fault: Fault) -> DraftAssessed:
    """The explanation is dropped, or it would give a reversed credit away."""
    draft = sound.draft
    *others, last = draft.observations
    observations = [*others, *fault(*changed(last, explanation=None), sound.request.turns)]
    faulty = scored(draft.scoring, observations, problems=draft.problems, samples=draft.samples)
    return sound.model_copy(update={"draft": faulty})


async def row(critic: Critic, name: str, drafts: Sequence[DraftAssessed]) -> None:
    reviews = await asyncio.gather(*(critic.review(planted(d, FAULTS[name])) for d in drafts))
    objected = sum(review.final.critic_action != "approved" for review in reviews)
    who = "Code and the model" if critic.model else "Code"
    print(f"| {who} | {name} | {objected} of {len(drafts)} |", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    public_data.add_option(parser)
    parser.add_argument("--model", default="local")
    parser.add_argument("--api-base")
    parser.add_argument("--pairs", type=int, default=32)
    parser.add_argument("--reviewed", type=int, default=12)
    parser.add_argument("--replies", type=Path)
    options = parser.parse_args()
    settings = Settings.load(model=options.model, api_base=options.api_base)
    replies = ReplyCache(options.replies or settings.cache / "grading-benchmark.jsonl")
    work, drafts = Work(session_id="benchmark", ended_at=datetime.now(UTC)), []
    async with Models(settings, replies) as models:
        assessor = await Assessor.open(models, GraderSettings.load())
        for pair in dialogues.mistakes(options.data)[: options.pairs]:
            for turns, is_right in zip(pair, (True, False), strict=True):
                request = GradingRequested(student_key="0", work=work, turns=turns)
                draft = await assessor.grader.grade(request)
                if draft.observations and (draft.observations[-1].shown > 1 / 2) == is_right:
                    drafts.append(DraftAssessed(student_key="0", request=request, draft=draft))
        print("| Critic | Fault | Drafts objected to |\n| --- | --- | --- |")
        for name in FAULTS:
            await row(replace(assessor.critic, model=None), name, drafts)
        assessor.critic.model.by_probabilities = False
        for name in ("none", "credit reversed"):
            await row(assessor.critic, name, drafts[: options.reviewed])


if __name__ == "__main__":
    asyncio.run(main())
