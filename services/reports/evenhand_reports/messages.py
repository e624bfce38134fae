"""Everything that a student reads, in each language, from the files in `data/messages`."""

import functools
from datetime import datetime
from importlib.resources import files

from pydantic import Field

from evenhand.assessment.subjects import subject_key, subject_name
from evenhand.versioned import Part, Versioned

DEFAULT_LANGUAGE = "en"
_NOON = 12


class SkillWords(Part):
    name: str
    exercise: str


class CriterionWords(Part):
    strength: str
    practise: str
    step: str


class Messages(Versioned):
    language: str
    name: str
    months: tuple[str, ...]
    texts: dict[str, str]
    criteria: dict[str, CriterionWords]
    skills: dict[str, SkillWords]
    subjects: dict[str, str] = Field(default={}, description="By the key of the English name.")

    def say(self, key: str, **values: object) -> str:
        return self.texts[key].format(**values)

    def day(self, moment: datetime) -> str:
        return self.say("day", day=moment.day, month=self.months[moment.month - 1])

    def time(self, moment: datetime) -> str:
        half = "AM" if moment.hour < _NOON else "PM"
        clock = {"hour": moment.hour, "hour12": moment.hour % _NOON or _NOON, "half": half}
        return self.say("time", **clock, minute=moment.minute)

    def when(self, moment: datetime) -> str:
        """In the moment's own zone, which is named."""
        parts = {"day": self.day(moment), "year": moment.year, "time": self.time(moment)}
        return self.say("when", **parts, zone=moment.tzname())

    def subject(self, given: str | None) -> str:
        """A name that this file does not know stays as the platform gave it."""
        return self.subjects.get(subject_key(given).replace("-", " ")) or subject_name(given)

    def criterion(self, name: str) -> CriterionWords:
        """A rubric of the operator's own may have criteria that these files do not know."""
        return self.criteria.get(name) or self.criteria["other"]


@functools.cache
def languages() -> dict[str, Messages]:
    found = (Messages.read(file) for file in (files(__package__) / "data/messages").iterdir())
    return {messages.language: messages for messages in sorted(found, key=lambda m: m.language)}


def chosen(asked: str | None, accept_language: str = "") -> Messages:
    """The language asked for; else the first of the browser's that there is a file for."""
    for tag in (asked or "", *accept_language.split(",")):
        language = tag.partition(";")[0].partition("-")[0].strip().lower()
        if language in languages():
            return languages()[language]
    return languages()[DEFAULT_LANGUAGE]
