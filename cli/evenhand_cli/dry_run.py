"""What sending a file would do, worked out with nothing sent and no model."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
from prometheus_client.parser import text_string_to_metric_families

from evenhand import terminal
from evenhand.assessment import OUR_GRADER
from evenhand.events.internal import GradingRequested, SessionAssessed
from evenhand.local.folder import Folder
from evenhand.model.settings import NO_MODEL
from evenhand.settings import Settings
from evenhand_ingest.importers.hints import Found
from evenhand_ingest.settings import Eligibility
from evenhand_studies.offline import standing_events

_SHOWN_OF_EACH_TYPE = 2
_SHOWN_MESSAGES = 3
_SHOWN_CHARACTERS = 200
_SHOWN_TABLES = 5


def rehearse(found: Sequence[Found], model: str | None) -> None:
    _show_columns(found)
    _show_events(found)
    standing, problems = standing_events(found, Eligibility.load())
    events = [admitted.event for _, admitted in standing]
    reasons = Counter(
        reason.partition(" (")[0]
        for event in events
        if isinstance(event, SessionAssessed)
        for reason in (event.final.reason or "").split("; ")
    )
    ineligible = sum(isinstance(event, SessionAssessed) for event in events)
    kinds = Counter(arrived.type for arrived, _ in standing)
    _say(f"Would be: {len(events)} accepted, {ineligible} ineligible, {len(problems)} rejected")
    for kind, count in kinds.items():
        _say(f"  {count} accepted: {kind}")
    for reason, count in reasons.most_common():
        _say(f"  {count} of those ineligible: {reason}")
    _show_cost([event for event in events if isinstance(event, GradingRequested)], model)
    if answers := kinds["answer.submitted"]:
        _say(f"The cost of {answers} short answers depends on their items, and is not counted.")
    _say("Nothing was sent. Events that the server already has would count as duplicates.")
    terminal.refuse(problems)


def _say(line: str) -> None:
    terminal.out.print(terminal.plain(line), soft_wrap=True)


def _show_columns(found: Sequence[Found]) -> None:
    tables = {each.understanding.table: each.understanding for each in found if each.understanding}
    for understanding in list(tables.values())[:_SHOWN_TABLES]:
        _say(f"Columns of {understanding.table}:")
        width = max(map(len, understanding.fields))
        for header, field in understanding.fields.items():
            _say(f"  {header:<{width}}  {field or '(not sent)'}")


def _show_events(found: Sequence[Found]) -> None:
    shown: Counter[str] = Counter()
    for item in (each.item for each in found if isinstance(each.item, dict)):
        if shown[kind := str(item.get("type"))] < _SHOWN_OF_EACH_TYPE:
            if not shown:
                _say("The first events:")
            shown[kind] += 1
            _say(f"  {json.dumps(_shortened(item), ensure_ascii=False, default=str)}")


def _shortened(value: Any, depth: int = 6) -> Any:
    if isinstance(value, dict | list) and not depth:
        return "..."
    if isinstance(value, dict):
        return {k: _shortened(v, depth - 1) for k, v in value.items() if v is not None}
    if isinstance(value, list):
        more = [f"and {len(value) - _SHOWN_MESSAGES} more"] * (len(value) > _SHOWN_MESSAGES)
        return [_shortened(each, depth - 1) for each in value[:_SHOWN_MESSAGES]] + more
    is_long = isinstance(value, str) and len(value) > _SHOWN_CHARACTERS
    return f"{value[:_SHOWN_CHARACTERS]}..." if is_long else value


def model_to_price(url: str | None, data: Path | None) -> str:
    """The running server's model, by its metrics; failing that, the one in the settings."""
    settings = Settings.load(data=data)
    if url := url or Folder(settings.data).announced.get("url"):
        with suppress(httpx.HTTPError, httpx.InvalidURL, ValueError):
            metrics = httpx.get(f"{url.rstrip('/')}/metrics").raise_for_status().text
            if served := _served_model(metrics):
                return served
    model = settings.model_or_default
    terminal.notes.print(f"No server named its model, so the cost is for {terminal.plain(model)}.")
    return model


def _served_model(metrics: str) -> str | None:
    """Until a session has been graded, it is known only if the server has opened just one model."""
    samples = [s for family in text_string_to_metric_families(metrics) for s in family.samples]
    graders = (s.labels for s in samples if s.name == "evenhand_grader_info")
    ours = {own["model"].partition(",")[0] for own in graders if own["grader"] == OUR_GRADER}
    opened = {s.labels["model"] for s in samples if s.name == "evenhand_model_calls_total"}
    return next(
        (each.pop() for each in (opened, ours & opened, ours - {""}) if len(each) == 1), None
    )


def _show_cost(requests: Sequence[GradingRequested], model: str | None) -> None:
    if not requests or not model or model == NO_MODEL:
        _say("Cost: no session would go to a model.")
        return
    from evenhand_grader.settings import GraderSettings
    from evenhand_studies.cost import Spending
    from evenhand_studies.grading_cost import Workload, grading_plan

    work = Workload.of(request.turns for request in requests)
    plan = grading_plan(model, GraderSettings.load(), work)
    for name in dict.fromkeys(each.model for each in plan):
        its = [(s.calls, s.prompt_tokens, s.completion_tokens) for s in plan if s.model == name]
        _say(str(Spending("Cost, roughly, before probes", name, *map(sum, zip(*its, strict=True)))))
