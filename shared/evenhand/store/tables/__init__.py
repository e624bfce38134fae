"""Every table, in a module for each part that writes them. Importing this defines them all."""

from evenhand.store.tables import (
    answers,
    attempts,
    deliveries,
    grading,
    identity,
    incidents,
    ingest,
    marks,
    monitor,
    pause,
    probes,
    reports,
    rollouts,
)

__all__ = [
    "answers",
    "attempts",
    "boards",
    "deliveries",
    "erasures",
    "feedback",
    "grading",
    "identity",
    "incidents",
    "ingest",
    "marks",
    "monitor",
    "outside",
    "pause",
    "probes",
    "published",
    "reports",
    "rollouts",
    "studies",
]
