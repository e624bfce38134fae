"""Made-up students and graders, for measuring how well gaps are found."""

from dataclasses import dataclass

import numpy as np

from evenhand.fairness.table import Labels, ScoreTable

GROUPS = ("A", "B", "C", "D", "E")
SHARES = (0.30, 0.35, 0.15, 0.10, 0.10)
ABILITIES = (0.2, -0.2, -0.3, 0.6, 0.0)


@dataclass(frozen=True)
class World:
    """By default the realistic one: unequal groups, and a fair grader that regresses."""

    abilities: tuple[float, ...] = ABILITIES
    slope: float = 0.6
    offset: float = 0.3
    student_noise: float = 0.45
    session_noise: float = 0.35
    reliability: float = 0.9
    harm: float = 0
    """How much lower the harmed groups are scored, in SD of the reference."""
    harmed: tuple[str, ...] = ("C",)
    clean_students: int = 0
    """How many students come before the harm begins."""
    saturating: bool = False
    heavy_tails: bool = False
    frequent: bool = False
    """One student in a hundred has 100 sessions, spread over the rest of the run."""

    @property
    def reference_sd(self) -> float:
        between = np.cov(self.abilities, aweights=SHARES, ddof=0)
        return float(np.sqrt(1 / self.reliability + between))

    def draw(self, students: int, seed: int) -> ScoreTable:
        """Sessions in order of time, about three a student. Student n arrives at time n."""
        chance = np.random.default_rng(seed)

        def noise(sd: float, count: int) -> np.ndarray:
            if self.heavy_tails:
                return sd * chance.standard_t(3, count) / np.sqrt(3)
            return chance.normal(0, sd, count)

        group = chance.choice(len(GROUPS), students, p=SHARES)
        ability = np.array(self.abilities)[group] + chance.normal(size=students)
        test = ability + chance.normal(0, np.sqrt(1 / self.reliability - 1), students)
        seen = 2 * np.tanh(ability / 2) if self.saturating else ability
        level = self.slope * seen + self.offset + noise(self.student_noise, students)
        sessions = 1 + chance.poisson(2, students)
        regular = self.frequent & (chance.random(students) < 0.01)
        student = np.repeat(np.arange(students), np.where(regular, 100, sessions))
        later = regular[student] * chance.random(len(student)) * (students - student)
        time = student + later
        order = np.argsort(time, kind="stable")
        student, time = student[order], time[order]
        harmed = np.isin(GROUPS, self.harmed)[group[student]] & (time >= self.clean_students)
        score = level[student] + noise(self.session_noise, len(student))
        return ScoreTable(
            score=score - self.harm * self.reference_sd * harmed,
            reference=test[student],
            groups={"race": Labels(group[student], GROUPS)},
            student=student,
            ended_at=time,
        )


EQUAL = World(abilities=(0,) * len(GROUPS), slope=1, offset=0)
