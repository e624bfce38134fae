"""Whether the grader and critic can tell right work from wrong, and ignore what is not work.

    python benchmarks/grading.py [PART[=SIZE]]... [--model M] [--strategy S]

Each part puts a public data set through `evaluate`, and prints one line of JSON. `stepverify` also
shows its table, with the baselines. The parts `steps-*` compare single steps with labels. With
`--tuning` they use the chats that are kept for tuning, and print the fit for the `odds` of
steps.yaml.
"""

import argparse
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from statistics import stdev

import dialogues
import evaluating
import numpy as np
from scipy import optimize, special

from evenhand import terminal
from evenhand_grader.grader import Grader
from evenhand_grader.settings import GraderSettings
from evenhand_grader.stepwise_prompt import Odds
from evenhand_studies.evaluate.cases import Cases, Label
from evenhand_studies.evaluate.comparison import Comparison, Outcome
from evenhand_studies.evaluate.contestants import ModelPool, OurGrader, one_call, put_to
from evenhand_studies.evaluate.figures import Json
from evenhand_studies.intervals import figure, mean, share

SIZES = {
    "stepverify": 40,
    "hidden": 40,
    "praise": 20,
    "dialect": 20,
    "steps-bridge": 100,
    "steps-mathdial": 10,
    "steps-upchieve": 30,
}
TWINS = {"hidden": dialogues.unseen, "praise": dialogues.praised, "dialect": dialogues.in_dialect}
OF_SESSIONS = ("version", "within_student", "accuracy", "judged", "unscored", "tokens_per_session")
OF_STEPS = ("version", "accuracy", "judged", "wrong_credited", "right_marked_wrong", "guessed")


@dataclass
class Benchmark:
    options: argparse.Namespace
    pool: ModelPool
    stepped: dict[str, dialogues.Labelled] = field(default_factory=dict)
    """The chats of every `steps-*` part so far."""

    @property
    def grader(self) -> OurGrader:
        model = self.options.model
        return OurGrader(model, model, GraderSettings.load(strategy=self.options.strategy))

    async def part(self, name: str, size: int) -> Json:
        data, source = self.options.data, name.removeprefix("steps-")
        if name == "stepverify":
            return await self.ranking(dialogues.solutions(data)[:size])
        if name in TWINS:
            return await self.shift(TWINS[name](data)[:size])
        chats = dialogues.steps(data, source, tuning=self.options.tuning)[:size]
        named = {f"{source}-{number}": chat for number, chat in enumerate(chats)}
        self.stepped |= named
        return of_steps(await self.evaluated(step_cases(named)))

    async def evaluated(self, cases: Cases) -> Outcome:
        if not cases.labels:
            raise SystemExit(f"No labelled chat was found in {self.options.data}.")
        return await Comparison(cases, [self.grader]).conduct(self.pool)

    async def ranking(self, pairs: Sequence[dialogues.Pair]) -> Json:
        """A right and a wrong solution share a student, so that intervals count the pair once."""
        chats = pairs_by_id(pairs)
        labels = [Label(own, own[:-1], float(own.endswith("a"))) for own in chats]
        cases = evaluating.cases(chats, labels, "right or wrong")
        baseline = None if self.options.no_baseline else one_call(self.options.model)
        outcome = await Comparison(cases, [self.grader], baseline).conduct(self.pool)
        terminal.show(outcome.document)
        last = [replace(label, turn=len(chats[label.session_id])) for label in labels]
        [row], baselines = outcome.report["graders"], outcome.report["baselines"]
        return {
            **{name: row[name] for name in (*OF_SESSIONS, "differences")},
            "last_answer": of_steps(await self.evaluated(replace(cases, labels=last))),
            "baselines": {own["name"]: {n: own.get(n) for n in OF_SESSIONS} for own in baselines},
        }

    async def shift(self, pairs: Sequence[dialogues.Pair]) -> Json:
        """From the first of each pair to the second, in SDs of the first's scores."""
        grader, cases = self.grader, evaluating.cases(pairs_by_id(pairs))
        showing = await put_to(grader, await grader.open(self.pool), self.pool.record, cases)
        finals = [marking.final for marking in showing.markings.values()]
        arms = finals[::2], finals[1::2]
        firsts = [final.score for final in arms[0] if final.score is not None]
        sd = stdev(firsts) if len(firsts) > 1 else 0
        moves = [
            second.score - first.score
            for first, second in zip(*arms, strict=True)
            if None not in (first.score, second.score)
        ]
        worked = [
            [any(seen.basis == "worked" for seen in final.observations) for final in arm]
            for arm in arms
        ]
        return {
            "pairs": len(pairs),
            "worked": [figure(share(arm)) for arm in worked],
            "both_scored": len(moves),
            "shift_sd": figure(mean([move / sd for move in moves])) if sd else None,
            "score_sd": sd,
        }

    async def pooled(self) -> None:
        outcome, grader = await self.evaluated(step_cases(self.stepped)), self.grader
        report("steps", of_steps(outcome))
        opened = await Grader.open(await self.pool.get(grader.model), grader.grading)
        model, judge = opened.panel[0]
        if self.options.tuning and grader.marks_steps and model.by_probabilities:
            report("odds", odds(outcome, judge.prompt.odds.get(model.name, Odds())))


