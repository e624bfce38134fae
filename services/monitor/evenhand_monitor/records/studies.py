"""Keeping the latest runs of each study."""

import sqlalchemy as sa

from evenhand.events.study_results import MOST_RUNS, Study, StudyResult
from evenhand.store import upsert
from evenhand.store.tables.monitor import study_runs

_KEY = sa.tuple_(study_runs.c.model, study_runs.c.variant)


def keep(connection: sa.Connection, result: StudyResult) -> int:
    """Stores the runs and gives how many were kept. An older run never replaces a newer one."""
    about = result.model_dump(exclude={"runs"})
    rows = {
        (run.model, run.variant): {
            **about,
            "model": run.model,
            "variant": run.variant,
            "run": run.model_dump(),
        }
        for run in result.runs
    }
    upsert(connection, study_runs, list(rows.values()), newer=["finished_at"])
    own = study_runs.c.study == result.study
    newest_first = sa.select(study_runs.c.model, study_runs.c.variant, study_runs.c.finished_at)
    stored = connection.execute(
        newest_first.where(own).order_by(study_runs.c.finished_at.desc(), study_runs.c.model)
    ).all()
    if surplus := [(row.model, row.variant) for row in stored[MOST_RUNS:]]:
        connection.execute(study_runs.delete().where(own, _KEY.in_(surplus)))
    return sum(
        (row.model, row.variant) in rows and row.finished_at == result.finished_at
        for row in stored[:MOST_RUNS]
    )


def withdraw(connection: sa.Connection, study: Study) -> int:
    return connection.execute(study_runs.delete().where(study_runs.c.study == study)).rowcount


def standing(connection: sa.Connection) -> list[StudyResult]:
    """Each run by itself, the newest first."""
    rows = connection.execute(study_runs.select().order_by(study_runs.c.finished_at.desc()))
    return [
        StudyResult(
            study=row.study, finished_at=row.finished_at, simulated=row.simulated, runs=[row.run]
        )
        for row in rows
    ]
