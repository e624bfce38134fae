"""Every table, in a module for each part that writes them. Importing this defines them all."""

from evenhand.store.tables import (
    answers,
    attempts,
    boards,
    erasures,
    feedback,
    grading,
    identity,
    incidents,
    ingest,
    monitor,
    outside,
    pause,
    probes,
    reports,
    rollouts,
    studies,
)

__all__ = [
    "answers",
    "attempts",
    "boards",
    "erasures",
    "feedback",
    "grading",
    "identity",
    "incidents",
    "ingest",
    "monitor",
    "outside",
    "pause",
    "probes",
    "reports",
    "rollouts",
    "studies",
]
