"""Plant faults in the grader's own drafts, and see what is left of each after the critic.

    python benchmarks/critic.py [FILE] [--model M]

The drafts are of a file's sessions, or else of StepVerify's solutions, right and wrong by turns.
`evaluate` measures how far each score ends from the sound draft's.
Code alone meets every fault. The critic's model meets the sound drafts and the reversed credits.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import dialogues
import evaluating

from evenhand.assessment import Assessment, Observation
from evenhand.assessment.scoring import scored
from evenhand.events.internal import DraftAssessed, GradingRequested
from evenhand.probes.shipped import Session
from evenhand_critic.critic import Critic
from evenhand_grader.settings import GraderSettings
from evenhand_ingest.settings import Eligibility
from evenhand_studies.evaluate.cases import Cases, Label
from evenhand_studies.evaluate.comparison import Comparison
from evenhand_studies.evaluate.contestants import ModelPool, Opened
from evenhand_studies.intervals import written
from evenhand_studies.offline import Assessor, admitted_sessions, request_for, session_of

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


@dataclass(frozen=True)
class Reviewed:
    """A contestant that gives the sound draft with a fault in it, as a critic leaves that."""

    name: str
    drafts: Mapping[str, DraftAssessed]
    fault: Fault
    critic: Critic | None
    marks_steps = False

    async def open(self, _pool: ModelPool) -> Opened:
        async def assess(request: GradingRequested) -> tuple[Assessment, Assessment]:
            faulty = planted(self.drafts[request.work.session_id], self.fault)
            final = (await self.critic.review(faulty)).final if self.critic else faulty.draft
            return faulty.draft, final

        model = self.critic and self.critic.model
        return Opened(assess, model.gate.places if model else 1)


def sessions(options: argparse.Namespace) -> list[Session]:
    if options.file:
        events = (each.event for each in admitted_sessions(options.file, Eligibility.load())[0])
        return [session_of(event) for event in events if isinstance(event, GradingRequested)]
    pairs = dialogues.solutions(options.data)[: options.drafts]
    return [Session(str(n), str(n), pair[n % 2]) for n, pair in enumerate(pairs)]


async def measure(options: argparse.Namespace, pool: ModelPool) -> None:
    assessor = await Assessor.open(await pool.get(options.model), GraderSettings.load())
    sound, drafts = {}, {}
    for session in sessions(options):
        request = request_for(session)
        draft = await assessor.grader.grade(request)
        if draft.score and any(map(is_plain, draft.observations)):
            sound[session.session_id] = session
            drafts[session.session_id] = DraftAssessed(
                student_key=session.student_key, request=request, draft=draft
            )
    if not drafts:
        raise SystemExit("No draft has a step in which a fault can be planted.")
    labels = [Label(own, each.student_key, each.draft.score) for own, each in drafts.items()]
    cases = Cases(sound, labels, "the sound draft's score", list(sound))
    rows = [("Code", replace(assessor.critic, model=None), name) for name in FAULTS]
    if assessor.critic.model and not assessor.critic.model.by_probabilities:
        rows += [("Code and the model", assessor.critic, n) for n in ("none", "credit reversed")]
    print("| Critic | Fault | Changed | No score | Error before | After |")
    print("| --- " * 6 + "|")
    for who, critic, name in rows:
        before = Reviewed("before", drafts, FAULTS[name], None)
        after = replace(before, name="after", critic=critic)
        outcome = await Comparison(cases, [before, after]).conduct(pool)
        graders, markings = outcome.report["graders"], outcome.showings[1].markings.values()
        cells = (
            who,
            name,
            f"{sum(each.final.critic_action != 'approved' for each in markings)} of {len(drafts)}",
            len(drafts) - graders[1]["judged"],
            *(written(row["mean_error"], ".1f") for row in graders),
        )
        print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = evaluating.parser(__doc__)
    parser.add_argument("file", type=Path, nargs="?")
    parser.add_argument("--drafts", type=int, default=40)
    options = parser.parse_args()
    evaluating.run(options, partial(measure, options))


if __name__ == "__main__":
    main()
