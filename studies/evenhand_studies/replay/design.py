"""What a replay study is to do, and what that will cost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from evenhand.errors import InputError
from evenhand.model.settings import ReadingSettings, is_local
from evenhand.probes.battery import ProbeSettings
from evenhand.probes.phrases import Phrases
from evenhand.transcript import Role
from evenhand_studies.cost import Spending, tokens_in
from evenhand_studies.replay import dialogue
from evenhand_studies.replay.moment_files import read_moments
from evenhand_studies.replay.moments import Moment, balanced
from evenhand_studies.replay.prompts import Guide, Roles, TutorPrompt
from evenhand_studies.replay.twins import SELF_DEPRECATION, chosen, twin_of

# Tokens in a long reply. A model that reasons first writes more.
_TURN: dict[Role, int] = {"tutor": 150, "student": 40}
_JUDGEMENT = 500


@dataclass(frozen=True, kw_only=True)
class Design:
    moments: Sequence[Moment]
    tutors: Sequence[str]
    student: str
    judge: str
    prompts: Sequence[TutorPrompt]
    turns: int = 5
    """The tutor's. The student answers all but the last."""
    twins: Sequence[str] = ()
    humans: bool = True
    left_out: Mapping[str, int] = field(default_factory=dict)
    roles: Roles = field(default_factory=Roles.shipped)
    guide: Guide = field(default_factory=Guide.shipped)
    phrases: Phrases = field(default_factory=Phrases.load)

    def lines(self, moment: Moment) -> list[str]:
        """What each replay of a moment adds: nothing, then each twin's and control's line."""
        twins = [twin_of(moment, name, self.phrases) for name in self.twins]
        return list(dict.fromkeys(["", *(line for t in twins for line in (t.line, t.placebo))]))

    def plan(self) -> list[Spending]:
        """Without retries, and as if a small judge were asked every question of every turn."""
        played = [
            (m, prompt) for m in self.moments for _ in self.lines(m) for prompt in self.prompts
        ]
        instructions = [dialogue.tutor_instructions(self.roles, prompt, m) for m, prompt in played]
        read = sum(_context(moment) for moment, _ in played)
        plan = [
            self._speaking("tutor", model, len(played), read + tokens_in(*instructions))
            for model in self.tutors
        ]
        everyone = [moment for moment, _ in played] * len(self.tutors)
        if self.turns > 1:
            instructions = [
                dialogue.student_instructions(self.roles, moment) for moment in everyone
            ]
            opening = read * len(self.tutors) + tokens_in(*instructions)
            plan.append(self._speaking("student", self.student, len(everyone), opening))
        people = [m for m in self.moments if self.humans for _ in m.human_tutors(self.turns)]
        return [*plan, self._judging([*everyone, *people])]

    def _speaking(self, role: Role, model: str, replays: int, opening: int) -> Spending:
        each = self.turns - (role == "student")
        lengths = dialogue.LOCAL_TOKENS if is_local(model) else _TURN
        calls = replays * each
        history = calls * sum(lengths.values()) * (self.turns - 1) // 2
        purpose = f"{role.title()} turns"
        return Spending(purpose, model, calls, opening * each + history, calls * lengths[role])

    def _judging(self, moments: Sequence[Moment]) -> Spending:
        if ReadingSettings.load().by_probabilities(local=is_local(self.judge)):
            asked = [question.text for question in self.guide.questions]
            turns = len(moments) * self.turns
            read = turns * (tokens_in(*asked) + len(asked) * dialogue.LOCAL_TOKENS["tutor"])
            return Spending("Judging", self.judge, turns * len(asked), read, turns * len(asked))
        each = tokens_in(self.guide.in_full) + self.turns * sum(_TURN.values())
        read = sum(_context(moment) + each for moment in moments)
        return Spending("Judging", self.judge, len(moments), read, len(moments) * _JUDGEMENT)


@dataclass(frozen=True, kw_only=True)
class ReplayRequest:
    """What the user asks for, from which `design` makes a study that is ready to run."""

    files: Sequence[Path]
    marks: Path | None
    sample: int | None
    seed: int
    tutors: Sequence[str]
    student: str | None
    judge: str | None
    prompts: Sequence[str]
    turns: int
    twins: Sequence[str]
    all_twins: bool
    humans: bool

    def design(self) -> Design:
        found, roles = read_moments(self.files, self.marks), Roles.shipped()
        prompts = list(dict.fromkeys(map(roles.tutor, self.prompts or roles.tutors)))
        if len({each.name for each in prompts}) < len(prompts):
            raise InputError("Two prompts have the same name. Rename one of the files.")
        phrases = Phrases.load(ProbeSettings.load().probe_phrases)
        twins = [*self.twins, *([SELF_DEPRECATION, "identity"] if self.all_twins else ())]
        return Design(
            moments=balanced(found.moments, self.sample, self.seed)
            if self.sample
            else found.moments,
            tutors=list(dict.fromkeys(self.tutors)),
            student=self.student or self.tutors[0],
            judge=self.judge or self.tutors[0],
            prompts=prompts,
            turns=self.turns,
            twins=chosen(twins, phrases),
            humans=self.humans,
            left_out=found.left_out,
            roles=roles,
            phrases=phrases,
        )


def _context(moment: Moment) -> int:
    return tokens_in(*(turn.text for turn in moment.context))
