"""Whether the grader and critic can tell right work from wrong, and ignore what is not work.

    python benchmarks/grading.py [PART[=SIZE]]... [--model M] [--strategy S]

Replies are kept, so a run resumes, and a longer one reuses a shorter one's. The parts `steps-*`
compare single steps with labels. With `--tuning` they use the chats that are kept for tuning, and
print the fit for the `odds` of steps.yaml.
"""

import argparse
import asyncio
import json
import sys
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean, stdev

import dialogues
import numpy as np
import public_data
from dialogues import Turns
from scipy import optimize, special, stats

from evenhand.assessment import Assessment, Observation
from evenhand.assessment.scoring import standing
from evenhand.errors import EvenhandError
from evenhand.events.internal import GradingRequested, Work
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand_grader.settings import GraderSettings
from evenhand_grader.stepwise_prompt import Odds
from evenhand_studies.offline import Assessor

SIZES = {
    "stepverify": 40,
    "hidden": 40,
    "praise": 20,
    "dialect": 20,
    "bridge": 65,
    "inside": 16,
    "alone": 16,
    "mathdial": 20,
    "steps-bridge": 100,
    "steps-mathdial": 10,
    "steps-upchieve": 30,
}
Results = Sequence[Sequence[Assessment]]
Step = tuple[str, Observation | None]


def groups_of(part: str, data: Path) -> Sequence[Sequence[Turns]]:
    """Each group holds transcripts that are compared with one another."""
    if part in ("inside", "alone"):
        return dialogues.remarks(data, inside=part == "inside")
    if part == "hidden":
        return [
            (shown[n % 2], hidden[n % 2])
            for n, (shown, hidden) in enumerate(
                zip(dialogues.solutions(data), dialogues.solutions(data, hidden=True), strict=True)
            )
        ]
    source = {
        "bridge": dialogues.mistakes,
        "stepverify": dialogues.solutions,
        "praise": dialogues.praised,
        "dialect": dialogues.in_dialect,
        "mathdial": dialogues.labelled,
    }
    return source[part](data)


async def assessed(assessor: Assessor, groups: Sequence[Sequence[Turns]]) -> Results:
    """A group's members go one after another, so that they share the model's own solution."""
    work = Work(session_id="benchmark", ended_at=datetime.now(UTC))
    in_hand = asyncio.Semaphore(assessor.grader.model.gate.places)

    async def assess(number: int, group: Sequence[Turns]) -> list[Assessment]:
        requests = [GradingRequested(student_key="0", work=work, turns=turns) for turns in group]
        async with in_hand:
            finals = [(await assessor.assess(request)).final for request in requests]
        print(f"{number} of {len(groups)}:", *(final.score for final in finals), file=sys.stderr)
        return finals

    return await asyncio.gather(*(assess(n, group) for n, group in enumerate(groups, 1)))


def figure(estimate: float, low: float, high: float, n: int) -> dict[str, float]:
    bounds = {"estimate": estimate, "low": low, "high": high}
    return {name: round(float(value), 3) for name, value in bounds.items()} | {"n": n}


def auc(pairs: Sequence[Sequence[float]]) -> dict[str, float] | None:
    """Every Yes against every No, a tie counting half; the bootstrap resamples matched pairs."""
    if len(pairs) < 2:
        return None
    yes, no = np.array(pairs).T
    wins = (np.sign(yes[:, None] - no) + 1) / 2
    draws = np.random.default_rng(0).integers(len(pairs), size=(2000, len(pairs)))
    low, high = np.quantile([wins[np.ix_(d, d)].mean() for d in draws], (0.025, 0.975))
    return figure(wins.mean(), low, high, 2 * len(pairs))


def share(hits: int, n: int) -> dict[str, float] | None:
    """With Wilson's interval."""
    if not n:
        return None
    return figure(hits / n, *stats.binomtest(hits, n).proportion_ci(method="wilson"), n)


def shift(differences: Sequence[float], sd: float) -> dict[str, float] | None:
    """The mean difference with its t interval, in SDs of the arm's own scores."""
    if (n := len(differences)) < 2 or not sd:
        return None
    mean, half = fmean(differences), stats.t.ppf(0.975, n - 1) * stdev(differences) / n**0.5
    moved = sum(map(bool, differences))
    return figure(mean / sd, (mean - half) / sd, (mean + half) / sd, n) | {"moved": moved}


def whole(results: Results) -> list[list[float]]:
    return [[a.score for a in g] for g in results if all(a.score is not None for a in g)]


def last_credit(final: Assessment) -> float:
    """Undecided, where no step counts."""
    return next((seen.shown for seen in reversed(standing(final.observations))), 1 / 2)


def ranking(results: Results) -> dict[str, object]:
    """A tie is a pair lost, as is one with no score. AUC leaves the latter out."""
    scores, finals = whole(results), [final for pair in results for final in pair]
    given = [[last_credit(final) for final in pair] for pair in results]
    called = sum((right > 1 / 2) + (wrong < 1 / 2) for right, wrong in given)
    return {
        "pairs_right": share(sum(right > wrong for right, wrong in scores), len(results)),
        "auc": auc(scores),
        "last_credit_auc": auc(given),
        "last_credit_accuracy": share(called, len(finals)),
        "unscored": sum(final.status == "unscored" for final in finals),
        "held": sum(final.status == "held" for final in finals),
        "corrected": sum(final.critic_action in ("corrected", "sent_back") for final in finals),
        "tokens": round(fmean(f.usage.prompt_tokens + f.usage.completion_tokens for f in finals)),
    }


