"""`evenhand.grade` and `evenhand.evaluate`. They need the services, which the library lies below.

Each runs its event loop in a thread of its own, and so works in a notebook, where one is running.
"""

import os
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal
from typing_extensions import override

from evenhand import terminal
from evenhand.answers.item_files import read_items
from evenhand.document import Bullets, Document, Table
from evenhand.html.notebook import Displayed
from evenhand.html.pages import number
from evenhand.settings import Settings
from evenhand_grader.settings import GraderSettings
from evenhand_studies.cost import summed
from evenhand_studies.evaluate.study import Evaluation
from evenhand_studies.offline import Events, Grading, found_in
from evenhand_studies.run_record import RunRecord
from evenhand_studies.running import show_progress

T = TypeVar("T")
Json = dict[str, Any]
Names = str | Sequence[str]
_OF_A_SESSION = ("session_id", "student_id", "status", "score", "interval", "level", "reason")
_OF_A_GRADER = ("unscored", "seconds_per_session", "cost", "cost_per_month", "reason")


class SessionResults(list[Json], Displayed):
    """One result a session, each as `GET /v1/sessions/{id}` gives it."""

    @override
    def _rows(self) -> list[Json]:
        blank = {"interval": {"low": None, "high": None}}
        return [
            {
                name: blank.get(name) if own.get(name) is None else own[name]
                for name in _OF_A_SESSION
            }
            for own in self
        ]

    @override
    def _document(self) -> Document:
        rows = [
            [
                own["session_id"],
                own["status"],
                number(own["score"], "g"),
                own["level"] or "–",
                own["reason"] or own["rationale"] or "",
            ]
            for own in self
        ]
        table = Table("Results", ["Session", "Status", "Score", "Level", "Why"], rows)
        simulated = "The replies were simulated." * any(own["simulated"] for own in self)
        return Document("Graded sessions", simulated, [table])


class EvaluationReport(dict[str, Any], Displayed):
    """Read it like the JSON of `evenhand evaluate`. Its data frame has a row for each grader."""

    def __init__(self, report: Mapping[str, Any], document: Document) -> None:
        super().__init__(report)
        self._page = document

    @override
    def _rows(self) -> list[Json]:
        return [
            {
                "name": row["name"],
                "rank": row.get("rank"),
                **row["accuracy"],
                "repeat_sd": ((row.get("repeat") or {}).get("sd") or {}).get("estimate"),
                **{name: row.get(name) for name in _OF_A_GRADER},
            }
            for row in (*self.get("graders", ()), *self.get("baselines", ()))
        ] or self["forecast"]

    @override
    def _document(self) -> Document:
        return self._page


def grade(
    sessions: Events,
    *,
    model: str | None = None,
    api_base: str | None = None,
    strategy: str | None = None,
) -> SessionResults:
    """Run the grader and critic on a file of sessions, or on `session.ended` events.

    Raises `InputError`, before any call is made, if an event cannot be used.
    """
    settings = Settings.load(model=model, api_base=api_base)
    settings = settings.model_copy(update={"model": settings.model_or_default})
    grading = Grading(found_in(sessions), settings, GraderSettings.load(strategy=strategy))
    terminal.refuse(grading.problems)
    return SessionResults(_in_own_loop(grading.results))


def evaluate(  # noqa: PLR0913
    sessions: Events | None = None,
    *,
    labels: str | os.PathLike[str] | Any = None,
    label: str | None = None,
    items: str | os.PathLike[str] | None = None,
    model: Names = (),
    grader: Names = (),
    strategy: Names = (),
    prompt: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    probe: Names = (),
    by: Names = (),
    api_base: str | None = None,
    most_sessions: int | None = None,
    probe_sessions: int = Evaluation.probe_sessions,
    volume: int = Evaluation.volume,
    budget: float | None = None,
    dry_run: bool = False,
) -> EvaluationReport:
    """Compare graders, as `evenhand evaluate` does. `labels` is a file or a data frame.

    After an interruption, the same call goes on from where it was.
    """
    evaluation = Evaluation(
        events=sessions,
        labels=labels,
        items=read_items(Path(items)) if items else None,
        label=label,
        by=_several(by),
        models=_several(model),
        strategies=_several(strategy),
        prompts=[Path(each) for each in _several(prompt)],
        graders=_several(grader),
        api_base=api_base,
        sessions=most_sessions,
        probes=_several(probe),
        probe_sessions=probe_sessions,
        volume=volume,
    )
    plan, identity = evaluation.plan(), evaluation.identity
    record = RunRecord(
        "evaluate",
        evaluation.settings,
        plan,
        budget=budget,
        identity=identity,
        progress=show_progress,
    )
    if dry_run:
        page = Document(
            "The cost of an evaluation",
            "Nothing was spent.",
            [f"In all: {summed(plan)}.", Bullets(list(map(str, plan)))],
        )
        return EvaluationReport({"study": "evaluate", "forecast": record.forecast}, page)
    report = EvaluationReport(*_in_own_loop(partial(record.run, evaluation.conduct)))
    record.finish()
    return report


def _in_own_loop(work: Callable[[], Awaitable[T]]) -> T:
    with start_blocking_portal() as portal:
        return portal.call(work)


def _several(given: str | os.PathLike[str] | Iterable[Any] | None) -> list[Any]:
    return [given] if isinstance(given, str | os.PathLike) else list(given or ())
