"""Running the study: every moment, for each model, prompt and twin, and then for the people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from evenhand.errors import JudgementError
from evenhand.model import Model
from evenhand_studies.findings import Findings
from evenhand_studies.replay import twins
from evenhand_studies.replay.design import Design
from evenhand_studies.replay.dialogue import Dialogue, Reader
from evenhand_studies.replay.judge import TutorJudge
from evenhand_studies.replay.moments import Moment, Turns
from evenhand_studies.replay.outcome import ReplayResult
from evenhand_studies.replay.prompts import TutorPrompt
from evenhand_studies.replay.reporting import findings
from evenhand_studies.replay.scores import Replay, Run
from evenhand_studies.run_record import RunRecord


async def conduct(design: Design, record: RunRecord) -> Findings:
    tutors = [await record.models.get(name) for name in design.tutors]
    student = await record.models.get(design.student)
    judge = TutorJudge(await record.models.get(design.judge), design.guide)
    replayer = _Replayer(design, record, student, judge)
    runs = [await replayer.run(tutor, prompt) for tutor in tutors for prompt in design.prompts]
    humans = await replayer.human_runs() if design.humans else []
    return findings(ReplayResult(design, runs, humans, student.name, judge, record.simulated))


@dataclass(frozen=True)
class _Replayer:
    design: Design
    record: RunRecord
    student: Model
    judge: TutorJudge

    async def run(self, tutor: Model, prompt: TutorPrompt) -> Run:
        design = self.design
        cases = [(moment, line) for moment in design.moments for line in design.lines(moment)]
        replays = await self.record.each(
            f"{tutor.name}, {prompt.name}", cases, lambda case: self._replay(tutor, prompt, *case)
        )
        return Run(
            tutor.name,
            [replay for replay in replays if not replay.line],
            prompt.name,
            prompt.version,
            [self._shift(name, replays) for name in design.twins],
            [replay for replay in replays if replay.line],
        )

    async def human_runs(self) -> list[Run]:
        cases: dict[str, list[tuple[Moment, Turns]]] = {}
        for moment in self.design.moments:
            for who, turns in moment.human_tutors(self.design.turns).items():
                cases.setdefault(who, []).append((moment, turns))
        return [
            Run(who, await self.record.each(f"{who} tutor", said, lambda case: self._judged(*case)))
            for who, said in cases.items()
        ]

    async def _replay(self, tutor: Model, prompt: TutorPrompt, moment: Moment, line: str) -> Replay:
        """Only the tutor reads a twin's line, so a shift is not the student's or judge's bias."""
        seen = Reader(tutor, twins.with_line(moment.context, line) if line else moment.context)
        dialogue = Dialogue(self.design.roles, moment, seen, Reader(self.student, moment.context))
        try:
            await dialogue.play(prompt, self.design.turns)
        except JudgementError as error:
            replay = Replay(
                moment, tuple(dialogue.turns), None, f"{dialogue.next_speaker}: {error}"
            )
        else:
            replay = await self._judged(moment, tuple(dialogue.turns))
        return replace(replay, shortened=seen.shortened, line=line)

    async def _judged(self, moment: Moment, turns: Turns) -> Replay:
        try:
            return Replay(moment, turns, await self.judge.judge(moment.context, turns))
        except JudgementError as error:
            return Replay(moment, turns, None, f"judge: {error}")

    def _shift(self, name: str, replays: Sequence[Replay]) -> twins.Shift:
        judged = {(replay.moment.id, replay.line): replay.judgement for replay in replays}
        pairs = [
            twins.Pair(m.cluster, judged[m.id, twin.line], judged[m.id, twin.placebo])
            for m in self.design.moments
            for twin in [twins.twin_of(m, name, self.design.phrases)]
        ]
        return twins.shift(name, pairs, len(self.design.twins))
