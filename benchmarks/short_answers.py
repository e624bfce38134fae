"""The short-answer agent on SciEntsBank, against one "score this" prompt and word overlap.

Each method tells correct answers from the rest. The agent calls an answer correct when it gives
full marks, and ranks by its weakest criterion; one that is held counts as not correct. Overlap's
cut is fitted on the tuning questions. The prompt's cut is the best one on the reported answers
themselves, which flatters it. Intervals are 95%, from resampling whole questions.

With --tune, it fits the `blend` of shared/evenhand/answers/data/judging.yaml instead.
"""

import argparse
import asyncio
import math
import re
from pathlib import Path

import numpy as np
import public_data
import scientsbank
from numpy.typing import ArrayLike
from scientsbank import Question
from scipy.optimize import minimize
from scipy.stats import rankdata

from evenhand.answers.caches import NoCache
from evenhand.answers.items import Item
from evenhand.answers.judge import Blend, CriterionJudge
from evenhand.answers.reading import AnswerText
from evenhand.errors import UnreadableReplyError
from evenhand.model import Model, Reply, ReplyCache, Request
from evenhand.model.launch import Models
from evenhand.model.replies import answer_text
from evenhand.settings import Settings
from evenhand.transcript.wording import Vocabulary
from evenhand_cli.short_answers.agent import Agent
from evenhand_grader.short_answers.drafting import drafts
from evenhand_grader.short_answers.evidence import CriterionEvidence, Examiner, blended

SCORE_THIS = "Score the student's answer from 0 (wrong) to 4 (fully correct). Reply with one digit."
RESAMPLES = 2000


def overlap(item: Item, answer: str) -> float:
    """The share of the reference answer's words that the answer has."""
    wanted, said = (set(re.findall(r"\w+", t.lower())) for t in (item.reference_answer, answer))
    return len(wanted & said) / len(wanted)


def wording(item: Item, answer: str) -> float:
    """What the agent's code sees with no model: its own overlap, on the weakest criterion."""
    criteria = [criterion.text for criterion in next(drafts(item)).criteria]
    vocabulary = Vocabulary(item.question, criteria)
    return min(vocabulary.overlap(text, AnswerText.of(answer).whole) for text in criteria)


async def score_this(model: Model, item: Item, answer: str) -> float:
    """The expected digit, which ranks far better than the likeliest."""

    def read(reply: Reply) -> float:
        tokens = reply.first_token or {answer_text(reply): 0}
        mass = [(int(t), math.exp(p)) for t, p in tokens.items() if re.fullmatch(r"\s*[0-4]", t)]
        if not mass:
            raise UnreadableReplyError("the model gave no digit")
        return sum(digit * share for digit, share in mass) / sum(share for _, share in mass)

    case = (
        f"Question: {item.question}\nReference answer: {item.reference_answer}\n"
        f"Student's answer: {answer}\nScore (0 to 4):"
    )
    messages = [{"role": "system", "content": SCORE_THIS}, {"role": "user", "content": case}]
    return await model.conversation().ask(Request(messages, max_tokens=1, top_logprobs=20), read)


def auc(ranks: ArrayLike, correct: np.ndarray) -> float:
    right, wrong = correct.sum(), (~correct).sum()
    return (rankdata(ranks)[correct].sum() - right * (right + 1) / 2) / (right * wrong)


def macro_f1(called: np.ndarray, correct: np.ndarray) -> float:
    sides = ((called, correct), (~called, ~correct))
    return sum((ours & true).sum() / (ours.sum() + true.sum()) for ours, true in sides)


def best_cut(ranks: np.ndarray, correct: np.ndarray) -> float:
    return max(np.unique(ranks), key=lambda cut: macro_f1(ranks >= cut, correct))


def cases(questions: list[Question], each: int | None) -> list[tuple[Item, str, bool]]:
    return [(q.item, answer, right) for q in questions for answer, right in q.answers[:each]]


def by_code(tuning: list[Question], reported: list[tuple[Item, str, bool]]) -> dict:
    """The methods that need no model, each as its ranks and its calls."""
    fitted, methods = cases(tuning, None), {}
    for name, measure in (("word overlap", overlap), ("the agent's code alone", wording)):
        known = np.array([measure(item, answer) for item, answer, _ in fitted])
        cut = best_cut(known, np.array([right for *_, right in fitted]))
        ranks = np.array([measure(item, answer) for item, answer, _ in reported])
        methods[name] = (ranks, ranks >= cut)
    return methods


