"""`evaluate` on SciEntsBank's short answers, where a label says whether an answer is correct.

Each question stands as one student, so that an interval counts it once.
"""

import tempfile
from pathlib import Path

import evaluating
import polars as pl
import scientsbank

from evenhand import terminal
from evenhand_studies.evaluate.contestants import ModelPool
from evenhand_studies.evaluate.study import Evaluation
from evenhand_studies.intervals import written


def main() -> None:
    parser = evaluating.parser(__doc__)
    parser.add_argument("--answers", type=int, default=7, help="how many for each question")
    parser.add_argument("--tuning", action="store_true", help="use the questions for tuning")
    options = parser.parse_args()
    tuning, reported = scientsbank.split(options.data)
    questions = tuning if options.tuning else reported
    rows = [
        {"question_id": question.item.question_id, "answer": answer, "correct": int(is_correct)}
        for question in questions
        for answer, is_correct in question.answers[: options.answers]
    ]

    async def measure(pool: ModelPool) -> None:
        with tempfile.TemporaryDirectory() as folder:
            table = Path(folder, "answers.csv")
            answers = pl.DataFrame(rows).with_columns(student_id="question_id")
            answers.with_row_index("answer_id").write_csv(table)
            evaluation = Evaluation(
                events=table,
                label="correct",
                items={question.item.question_id: question.item for question in questions},
                models=[options.model],
                probe_sessions=0,
            )
            outcome = await evaluation.comparison.conduct(pool)
        terminal.show(outcome.document)
        for row in (*outcome.report["graders"], *outcome.report["baselines"]):
            print(f"Macro-F1 of {row['name']}: {written(row['accuracy'].get('macro_f1'))}")

    evaluating.run(options, measure)


if __name__ == "__main__":
    main()
