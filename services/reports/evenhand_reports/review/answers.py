"""A short answer's case, with each criterion in words where the critic gave only its id."""

import re

from evenhand.answers.results import AnswerAssessment
from evenhand.assessment import Finding
from evenhand_reports.review.case import Case

_DISPUTES = {
    "not met": "The grader gave credit for “{}”, and the critic does not see it in the answer.",
    "overlooked": "The grader gave no credit for “{}”, and the critic sees it in the answer.",
}


def in_words(case: Case, judged: AnswerAssessment) -> Case:
    texts = {criterion.id: criterion.text.rstrip(".") for criterion in judged.criteria}
    if not texts:
        return case
    named = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, texts))}) ({'|'.join(_DISPUTES)})")

    def spelt_out(reason: str | None) -> str | None:
        return reason and named.sub(lambda found: f"“{texts[found[1]]}” {found[2]}", reason)

    disputes = (
        Finding(kind="disagreement", detail=_DISPUTES[kind].format(texts[name]), source="model")
        for name, kind in named.findall(judged.reason or "")
    )
    return case.model_copy(
        update={
            "reason": spelt_out(case.reason),
            "held_because": spelt_out(case.held_because),
            "findings": (*disputes, *case.findings),
            "criteria": judged.criteria,
        }
    )
