"""A term in which a new version takes 160 points from one group's Geometry sessions."""

from datetime import timedelta

import numpy as np

from evenhand.assessment import Observation
from evenhand.store import insert_new
from evenhand.store.tables.grading import assessments
from evenhand.store.tables.ingest import sessions
from tests.support.fairness import START, assessed, examined, grouped

STUDENTS, DAYS, ONSET = 120, 6, 2
DAY = 1440
SAID = (
    "I think that we should add the two numbers together and then divide them",
    "Creo que tenemos que sumar los dos números y después dividirlos entre ellos",
)


class Story:
    """Each student has a session a day, for six days. Version v2 begins on the third."""

    def __init__(self):
        chance = np.random.default_rng(5)
        self.ability = chance.normal(800, 100, STUDENTS)
        self.people = [grouped(f"u{n}", home="English" if n % 3 else "Spanish") for n in range(120)]
        self.people += [examined(f"u{n}", own) for n, own in enumerate(self.ability)]
        self.sessions = {
            f"s{day}-{n}": (n, day, subject, self.ability[n] + chance.normal(0, 20))
            for day in range(DAYS)
            for n, subject in enumerate(chance.choice(["Algebra", "Geometry", "geometry"], 120))
        }

    def is_harmed(self, session):
        n, day, subject, _ = self.sessions[session]
        return day >= ONSET and subject != "Algebra" and not n % 3

    def live(self):
        return [
            self.result(name, "v2" if day >= ONSET else "v1", 160)
            for name, (_, day, _, _) in self.sessions.items()
        ]

    def in_scope(self):
        return [s for s, own in self.sessions.items() if own[1] >= ONSET and own[2] != "Algebra"]

    def regraded(self, names, version, loss=0, judged=10 * DAY):
        why = {"purpose": "regrade", "parent": version, "judged": judged}
        return [self.result(name, version, loss, **why) for name in names]

    def result(self, name, version, loss, **fields):
        n, day, subject, score = self.sessions[name]
        loss *= self.is_harmed(name)
        when = {"version": version, "minute": day * DAY + n, "course": subject}
        event = assessed(f"u{n}", name, score - loss, **when, **fields)
        marks = {"accuracy": score / 1400, "reasoning": (score - 2 * loss) / 1400}
        seen = [
            Observation(skill=f"{c}-skill", criterion=c, turn=1, quote="q", shown=shown)
            for c, shown in marks.items()
        ]
        made = event.final.provenance.model_copy(update={"calibration_version": f"c-{version}"})
        final = event.final.model_copy(update={"observations": tuple(seen), "provenance": made})
        return event.model_copy(update={"final": final})

    def store(self, connection, results):
        """As ingest and the critic would have."""
        rows = [
            {
                **event.work.model_dump(),
                "work_id": event.work.id,
                "student_key": event.student_key,
                "student_id": f"={event.student_key}",
                "turns": [{"role": "student", "text": SAID[n % 2]}] * (2 + n % 7),
                "version": event.final.provenance.version,
                "status": event.final.status,
                "assessed_at": event.assessed_at,
                "event": event,
            }
            for n, event in enumerate(results)
        ]
        for table in (sessions, assessments):
            own = [{name: row[name] for name in row if name in table.c} for row in rows]
            insert_new(connection, table, own)


def day(number):
    return (START + timedelta(days=number)).date()
