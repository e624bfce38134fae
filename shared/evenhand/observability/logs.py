"""Logs as JSON lines, with a correlation id and never a student's text."""

import json
import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime

_correlation_id: ContextVar[str | None] = ContextVar("correlation_id", default=None)


def correlation_id() -> str | None:
    return _correlation_id.get()


@contextmanager
def correlated(with_id: str | None) -> Iterator[None]:
    token = _correlation_id.set(with_id)
    try:
        yield
    finally:
        _correlation_id.reset(token)


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if found := correlation_id():
            entry["correlation_id"] = found
        if record.exc_info and record.exc_info[0]:
            # An exception's own message can quote the data that caused it, so it is left out.
            entry["error"] = record.exc_info[0].__name__
            frames = traceback.extract_tb(record.exc_info[2])
            entry["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        return json.dumps(entry)


def configure(level: str) -> None:
    """`level` is for Evenhand's own loggers. Libraries stay at warnings: they log prompts."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(capture=True)
    for part in ("", "_ingest", "_grader", "_critic", "_monitor", "_reports", "_cli"):
        logging.getLogger(f"evenhand{part}").setLevel(level)
