"""What a teacher reads: each result, what the class missed most, and agreement with them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from rich.console import Console

from evenhand.answers.results import AnswerAssessment
from evenhand.answers.sheets import Row
from evenhand.stats.agreement import agreement
from evenhand_cli.terminal import out, plain

Scored = Sequence[tuple[Row, AnswerAssessment]]

_COLOURS = {"graded": None, "held": "yellow", "unscored": "red"}
_MOST_MISSED = 10


def show_answer(row: Row, result: AnswerAssessment, *, trace: bool) -> None:
    line = plain(f"{row.answer_id}  {result.explanation}")
    out.print(line, style=_COLOURS[result.status], soft_wrap=True)
    for stage in result.trace if trace else ():
        out.print(plain(f"    {stage.step:<11}{stage.detail}"), style="dim", soft_wrap=True)


def show_class(scored: Scored, taught: Collection[tuple[str, str]], console: Console) -> None:
    """`taught` holds the question id and text of each answer that calibrated a plan."""
    counts = Counter[str](result.status for _, result in scored)
    flagged = sum(bool(result.flags) for _, result in scored)
    statuses = ", ".join(f"{counts[status]} {status}" for status in _COLOURS)
    lines = ["", f"{len(scored)} answers: {statuses}; {flagged} flagged."]
    if missed := most_missed(scored):
        lines += ["", "Most often missed, among the answers that are not blank:"]
        lines += [
            f"  {times} of {of} ({times / of:.0%})  {question_id}: {text}"
            for times, of, question_id, text in missed[:_MOST_MISSED]
        ]
    if marked := [(row, result) for row, result in scored if row.teacher_score is not None]:
        used = [(row, r) for row, r in marked if (row.question_id, row.answer) in taught]
        fresh = [(row, r) for row, r in marked if (row.question_id, row.answer) not in taught]
        lines += ["", "Agreement with the teacher's scores:"]
        lines += [f"  {_agreement(fresh)}"] * bool(fresh)
        lines += [f"  Used to calibrate, so flattering: {_agreement(used)}"] * bool(used)
    for line in lines:
        console.print(plain(line), soft_wrap=True)


def most_missed(scored: Scored) -> list[tuple[int, int, str, str]]:
    """How often each criterion was missed, of how many, with its question id and its text."""
    outcomes: defaultdict[tuple[str, str], list[bool]] = defaultdict(list)
    texts: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row, result in scored:
        for judged in result.criteria if result.status == "graded" else ():
            outcomes[row.question_id, judged.id].append(judged.met)
            texts[row.question_id, judged.id][judged.text] += 1  # a new plan may have restated it
    missed = [
        (met.count(False), len(met), key[0], texts[key].most_common(1)[0][0])
        for key, met in outcomes.items()
        if not all(met)
    ]
    return sorted(missed, key=lambda one: (-one[0] / one[1], -one[0]))


def _agreement(scored: Scored) -> str:
    pairs = [
        (result.score, row.teacher_score)
        for row, result in scored
        if result.score is not None and row.teacher_score is not None
    ]
    if not pairs:
        return f"none of the {len(scored)} answers got a score."
    same = sum(ours == theirs for ours, theirs in pairs)
    lean = sum(ours - theirs for ours, theirs in pairs) / len(pairs)
    kappa = agreement([ours for ours, _ in pairs], [theirs for _, theirs in pairs]).qwk
    said = (
        f"{same} of {len(pairs)} the same ({same / len(pairs):.0%}); quadratic weighted kappa "
        f"{'not defined' if kappa is None else f'{kappa:.2f}'}; mean difference {lean:+.2f} points"
    )
    left_out = len(scored) - len(pairs)
    return f"{said}; {left_out} more got no score." if left_out else f"{said}."
