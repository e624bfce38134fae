"""Posting a file's events, and waiting for what comes of them."""

from collections.abc import Sequence

from evenhand.errors import InputError
from evenhand.events.inbound import SessionEnded
from evenhand_cli import terminal
from evenhand_cli.api import connected
from evenhand_cli.event_files import Found
from evenhand_ingest.envelope import event_of


async def send_events(events: Sequence[Found], url: str, token: str, *, wait: bool) -> None:
    problems = [f"{e.where}: {e.item}" for e in events if isinstance(e.item, InputError)]
    readable = [event for event in events if not isinstance(event.item, InputError)]
    async with connected(url, token) as api:
        tally = await api.send([event.item for event in readable])
        rejected = {rejection["index"]: rejection["reason"] for rejection in tally["rejected"]}
        problems += [f"{readable[index].where}: {reason}" for index, reason in rejected.items()]
        terminal.out.print(
            f"{tally['accepted']} accepted, {tally['duplicates']} duplicates, "
            f"{len(problems)} rejected"
        )
        if wait:
            taken = (event_of(e.item) for i, e in enumerate(readable) if i not in rejected)
            ids = {event.session_id: None for event in taken if isinstance(event, SessionEnded)}
            with terminal.progress() as progress:
                task = progress.add_task("Waiting", total=len(ids))
                async for result in api.results(list(ids)):
                    terminal.show_result(result, evidence=False)
                    progress.advance(task)
    terminal.refuse(problems)
