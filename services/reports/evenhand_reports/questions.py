"""The optional questions by which a student describes themselves."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path

from pydantic import field_validator

from evenhand.errors import InputError
from evenhand.versioned import Part, Versioned
from evenhand_reports.messages import DEFAULT_LANGUAGE


class Worded(Part):
    label: dict[str, str]

    @field_validator("label")
    @classmethod
    def _has_the_default(cls, label: dict[str, str]) -> dict[str, str]:
        if DEFAULT_LANGUAGE not in label:
            raise ValueError(f"needs a wording for `{DEFAULT_LANGUAGE}`")
        return label

    def worded(self, language: str) -> str:
        return self.label.get(language) or self.label[DEFAULT_LANGUAGE]


class Choice(Worded):
    group: str


class Question(Worded):
    by: str
    several: bool = False
    choices: tuple[Choice, ...]


class Questions(Versioned):
    questions: tuple[Question, ...]

    @classmethod
    def load(cls, replacement: Path | None) -> "Questions":
        return cls.chosen(replacement, files(__package__) / "data/questions.yaml")

    def groups(self, answers: Mapping[str, Sequence[str]]) -> dict[str, tuple[str, ...]]:
        """Only the offered choices pass: free text would end up as a label on a dashboard."""
        offered = {question.by: question for question in self.questions}
        groups = {}
        for by, said in answers.items():
            if by not in offered:
                raise InputError(f"groups: the questions are {', '.join(offered)}.")
            choices = [choice.group for choice in offered[by].choices]
            ticked = set(filter(None, said))
            if not ticked <= set(choices) or (len(ticked) > 1 and not offered[by].several):
                how_many = "any" if offered[by].several else "one"
                raise InputError(f"groups: {by} takes {how_many} of {', '.join(choices)}.")
            if ticked:
                groups[by] = tuple(choice for choice in choices if choice in ticked)
        return groups
