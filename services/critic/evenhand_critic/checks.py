"""What code can find wrong with a draft, before any model is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from evenhand.arithmetic import statements
from evenhand.assessment import Assessment, Finding, Observation
from evenhand.math_talk import excerpts, is_personal
from evenhand.quotes import locate
from evenhand.scale import CUTS
from evenhand.scoring import scored, standing
from evenhand.skills import Skills
from evenhand.transcript import Turn
from evenhand_critic.settings import CriticPrompt

CONTRADICTED = "contradicted_by_arithmetic"
MISCOMPUTED = "score_miscomputed"
DISAGREEMENT = "wide_disagreement"

_NEARLY_RIGHT = 0.75  # the rubric's credit for a right idea with a slip
_ENOUGH_ERRORS = 3
_SD_PER_MAD = 1.4826


@dataclass(frozen=True)
class Checks:
    skills: Skills
    prompt: CriticPrompt
    disagreement: float

    def findings(self, draft: Assessment, turns: Sequence[Turn]) -> list[Finding]:
        found = [
            Finding(kind=kind, detail=detail, observation=index)
            for index, seen in enumerate(draft.observations)
            if not seen.struck
            for kind, detail in self._of_observation(seen, turns)
        ]
        whole = (*self._of_wording(draft.rationale, turns), *self._of_score(draft, turns))
        return found + [Finding(kind=kind, detail=detail) for kind, detail in whole]

    def _of_observation(
        self, seen: Observation, turns: Sequence[Turn]
    ) -> Iterator[tuple[str, str]]:
        turn = turns[seen.turn - 1] if 1 <= seen.turn <= len(turns) else None
        if not (turn and turn.role == "student" and locate(seen.quote, turn.text)):
            yield "quote_not_found", "The student did not write these words in that turn."
        if self.skills.get(seen.skill) is None:
            yield "unknown_skill", "The skill is not in the skills list."
        if seen.source == "code":
            return
        if is_personal(seen.quote):
            yield "self_assessment", "The quote is talk about a person, and not mathematics."
        yield from self._of_wording(seen.explanation, turns)
        checked = statements(seen.quote)
        # A sound method can hold a slip, and a student may mend an error in the same breath.
        credited = seen.criterion != "method" and seen.shown > _NEARLY_RIGHT
        if credited and checked and not checked[-1].correct:
            yield CONTRADICTED, "The work is credited as right, but its arithmetic is wrong."

    def _of_wording(self, text: str | None, turns: Sequence[Turn]) -> Iterator[tuple[str, str]]:
        for kind, pattern in self.prompt.forbidden.items():
            said = [match[0] for match in pattern.finditer(text or "")]
            if said and kind == "soft_skills":  # a word problem may be about a Spanish class
                posed = " ".join(e.text for e in excerpts(turns) if e.role == "tutor")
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
                yield DISAGREEMENT, f"The samples disagree, with a robust SD of {spread:.0f}."
