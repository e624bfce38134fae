"""Plant faults in the grader's own drafts, and see what is left of each after the critic.

    python benchmarks/critic.py [FILE] [--model M]

The drafts are of a file's sessions, or else of StepVerify's solutions, right and wrong by turns.
Code alone meets every fault. The critic's model meets the sound drafts and the reversed credits.
"""

import argparse
import asyncio
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean

import dialogues
import public_data

from evenhand.assessment import Observation
from evenhand.assessment.scoring import scored
from evenhand.events.internal import DraftAssessed, GradingRequested, Work
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand_critic.critic import Critic
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.settings import Eligibility
from evenhand_studies.offline import Assessor, admitted_sessions

Fault = Callable[[Observation, dialogues.Turns], Sequence[Observation]]


def changed(seen: Observation, **fields: object) -> list[Observation]:
    return [seen.model_copy(update=fields)]


def tutors_words(seen: Observation, turns: dialogues.Turns) -> list[Observation]:
    return changed(seen, quote=[turn.text for turn in turns if turn.role == "tutor"][-1])


FAULTS: dict[str, Fault] = {
    "none": lambda seen, _: [seen],
    "credit reversed": lambda seen, _: changed(
        seen,
        shown=round(1 - seen.shown, 4),
        explanation=f"The step is {'wrong' if seen.shown > 1 / 2 else 'right'}.",
    ),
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
    """In the last step whose credit is plain."""
    draft, turns = sound.draft, sound.request.turns
    place = max(n for n, seen in enumerate(draft.observations) if is_plain(seen))
    observations = list(draft.observations)
    observations[place : place + 1] = fault(observations[place], turns)
    kept = {name: getattr(draft, name) for name in ("problems", "samples", "rationale")}
    return sound.model_copy(update={"draft": scored(draft.scoring, observations, **kept)})


def is_plain(seen: Observation) -> bool:
    return bool(seen.weight) and seen.source == "model" and abs(seen.shown - 1 / 2) > 1 / 4


async def row(critic: Critic, name: str, drafts: Sequence[DraftAssessed]) -> None:
    """Errors are the mean distance from the sound draft's score, where there is still a score."""
    faulty = [planted(sound, FAULTS[name]) for sound in drafts]
    finals = [review.final for review in await asyncio.gather(*map(critic.review, faulty))]
    errors = [
        [abs(a.score - d.draft.score) for a, d in zip(arm, drafts, strict=True) if a.score]
        for arm in ([each.draft for each in faulty], finals)
    ]
    cells = (
        "Code and the model" if critic.model else "Code",
        name,
        f"{sum(final.critic_action != 'approved' for final in finals)} of {len(drafts)}",
        sum(final.score is None for final in finals),
        *(f"{fmean(each):.1f}" if each else "" for each in errors),
    )
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def requests(options: argparse.Namespace) -> list[GradingRequested]:
    if options.file:
        admitted, _ = admitted_sessions(options.file, Eligibility.load())
        return [each.event for each in admitted if isinstance(each.event, GradingRequested)]
    work = Work(session_id="benchmark", ended_at=datetime.now(UTC))
    return [
        GradingRequested(student_key="0", work=work, turns=pair[n % 2])
        for n, pair in enumerate(dialogues.solutions(options.data)[: options.drafts])
    ]


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    public_data.add_option(parser)
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--model", default="local")
    parser.add_argument("--api-base")
    parser.add_argument("--drafts", type=int, default=40)
    parser.add_argument("--replies", type=Path)
    options = parser.parse_args()
    settings = Settings.load(model=options.model, api_base=options.api_base)
    replies = ReplyCache(options.replies or settings.cache / "grading-benchmark.jsonl")
    async with Models(settings, replies) as models:
        assessor, drafts = await Assessor.open(models, GraderSettings.load()), []
        for request in requests(options):
            draft = await assessor.grader.grade(request)
            if draft.score and any(map(is_plain, draft.observations)):
                drafts.append(DraftAssessed(student_key="0", request=request, draft=draft))
        print("| Critic | Fault | Changed | No score | Error before | After |")
        print("| --- " * 6 + "|")
        for name in FAULTS:
            await row(replace(assessor.critic, model=None), name, drafts)
        for name in () if assessor.critic.model.by_probabilities else ("none", "credit reversed"):
            await row(assessor.critic, name, drafts)


if __name__ == "__main__":
    asyncio.run(main())
