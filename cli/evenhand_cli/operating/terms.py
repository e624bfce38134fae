"""Writing a term's report under the monitor's settings, whatever this shell's are."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

import yaml

from evenhand.assessment import scale
from evenhand.local.folder import located
from evenhand.terminal import working
from evenhand_cli.connections import current_store
from evenhand_monitor.analyses.term.records import MonitorSettings, Term
from evenhand_monitor.analyses.term.report import TermReport
from evenhand_monitor.publishing.term import report

_SCALE_FILE = "EVENHAND_SCALE_FILE"


def term_report(term: Term, grader: str | None, data: Path | None) -> TermReport:
    with current_store(located(data)) as store, working("Reading the term"):
        with store.transaction() as connection:
            monitors = MonitorSettings.read(connection).scale
        with _on_the_scale(monitors):
            return report(store, term, grader)


@contextmanager
def _on_the_scale(wanted: scale.ScoreScale) -> Iterator[None]:
    """The scale is a setting of the whole process, which only its environment can change."""
    before = os.environ.get(_SCALE_FILE, "")
    with NamedTemporaryFile("w", encoding="utf-8") as file:
        yaml.safe_dump(wanted.model_dump(mode="json"), file, sort_keys=False)
        file.flush()
        os.environ[_SCALE_FILE] = "" if wanted == scale.DEFAULT else file.name
        scale.current.cache_clear()
        try:
            yield
        finally:
            os.environ[_SCALE_FILE] = before
            scale.current.cache_clear()