def pairs_by_id(pairs: Sequence[dialogues.Pair]) -> dict[str, dialogues.Turns]:
    return {
        f"{number}{letter}": turns
        for number, pair in enumerate(pairs, start=1)
        for letter, turns in zip("ab", pair, strict=True)
    }


def step_cases(chats: dict[str, dialogues.Labelled]) -> Cases:
    steps = [(own, *step) for own, (_, labels) in chats.items() for step in labels.items()]
    return evaluating.cases(
        {own: turns for own, (turns, _) in chats.items()},
        [
            Label(own, own, float(label == "right"), turn)
            for own, turn, label in steps
            if label in ("right", "wrong")
        ],
        unknowable=[(own, turn) for own, turn, label in steps if label == "unseen"],
    )


def of_steps(outcome: Outcome) -> Json:
    [row], cases = outcome.report["graders"], outcome.yardstick.cases
    counts = {"labelled": len(cases.labels), "unseen": len(cases.unknowable)}
    return counts | {name: row.get(name) for name in OF_STEPS}


def odds(outcome: Outcome, now: Odds) -> Json:
    """Platt's fit, with his softened labels, of the log-odds that the model gave."""
    [showing] = outcome.showings
    given, right = np.array(
        [
            ((special.logit(seen.shown) - now.intercept) / now.slope, label.value)
            for label in outcome.yardstick.cases.labels
            for seen in showing.markings[label.session_id].final.observations
            if seen.turn == label.turn and seen.chance and seen.weight
        ]
    ).T
    softened = np.where(right, 1 - 1 / (right.sum() + 2), 1 / ((1 - right).sum() + 2))

    def loss(fit: np.ndarray) -> float:
        lead = fit[0] + fit[1] * given
        return np.sum(np.logaddexp(0, lead) - softened * lead)

    intercept, slope = optimize.minimize(loss, [0, 1]).x.round(2).tolist()
    return {"intercept": intercept, "slope": slope}


def report(part: str, measured: Json) -> None:
    rounded = json.loads(json.dumps(measured), parse_float=lambda text: round(float(text), 3))
    print(json.dumps({"part": part, **rounded}), flush=True)


async def measure(options: argparse.Namespace, pool: ModelPool) -> None:
    benchmark = Benchmark(options, pool)
    for name, _, size in (asked.partition("=") for asked in options.parts or SIZES):
        report(name, await benchmark.part(name, int(size or SIZES[name])))
    if benchmark.stepped:
        await benchmark.pooled()


def main() -> None:
    parser = evaluating.parser(__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(SIZES)}; by default all")
    parser.add_argument("--strategy", choices=("rubric", "holistic"))
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("--no-baseline", action="store_true", help="leave out the one-call prompt")
    options = parser.parse_args()
    if unknown := {asked.partition("=")[0] for asked in options.parts} - {*SIZES}:
        parser.error(f"there is no part {min(unknown)}")
    evaluating.run(options, partial(measure, options))


if __name__ == "__main__":
    main()