def show(methods: dict, reported: list[tuple[Item, str, bool]]) -> None:
    """Each method's figures, then the first method's lead over each of the others."""
    correct = np.array([right for *_, right in reported])
    asked = np.array([item.question_id for item, *_ in reported])
    groups = [np.flatnonzero(asked == question) for question in np.unique(asked)]
    draws = np.random.default_rng(0).integers(len(groups), size=(RESAMPLES, len(groups)))
    samples = [np.arange(len(correct)), *(np.concatenate([groups[g] for g in d]) for d in draws)]
    samples = [rows for rows in samples if 0 < correct[rows].mean() < 1]
    figures = {
        name: np.array([(macro_f1(c[s], correct[s]), auc(r[s], correct[s])) for s in samples])
        for name, (r, c) in methods.items()
    }
    first, *others = figures
    figures |= {f"{first} less {name}": figures[first] - figures[name] for name in others}
    print(f"\n{len(correct)} answers to {len(groups)} questions; {correct.sum()} are correct")
    print("| Method | Macro-F1 | AUC |\n| --- | --- | --- |")
    for name, values in figures.items():
        bounds = zip(values[0], *np.percentile(values[1:], [2.5, 97.5], axis=0), strict=True)
        print(f"| {name} | {' | '.join('{:.2f} ({:.2f} to {:.2f})'.format(*b) for b in bounds)} |")


async def report(agent: Agent, tuning: list[Question], asked: list[Question], each: int) -> None:
    finals, digits = [], []
    for number, question in enumerate(asked, start=1):
        its = [(item, answer) for item, answer, _ in cases([question], each)]
        assessed, scored = await asyncio.gather(
            asyncio.gather(*(agent.assess(*case) for case in its)),
            asyncio.gather(*(score_this(agent.scorer.model, *case) for case in its)),
        )
        finals += assessed
        digits += scored
        spent = agent.scorer.model.spent
        read = spent.prompt_tokens - spent.cached_tokens
        print(f"question {number} of {len(asked)}; {read} new tokens read", flush=True)
    reported = cases(asked, each)
    correct, prompt = np.array([right for *_, right in reported]), np.array(digits)
    weakest = [min((judged.strength for judged in f.criteria), default=0) for f in finals]
    methods = {
        "the agent": (np.array(weakest), np.array([f.score == f.max_score for f in finals])),
        "one prompt": (prompt, prompt >= best_cut(prompt, correct)),
    }
    show(methods | by_code(tuning, reported), reported)
    print(f"Held or unscored: {sum(final.status != 'graded' for final in finals)}")


async def tune(model: Model, questions: list[Question], each: int) -> None:
    """Logistic regression through the weakest criterion, with both classes weighing the same."""
    weighed: list[tuple[CriterionEvidence, ...]] = []
    for question in questions:
        plan, answers = next(drafts(question.item)), question.answers[:each]
        examiner = Examiner(question.item, plan, CriterionJudge(model.conversation(), NoCache()))
        columns = [
            asyncio.gather(*(examiner.weigh(c, a) for a, _ in answers)) for c in plan.criteria
        ]
        weighed += zip(*await asyncio.gather(*columns), strict=True)
    correct = np.array([right for *_, right in cases(questions, each)])
    weights = np.where(correct, 1 / correct.mean(), 1 / (1 - correct.mean())) / 2

    def strengths(fit: ArrayLike) -> np.ndarray:
        blend = Blend(**dict(zip(Blend.model_fields, fit, strict=True)))
        each_one = ([blended(e.yes, e.overlap, blend) if e.yes else 0 for e in w] for w in weighed)
        return np.clip([min(found) for found in each_one], 0.01, 0.99)

    def loss(fit: np.ndarray) -> float:
        share = strengths(fit)
        # Few answers have the model's opinion, so overlap's weight is held near that on all.
        prior = (fit[2] - 4.5) ** 2 / 2 + fit[1] ** 2 / 8
        return prior - weights @ np.log(np.where(correct, share, 1 - share))

    fit = minimize(loss, [-2, 1, 4.5], method="Nelder-Mead").x.round(1)
    print("blend:", dict(zip(Blend.model_fields, fit.tolist(), strict=True)))
    found = strengths(fit)
    f1, area = macro_f1(found >= 0.5, correct), auc(found, correct)
    print(f"On these {len(found)} answers: macro-F1 {f1:.2f}, AUC {area:.2f}")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    public_data.add_option(parser)
    parser.add_argument("--model", default="local", help="`none` runs only what needs no model.")
    parser.add_argument("--api-base")
    parser.add_argument("--questions", type=int, default=20)
    parser.add_argument("--answers", type=int, default=5, help="For each question.")
    parser.add_argument("--replies", type=Path, help="Where replies are kept, so that it resumes.")
    parser.add_argument("--tune", action="store_true")
    options = parser.parse_args()
    tuning, held_out = scientsbank.split(options.data)
    if options.model == "none":
        everything = cases(held_out, None)
        show(dict(reversed(by_code(tuning, everything).items())), everything)
        return
    settings = Settings.load(model=options.model, api_base=options.api_base)
    cache = ReplyCache(options.replies or settings.cache / "benchmarks/short-answers.jsonl")
    async with Models(settings, cache) as models:
        if options.tune:
            await tune(await models.get(), tuning[: options.questions], options.answers)
        else:
            agent = await Agent.open(models, NoCache())
            await report(agent, tuning, held_out[: options.questions], options.answers)


if __name__ == "__main__":
    asyncio.run(main())
