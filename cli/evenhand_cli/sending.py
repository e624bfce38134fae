"""Posting a file's events, and waiting for what comes of them."""

from collections.abc import Sequence

from evenhand.client import AsyncClient
from evenhand.errors import InputError
from evenhand.events.inbound import EVENT_TYPES, AnswerSubmitted, Inbound, SessionEnded
from evenhand_cli import terminal
from evenhand_cli.event_tables.found import Found
from evenhand_ingest.envelope import event_of


def of_type(events: Sequence[Found], kind: str | None) -> list[Found]:
    """What cannot be read stays, so that it is reported."""
    if kind is not None and kind not in EVENT_TYPES:
        raise InputError(f"--only should be one of {', '.join(EVENT_TYPES)}.")
    others = [name for name in EVENT_TYPES if kind not in (None, name)]
    kept = [e for e in events if not isinstance(e.item, dict) or e.item.get("type") not in others]
    if not kept:
        raise InputError(f"The file holds no {kind or 'event'} to send.")
    return kept


async def send_events(events: Sequence[Found], url: str, token: str, *, wait: bool) -> None:
    problems = [f"{e.where}: {e.item}" for e in events if isinstance(e.item, InputError)]
    readable = [event for event in events if not isinstance(event.item, InputError)]
    async with AsyncClient(url, token) as api:
        tally = await api.send([event.item for event in readable])
        rejected = {rejection["index"]: rejection["reason"] for rejection in tally["rejected"]}
        problems += [f"{readable[index].where}: {reason}" for index, reason in rejected.items()]
        terminal.out.print(
            f"{tally['accepted']} accepted, {tally['duplicates']} duplicates, "
            f"{len(problems)} rejected"
        )
        if wait:
            taken = [event_of(e.item) for i, e in enumerate(readable) if i not in rejected]
            await _show_results(api, taken)
    terminal.refuse(problems)


async def _show_results(api: AsyncClient, events: Sequence[Inbound]) -> None:
    sessions = {event.session_id: None for event in events if isinstance(event, SessionEnded)}
    answers = {event.answer_id for event in events if isinstance(event, AnswerSubmitted)}
    with terminal.progress() as progress:
        task = progress.add_task("Waiting", total=len(sessions) + len(answers))
        async for result in api.results(list(sessions)):
            terminal.show_result(result, evidence=False)
            progress.advance(task)
        async for result in api.results(sorted(answers), kind="answers"):
            score = f"{result['score']} of {result['max_score']}" * (result["score"] is not None)
            line = f"{result['answer_id']}  {result['status']}  {score or result['reason']}"
            terminal.out.print(terminal.plain(line), soft_wrap=True)
            progress.advance(task)
