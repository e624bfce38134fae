"""Made-up students and graders, for measuring how well gaps are found."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import yaml

from evenhand.fairness.table import Labels, ScoreTable

GROUPS = ("A", "B", "C", "D", "E")
SHARES = (0.30, 0.35, 0.15, 0.10, 0.10)
ABILITIES = (0.2, -0.2, -0.3, 0.6, 0.0)
WIDE = tuple(2 * ability for ability in ABILITIES)
_RUBRIC = Path(__file__).parents[1] / "services/grader/evenhand_grader/data/rubric.yaml"
_TYPICAL = yaml.safe_load(_RUBRIC.read_bytes())["typical_scores"]
GRADES = np.interp(range(1, 13), list(_TYPICAL), list(_TYPICAL.values())) / 100
"""The typical score of grades 1 to 12, where 100 points are one SD of ability."""
_SCHOOL_SD = 0.15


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
    grades: bool = False
    schools: int = 0
    joining: bool = False
    """The schools join one by one."""
    ceiling: float = 0
    """The share of students at the test's top score."""
    curve: float = 0
    stability: float = 1
    """The correlation of ability now with ability when the test was taken."""
    harmed_slope: float | None = None
    harmed_noise: float = 1
    harmed_part: str | None = None
    """`top` or `bottom` for a tenth by ability; `crossing` for the 12% who are learners too."""
    absent: float = 0
    """The share of tests that are entered as 0, on a scale whose mean is 10 SD above it."""
    rescaled: bool = False
    """Scores and tests move to another scale half way."""
    items: int = 0
    """The reference is the number right on a quiz of this many items, in SD."""
    quiz_each_session: bool = False
    sessions: float = 3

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
        school = np.zeros(students, dtype=np.int64)
        if self.schools:
            school, group = self._enrolled(students, chance)
        usual, wronged = np.array(self.abilities)[group], np.isin(GROUPS, self.harmed)[group]
        ability = usual + chance.normal(size=students)
        test = self._tested(ability, usual, chance)
        seen = 2 * np.tanh(ability / 2) if self.saturating else ability
        noisier = np.where(wronged, self.harmed_noise, 1)
        level = self.slope * seen + self.curve * ability**2 + self.offset
        level += noisier * noise(self.student_noise, students)
        if self.harmed_slope is not None:
            level += wronged * (self.harmed_slope - self.slope) * (ability - usual)
        if self.schools:
            level += chance.normal(0, _SCHOOL_SD, self.schools)[school]
        sessions = 1 + chance.poisson(self.sessions - 1, students)
        regular = self.frequent & (chance.random(students) < 0.01)
        student = np.repeat(np.arange(students), np.where(regular, 100, sessions))
        later = regular[student] * chance.random(len(student)) * (students - student)
        time = student + later
        order = np.argsort(time, kind="stable")
        student, time = student[order], time[order]
        score = level[student] + noisier[student] * noise(self.session_noise, len(student))
        groups = {"race": Labels(group[student], GROUPS)}
        if self.harmed_part == "crossing":
            learner = chance.random(students) < 0.12
            groups["english"] = Labels(learner[student].astype(np.int64), ("fluent", "learner"))
            wronged &= learner
        elif self.harmed_part:
            wronged &= (ability - usual) * (1 if self.harmed_part == "top" else -1) > 1.2816
        harmed = wronged[student] & (time >= self.clean_students)
        reference = test[student]
        if self.quiz_each_session:
            reference = quiz(ability[student], self.items, chance)
        elif self.items:
            reference = quiz(ability, self.items, chance)[student]
        table = ScoreTable(
            score=score - self.harm * self.reference_sd * harmed,
            reference=reference,
            groups=groups,
            student=student,
            ended_at=time,
            clusters={"school": _numbered(school[student])} if self.schools else {},
        )
        return self._recorded(table, students, chance)

    def _enrolled(self, students: int, chance: np.random.Generator) -> tuple[np.ndarray, ...]:
        school = chance.integers(self.schools, size=students)
        school = np.sort(school) if self.joining else school
        mix = chance.dirichlet(2 * np.array(SHARES), self.schools).cumsum(axis=1)[school, :-1]
        return school, (chance.random((students, 1)) > mix).sum(axis=1)

    def _tested(
        self, now: np.ndarray, usual: np.ndarray, chance: np.random.Generator
    ) -> np.ndarray:
        test = now + chance.normal(0, np.sqrt(1 / self.reliability - 1), len(now))
        if self.stability < 1:
            changed = chance.normal(0, np.sqrt(1 - self.stability**2), len(now))
            test += (self.stability - 1) * (now - usual) + changed
        return np.minimum(test, np.quantile(test, 1 - self.ceiling))

    def _recorded(
        self, table: ScoreTable, students: int, chance: np.random.Generator
    ) -> ScoreTable:
        score, test, student = table.score, table.reference, table.student
        if self.grades:
            grade = chance.integers(len(GRADES), size=students)[student]
            score, test = score + GRADES[grade], test + GRADES[grade]
            table = replace(table, within=_numbered(grade))
        if self.absent:
            score, test = score + 10, (test + 10) * (chance.random(students) > self.absent)[student]
        if self.rescaled:
            score, test = (
                np.where(student < students / 2, own, 0.15 * own - 8) for own in (score, test)
            )
        return replace(table, score=score, reference=test)


def quiz(ability: np.ndarray, items: int, chance: np.random.Generator) -> np.ndarray:
    """Items that follow a Rasch model. One has a reliability of about 0.2, and ten of 0.7."""
    right = chance.binomial(items, 1 / (1 + np.exp(-1.1 * ability)))
    return (right - right.mean()) / right.std()


def _numbered(codes: np.ndarray) -> Labels:
    return Labels(codes, [str(code + 1) for code in range(codes.max() + 1)])


def tennessee(file: Path, seed: int) -> ScoreTable:
    """Real second graders' reading against their math. A random 30% of schools form a group."""
    chance, rows = np.random.default_rng(seed), _second_grade(file)
    rows = rows[chance.permutation(len(rows))]
    school = np.unique(rows[:, 0], return_inverse=True)[1]
    chosen = chance.permutation(school.max() + 1) < 0.3 * (school.max() + 1)
    return ScoreTable(
        score=rows[:, 1],
        reference=rows[:, 2],
        groups={"race": Labels(chosen[school].astype(np.int64), GROUPS[:2])},
        ended_at=np.arange(len(rows)),
        clusters={"school": _numbered(school)},
    )


@cache
def _second_grade(file: Path) -> np.ndarray:
    rows = pl.read_csv(file, infer_schema=False).filter(gr="2").select("sch", "read", "math")
    return rows.cast(pl.Float64, strict=False).drop_nulls().to_numpy()


EQUAL = World(abilities=(0,) * len(GROUPS), slope=1, offset=0)
