"""Fit `small_blend` in shared/evenhand/answers/data/judging.yaml, on SciEntsBank's tuning half.

It is a logistic regression of the label on the model's rating and the words shared with the
reference answer, in which correct and other answers weigh the same.
"""

import evaluating
import numpy as np
import scientsbank
from scipy.optimize import minimize

from evenhand.answers.caches import NoCache
from evenhand.answers.judge import Blend, CriterionJudge
from evenhand.answers.reading import AnswerText
from evenhand.transcript.wording import Vocabulary
from evenhand_grader.short_answers.evidence import logit
from evenhand_studies.evaluate.contestants import ModelPool


def fitted(features: np.ndarray, correct: np.ndarray) -> np.ndarray:
    sides = np.where(correct, 1, -1)
    weights = 1 / np.where(correct, correct.sum(), (~correct).sum())
    return minimize(lambda fit: weights @ np.logaddexp(0, -sides * (features @ fit)), [0, 0, 0]).x


def main() -> None:
    parser = evaluating.parser(__doc__)
    parser.add_argument("--questions", type=int, default=30)
    parser.add_argument("--answers", type=int, default=6, help="how many for each question")
    options = parser.parse_args()
    tuning, _ = scientsbank.split(options.data)

    async def fit(pool: ModelPool) -> None:
        model = await (await pool.get(options.model)).get()
        judge, features, correct = CriterionJudge(model.conversation(), NoCache()), [], []
        for question in tuning[: options.questions]:
            item = question.item
            vocabulary = Vocabulary(item.question, [item.reference_answer])
            for answer, is_correct in question.answers[: options.answers]:
                shown = AnswerText.without_orders(answer).on_topic(vocabulary).whole
                rating = await judge.rates(item, shown)
                features.append(
                    (1, logit(rating), vocabulary.overlap(item.reference_answer, shown))
                )
                correct.append(is_correct)
        found = fitted(np.array(features), np.array(correct)).round(1).tolist()
        print(dict(zip(Blend.model_fields, found, strict=True)))

    evaluating.run(options, fit)


if __name__ == "__main__":
    main()
