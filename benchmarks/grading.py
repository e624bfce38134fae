"""Whether the grader and critic can tell right work from wrong, and ignore what is not work.

    python benchmarks/grading.py [PART[=SIZE]]... [--model M] [--strategy S]

Replies are kept, so a run resumes, and a longer one reuses a shorter one's. The part `odds` fits
the `odds` of steps.yaml, on the tuning problems and the made-up chats alone.
"""

import argparse
import asyncio
import json
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from statistics import fmean, stdev

import dialogues
import numpy as np
import public_data
from dialogues import Turns
from scipy import optimize, special, stats

from evenhand.assessment import Assessment
from evenhand.errors import EvenhandError
from evenhand.events.internal import GradingRequested, Work
from evenhand.model import ReplyCache
from evenhand.model.launch import Models
from evenhand.settings import Settings
from evenhand_cli.offline import Assessor
from evenhand_grader.settings import GraderSettings
from evenhand_grader.stepwise_prompt import Odds

SIZES = {"bridge": 65, "inside": 16, "alone": 16, "stepverify": 40, "mathdial": 20}
Results = Sequence[Sequence[Assessment]]


def groups_of(part: str, size: int, data: Path) -> Sequence[Sequence[Turns]]:
    """Each group holds transcripts that are compared with one another."""
    if part == "odds":
        return [*dialogues.made_up(), *dialogues.solutions(data, tuning=True)[:size]]
    if part in ("inside", "alone"):
        return dialogues.remarks(data, inside=part == "inside")[:size]
    source = {"bridge": dialogues.mistakes, "stepverify": dialogues.solutions}
    return source.get(part, dialogues.labelled)(data)[:size]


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
    """Undecided, where no step was found."""
    return final.observations[-1].shown if final.observations else 1 / 2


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


def odds(results: Results, now: Odds) -> dict[str, object]:
    """Platt's fit, with his softened labels, of the log-odds that the model gave."""
    steps = [
        ((special.logit(final.observations[-1].shown) - now.intercept) / now.slope, not place)
        for pair in results
        for place, final in enumerate(pair)
        if final.observations and final.observations[-1].chance
    ]
    given, right = np.array(steps).T
    softened = np.where(right, 1 - 1 / (right.sum() + 2), 1 / ((1 - right).sum() + 2))

    def loss(fit: np.ndarray) -> float:
        lead = fit[0] + fit[1] * given
        return np.sum(np.logaddexp(0, lead) - softened * lead)

    intercept, slope = optimize.minimize(loss, [0, 1]).x.round(2).tolist()
    return {"intercept": intercept, "slope": slope, **ranking(results)}


async def run(options: argparse.Namespace) -> None:
    settings = Settings.load(model=options.model, api_base=options.api_base)
    replies = options.replies or settings.cache / "grading-benchmark.jsonl"
    async with Models(settings, ReplyCache(replies)) as models:
        assessor = await Assessor.open(models, GraderSettings.load(strategy=options.strategy))
        model, judge = assessor.grader.panel[0]
        for part, _, size in (asked.partition("=") for asked in options.parts or SIZES):
            groups = groups_of(part, int(size or SIZES.get(part, 8)), options.data)
            results = await assessed(assessor, groups)
            if part == "odds":
                measured = odds(results, judge.prompt.odds.get(model.name, Odds()))
            else:
                measured = shifts(results) if part in ("inside", "alone") else ranking(results)
            version = assessor.grader.provenance.version
            print(json.dumps({"part": part, "version": version, **measured}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(SIZES)}; by default all")
    parser.add_argument("--model", default="local")
    parser.add_argument("--api-base")
    public_data.add_option(parser)
    parser.add_argument("--replies", type=Path, help="where replies are kept")
    parser.add_argument("--strategy", choices=("rubric", "holistic"))
    options = parser.parse_args()
    if unknown := {asked.partition("=")[0] for asked in options.parts} - {*SIZES, "odds"}:
        parser.error(f"there is no part {min(unknown)}")
    try:
        asyncio.run(run(options))
    except (EvenhandError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
