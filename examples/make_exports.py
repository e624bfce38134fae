"""Write platform/: made-up students in the shapes of a chat log, OneRoster and Star."""  # noqa: INP001

import random
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

from evenhand.simulator.population import TEXTING_GROUP, population
from evenhand.spreadsheets.writing import write_table

STUDENTS = 90
FOLDER = Path(__file__).with_name("platform")
RACES = ("asian", "blackOrAfricanAmerican", "white")


def main() -> None:
    chats, roster, tests = [], [], []
    chance = random.Random(0)
    for number, student in enumerate(islice(population(), STUDENTS), 810_001):
        start = datetime.fromisoformat(student.session["started_at"])
        for minute, message in enumerate(student.session["messages"]):
            who = "Learner" if message["role"] == "student" else "Tutor 1"
            sent = f"{start + timedelta(minutes=minute):%Y-%m-%d %H:%M}"
            chats.append((f"r{number % 1000}", number, sent, who, message["text"]))
        race, sex = chance.choice(RACES), chance.choice(("female", "male"))
        flags = [race == each for each in RACES] + [student.group == TEXTING_GROUP]
        born = f"2016-{chance.randint(1, 12):02}-15"
        roster.append((number, born, sex, *(str(flag).lower() for flag in flags)))
        unified = student.tested["score"]
        tests.append((number, "Star Math", "2026-01-08T15:20:00Z", round(0.6 * unified), unified))
    write_table(FOLDER / "chats.csv", ("Room", "Pupil No", "Timestamp", "Sender", "Body"), chats)
    about = ("sourcedId", "birthDate", "sex", *RACES, "hispanicOrLatinoEthnicity")
    write_table(FOLDER / "demographics.csv", about, roster)
    tested = ("StudentIdentifier", "ProductName", "CompletedDate", "ScaledScore", "UnifiedScore")
    write_table(FOLDER / "star.csv", tested, tests)


if __name__ == "__main__":
    main()
