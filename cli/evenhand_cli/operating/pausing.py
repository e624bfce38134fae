"""Pausing through the store, which works while every service is down; or through `--url`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from evenhand.local.folder import located
from evenhand.store import pause
from evenhand.store.scopes import ScopeRequest
from evenhand_cli import connections
from evenhand_cli.connections import current_store, say


def begin(
    reason: str | None, url: str | None, data: Path | None, scope: dict[str, Any] | None = None
) -> None:
    if url:
        begun = _over_http("PUT", url, data, {"reason": reason, **(scope or {})})
    else:
        asked = ScopeRequest(**scope or {})
        begun = _in_store(
            lambda db: pause.begin(db, _cleaned(db, reason), asked.resolved(db)), data
        )
    _list(begun)
    say("Events keep queueing, and shadow work goes on. `evenhand resume` releases the scores.")
    say("A pause cannot hold back an outside grader's scores.")


def end(
    url: str | None, data: Path | None, only: str | None = None, override: str | None = None
) -> None:
    if url:
        ended = _over_http("DELETE", url, data, id=only, override=override)
    else:
        ended = _in_store(lambda db: pause.end(db, only, _cleaned(db, override)), data)
    for hold in ended.pauses:
        say(f"Scores are flowing again. They were paused {_described(hold)}")
    for scope in ended.regraded_first:
        say(f"What is left of {scope} is regraded now, and stays hidden until then.")
    if not ended.paused:
        say("Scores were not paused.")


def show(url: str | None, data: Path | None) -> None:
    found = _over_http("GET", url, data) if url else _in_store(pause.current, data)
    _list(found)
    if not found.paused:
        say("Scores are not paused.")


def _list(found: pause.Pause) -> None:
    for hold in found.pauses:
        say(f"Scores are paused {_described(hold)}")


def _described(hold: pause.Hold) -> str:
    which = "" if hold.scope.is_everything else f", for {hold.scope}, as the pause {hold.id}"
    why = f": {hold.reason}" if hold.reason else "."
    return f"since {hold.since:%Y-%m-%d %H:%M} UTC{which}{why}"


def _cleaned(connection: sa.Connection, text: str | None) -> str | None:
    if not text:  # the rules take a moment to load
        return text
    from evenhand_ingest.notes import by_staff

    return by_staff(connection, text)


def _in_store(change: Callable[[sa.Connection], pause.Pause], data: Path | None) -> pause.Pause:
    with current_store(located(data)) as store, store.transaction(writes=True) as connection:
        return change(connection)


def _over_http(
    method: str, url: str, data: Path | None, body: Any = None, **query: str | None
) -> pause.Pause:
    found = connections.with_client(
        url, data, lambda to: connections.ask(to, method, "/v1/pause", body, **query)
    )
    return pause.Pause.model_validate(found)
