"""What code can find wrong with a draft, before any model is asked."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from evenhand.assessment import Assessment, Finding, Observation, Opinion
from evenhand.assessment.scale import CUTS
from evenhand.assessment.scoring import scored, standing
from evenhand.assessment.skills import Skills
from evenhand.assessment.steps import has_notation, is_contradicted, is_copied, repeated
from evenhand.transcript import Turn
from evenhand.transcript.arithmetic import statements
from evenhand.transcript.quotes import locate
from evenhand_critic.ruling import COUNTED_TWICE, DISAGREEMENT, MISCOMPUTED, Objection
from evenhand_critic.settings import CriticPrompt

CONTRADICTED = "contradicted_by_arithmetic"

_ENOUGH_ERRORS = 3
_SD_PER_MAD = 1.4826


@dataclass(frozen=True)
class Checks:
    skills: Skills
    prompt: CriticPrompt
    disagreement: float

    def objections(self, draft: Assessment, turns: Sequence[Turn]) -> list[Objection]:
        found = [
            Objection.to(index, Finding(kind=kind, detail=detail), _settled(seen, kind, detail))
            for index, seen in enumerate(draft.observations)
            if seen.weight and not seen.struck
            for kind, detail in self._of_observation(seen, turns)
        ]
        found += _counted_twice(draft, turns, {each.finding.observation for each in found})
        whole = (*self._of_wording(draft.rationale, turns), *self._of_score(draft, turns))
        return found + [Objection(Finding(kind=kind, detail=detail)) for kind, detail in whole]

    def _of_observation(
        self, seen: Observation, turns: Sequence[Turn]
    ) -> Iterator[tuple[str, str]]:
        turn = turns[seen.turn - 1] if 1 <= seen.turn <= len(turns) else None
        if not (turn and turn.role == "student" and locate(seen.quote, turn.text)):
            yield "quote_not_found", "The student did not write these words in that turn."
            return
        if self.skills.get(seen.skill) is None:
            yield "unknown_skill", "The skill is not in the skills list."
        if seen.source == "code":
            return
        if not seen.chance:  # else the explanation is the working of a model that saw no answer
            yield from self._of_wording(seen.explanation, turns)
        if seen.shown and is_copied(seen.quote, seen.turn, turns):
            yield "tutors_work", "The tutor had stated this."
        if is_contradicted(seen, turns):
            yield CONTRADICTED, "The work is credited as right, but its arithmetic is wrong."

    def _of_wording(self, text: str | None, turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
        for kind, pattern in self.prompt.forbidden.items():
            said = [match[0] for match in pattern.finditer(text or "")]
            if said and kind == "soft_skills":  # a word problem may be about a Spanish class
                told = (t.text for t in turns if t.role == "tutor" and has_notation(t.text))
                posed = " ".join((*told, *(p.text for turn in turns for p in turn.problems)))
                said = [words for words in said if not locate(words, posed)]
            if said:
                yield kind, f"The reasoning speaks of what must not count: {said[0]}."

    def _of_score(self, draft: Assessment, turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
        scoring = draft.scoring
        if scoring is None or (scoring.span and not standing(draft.observations)):
            yield "out_of_step", "The score rests on no evidence."
        elif scored(scoring, draft.observations).score != draft.score:
            yield MISCOMPUTED, "The score does not follow from the observations."
        elif not scoring.span and scoring.floor >= CUTS[-1]:
            written = [s for turn in turns if turn.role == "student" for s in statements(turn.text)]
            if len(written) >= _ENOUGH_ERRORS and not any(s.correct for s in written):
                yield "out_of_step", "The score is at the top, yet every calculation is wrong."
        if draft.samples:
            centre = median(draft.samples)
            spread = _SD_PER_MAD * median(abs(sample - centre) for sample in draft.samples)
            if spread > self.disagreement:
                yield DISAGREEMENT, f"The samples differ by about {spread:.0f} points."


def _settled(seen: Observation, kind: str, detail: str) -> Observation | None:
    """Wrong arithmetic is marked wrong. To strike it would drop a step for being wrong."""
    if kind != CONTRADICTED:
        return None
    opinions = (
        Opinion(by="grader", credit=seen.shown, explanation=seen.explanation),
        Opinion(by="critic", credit=0, explanation=detail),
    )
    wrong = {"shown": 0.0, "chance": False, "source": "code", "explanation": detail}
    return seen.model_copy(update={**wrong, "opinions": opinions})


def _counted_twice(
    draft: Assessment, turns: Sequence[Turn], doubted: Collection[int | None]
) -> Iterator[Objection]:
    """Not in a draft that is pooled from two samples, where a step may recur."""
    if not len(draft.samples) % 2:
        return
    left = [(n, s) for n, s in enumerate(draft.observations) if not (s.struck or n in doubted)]
    for place in sorted(repeated([seen for _, seen in left], turns)):
        yield Objection.to(left[place][0], Finding(kind=COUNTED_TWICE, detail="The step recurs."))
