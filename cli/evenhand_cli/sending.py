"""Posting a file's events, and waiting for what comes of them."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from evenhand import terminal
from evenhand.client import AsyncClient, SendResult
from evenhand.errors import InputError
from evenhand.events.inbound import EVENT_TYPES, AnswerSubmitted, Inbound, SessionEnded, TestScored
from evenhand_ingest.envelope import event_of
from evenhand_ingest.importers.hints import Found
from evenhand_ingest.importers.json_files import note_left_out

_AT_ONCE = 500


def of_type(events: Sequence[Found], kind: str | None) -> list[Found]:
    """What cannot be read stays, so that it is reported."""
    if kind is not None and kind not in EVENT_TYPES:
        raise InputError(f"--only should be one of {', '.join(EVENT_TYPES)}.")
    others = [name for name in EVENT_TYPES if kind not in (None, name)]
    kept = [e for e in events if not isinstance(e.item, dict) or e.item.get("type") not in others]
    if not kept:
        raise InputError(f"The file holds no {kind or 'event'} to send.")
    return kept


async def send_events(
    events: Sequence[Found],
    url: str,
    token: str,
    *,
    wait: bool,
    backfill: bool = False,
    update: bool = False,
) -> None:
    problems = [f"{e.where}: {e.item}" for e in events if isinstance(e.item, InputError)]
    readable = [event for event in events if not isinstance(event.item, InputError)]
    async with AsyncClient(url, token) as api:
        tally = await _post(api, readable, backfill=backfill, update=update)
        rejected = {rejection["index"]: rejection["reason"] for rejection in tally["rejected"]}
        problems += [f"{readable[index].where}: {reason}" for index, reason in rejected.items()]
        terminal.out.print(
            f"{tally['accepted']} accepted, {tally['duplicates']} duplicates, "
            f"{len(problems)} rejected"
        )
        items = [each.item for index, each in enumerate(readable) if index not in rejected]
        taken = [event_of(item) for item in items]
        note_left_out(zip(items, taken, strict=True))
        if rejected and any(isinstance(event, TestScored) for event in taken):
            _note_any_conflict(rejected.values())
        if wait:
            await _show_results(api, taken)
        elif backfill:
            terminal.notes.print("To follow the grading, run this again with --wait.")
    terminal.refuse(problems)


def _note_any_conflict(reasons: Collection[str]) -> None:
    from evenhand_ingest.ledger import Novelty

    if Novelty.CONFLICT.value in reasons:
        terminal.notes.print("To keep the groups that a roster gave, use --only test.scored.")


async def _post(
    api: AsyncClient, events: Sequence[Found], *, backfill: bool, update: bool
) -> SendResult:
    """A run that is cut short resumes when run again, since what arrived is then a duplicate."""
    total: SendResult = {"accepted": 0, "duplicates": 0, "rejected": []}
    # Else two versions of an event in one file would each correct the other, at every run.
    again = _repeated_keys(events) if update else set()
    with terminal.progress() as progress:
        task = progress.add_task("Sending", total=len(events))
        for start in range(0, len(events), _AT_ONCE):
            places = range(start, min(start + _AT_ONCE, len(events)))
            if chosen := [place for place in places if place not in again]:
                items = [events[place].item for place in chosen]
                tally = await api.send(items, backfill=backfill, update=update)
                total["accepted"] += tally["accepted"]
                total["duplicates"] += tally["duplicates"]
                total["rejected"] += [r | {"index": chosen[r["index"]]} for r in tally["rejected"]]
            progress.advance(task, len(places))
    reason = "an earlier event has this id and other content"
    total["rejected"] += [{"index": place, "reason": reason} for place in sorted(again)]
    return total


def _repeated_keys(events: Sequence[Found]) -> set[int]:
    firsts: dict[tuple[object, ...], Inbound] = {}
    places = set()
    for place, found in enumerate(events):
        with suppress(InputError):  # the server says why
            event = event_of(found.item)
            if firsts.setdefault((*event.key, event.revision), event) != event:
                places.add(place)
    return places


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
