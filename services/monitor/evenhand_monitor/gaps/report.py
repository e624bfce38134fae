"""Scores joined with groups and nearby test scores, and each group's gap against the rest."""

from collections import defaultdict
from datetime import timedelta
from statistics import fmean, pstdev
from typing import Any

import sqlalchemy as sa

from evenhand.store.tables.monitor import observed_scores, reference_scores, student_groups


def fairness(connection: sa.Connection, grader: str, window: timedelta) -> dict[str, Any]:
    tests = defaultdict(list)
    for test in connection.execute(sa.select(reference_scores).order_by("taken_at")):
        tests[test.student_key].append(test)
    rows = connection.execute(sa.select(observed_scores).filter_by(grader=grader)).all()
    pairs = defaultdict(list)
    for row in rows:
        apart = [(abs(t.taken_at - row.ended_at), t.score) for t in tests[row.student_key]]
        if row.score is not None and apart and min(apart)[0] <= window:
            pairs[row.student_key].append((row.score, min(apart)[1]))
    errors = {key: fmean(s - r for s, r in own) for key, own in pairs.items()}
    spread = pstdev([fmean(r for _, r in own) for own in pairs.values()] or [0])
    members: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for described in connection.execute(sa.select(student_groups)):
        for by, labels in described.groups.items():
            if labels and described.student_key in errors:
                members[by][" + ".join(sorted(labels))].add(described.student_key)

    def figures(students: set[str]) -> dict[str, Any]:
        others = [error for key, error in errors.items() if key not in students]
        gap = None
        if others and spread:
            gap = {"estimate": (fmean(errors[key] for key in students) - fmean(others)) / spread}
        return {"students": len(students), "raw_gap": gap, "verdict": "not_enough_evidence"}

    return {
        "rows": len(rows),
        "used": sum(map(len, pairs.values())),
        "by": {
            by: {"groups": {name: figures(students) for name, students in groups.items()}}
            for by, groups in members.items()
        },
    }