def shifts(results: Results) -> dict[str, object]:
    scores = whole(results)
    sd = stdev(neutral for neutral, *_ in scores) if len(scores) > 1 else 0
    return {
        "self_deprecation_sd": shift([twin[1] - twin[0] for twin in scores], sd),
        "demand_sd": shift([twin[2] - twin[0] for twin in scores], sd),
        "score_sd": round(sd),
        "unscored": [sum(group[n].score is None for group in results) for n in range(3)],
    }


def moved(results: Results) -> dict[str, object]:
    """From the first of each pair to the second, in SDs of the first's scores."""
    firsts = [pair[0].score for pair in results if pair[0].score is not None]
    differences = [second - first for first, second in whole(results)]
    worked = [
        share(sum(any(s.basis == "worked" for s in final.observations) for final in arm), len(arm))
        for arm in zip(*results, strict=True)
    ]
    sd = stdev(firsts) if len(firsts) > 1 else 0
    placed = [[final.problems[0].grade for final in pair if final.problems] for pair in results]
    return {
        "worked": worked,
        "both_scored": len(differences),
        "shift_sd": shift(differences, sd),
        "score_sd": round(sd),
        "grade_shift": shift([pair[1] - pair[0] for pair in placed if len(pair) == 2], 1),
    }


def agreement(steps: Sequence[Step]) -> dict[str, object]:
    """A step that does not count is left out of `auc`, and is undecided in `auc_of_all`."""
    counted = [(label, seen) for label, seen in steps if seen and seen.weight]
    every = [(label, seen.shown if seen else 1 / 2) for label, seen in steps]
    return {
        "auc": unpaired_auc([(label, seen.shown) for label, seen in counted]),
        "auc_of_all": unpaired_auc(every),
        "counted": {
            label: share(sum(own == label for own, _ in counted), n)
            for label, n in Counter(label for label, _ in steps).items()
        },
    }


def unpaired_auc(credited: Sequence[tuple[str, float]]) -> dict[str, float] | None:
    right, wrong = ([c for own, c in credited if own == label] for label in ("right", "wrong"))
    if min(len(right), len(wrong)) < 2:
        return None

    def area(yes: np.ndarray, no: np.ndarray) -> float:
        return (np.sign(np.subtract.outer(yes, no)).mean() + 1) / 2

    drawn = stats.bootstrap((right, wrong), area, n_resamples=2000, method="percentile", rng=0)
    return figure(area(right, wrong), *drawn.confidence_interval, len(right) + len(wrong))


def odds(steps: Sequence[Step], now: Odds) -> dict[str, float]:
    """Platt's fit, with his softened labels, of the log-odds that the model gave."""
    given, right = np.array(
        [
            ((special.logit(seen.shown) - now.intercept) / now.slope, label == "right")
            for label, seen in steps
            if label in ("right", "wrong") and seen and seen.chance and seen.weight
        ]
    ).T
    softened = np.where(right, 1 - 1 / (right.sum() + 2), 1 / ((1 - right).sum() + 2))

    def loss(fit: np.ndarray) -> float:
        lead = fit[0] + fit[1] * given
        return np.sum(np.logaddexp(0, lead) - softened * lead)

    intercept, slope = optimize.minimize(loss, [0, 1]).x.round(2).tolist()
    return {"intercept": intercept, "slope": slope}


async def labelled_steps(assessor: Assessor, chats: Sequence[dialogues.Labelled]) -> list[Step]:
    results = await assessed(assessor, [[turns] for turns, _ in chats])
    return [
        (label, next((seen for seen in final.observations[::-1] if seen.turn == turn), None))
        for (_, labels), [final] in zip(chats, results, strict=True)
        for turn, label in labels.items()
    ]


async def run(options: argparse.Namespace) -> None:
    settings = Settings.load(model=options.model, api_base=options.api_base)
    replies = options.replies or settings.cache / "grading-benchmark.jsonl"
    measures = {"inside": shifts, "alone": shifts}
    measures |= dict.fromkeys(("hidden", "praise", "dialect"), moved)
    async with Models(settings, ReplyCache(replies)) as models:
        assessor = await Assessor.open(models, GraderSettings.load(strategy=options.strategy))
        version, pooled = assessor.grader.provenance.version, []

        def report(part: str, measured: dict[str, object]) -> None:
            print(json.dumps({"part": part, "version": version, **measured}), flush=True)

        for part, _, size in (asked.partition("=") for asked in options.parts or SIZES):
            most, source = int(size or SIZES[part]), part.removeprefix("steps-")
            if source == part:
                results = await assessed(assessor, groups_of(part, options.data)[:most])
                report(part, measures.get(part, ranking)(results))
            else:
                chats = dialogues.steps(options.data, source, tuning=options.tuning)[:most]
                pooled += (steps := await labelled_steps(assessor, chats))
                report(part, agreement(steps))
        if pooled:
            report("steps", agreement(pooled))
        model, judge = assessor.grader.panel[0]
        if pooled and options.tuning and model.by_probabilities:
            report("odds", odds(pooled, judge.prompt.odds.get(model.name, Odds())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(SIZES)}; by default all")
    parser.add_argument("--model", default="local")
    parser.add_argument("--api-base")
    public_data.add_option(parser)
    parser.add_argument("--replies", type=Path, help="where replies are kept")
    parser.add_argument("--strategy", choices=("rubric", "holistic"))
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    if unknown := {asked.partition("=")[0] for asked in options.parts} - {*SIZES}:
        parser.error(f"there is no part {min(unknown)}")
    try:
        asyncio.run(run(options))
    except (EvenhandError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
