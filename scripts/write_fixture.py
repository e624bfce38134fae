"""Writes the store, events and messages that every later version must open.

Run it once for each release, from the project's root: `python -m scripts.write_fixture`.
Never rewrite the folder of a version that has been released.
"""

import asyncio
import json
import sqlite3
import tempfile
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nats.aio.msg import Msg

from evenhand.local import web
from evenhand.service.access import Tokens
from evenhand.settings import Settings
from evenhand.store import Store, backup, insert_new, migrate
from evenhand.store.tables.identity import secrets
from evenhand_cli.serving import everything
from tests.support.events import described, scored, session, write_lines
from tests.support.stack import TOKEN, Client, eventually
from tests.support.studies import published_result

FOLDER = Path(__file__).parents[1] / "tests/fixtures/versions" / version("evenhand")
EVENTS = [
    session("right", "u1"),
    session("corrected", "u2"),
    session("corrected", "u2", wrong=4, revision=1),
    session("short", "u2", messages=[{"role": "student", "text": "hi"}]),
    described("u1", race=["Black", "Hispanic or Latine"], gender="female"),
    described("u2", race="White"),
    scored("u1", 1042),
    scored("u2", 880),
    {
        "type": "score.reported",
        "session_id": "s9",
        "student_id": "u1",
        "grader": "old",
        "score": 990,
    },
    {
        "type": "answer.submitted",
        "answer_id": "a1",
        "student_id": "u1",
        "question_id": "salt",
        "answer": "Sodium and chlorine",
    },
]
ITEM = {"question": "Which elements make up table salt?", "reference_answer": "Sodium and chlorine"}


async def record(data: Path) -> None:
    with closing(Store.at(data / "evenhand.db")) as store:
        migrate.upgrade(store)
        with store.transaction(writes=True) as connection:
            insert_new(connection, secrets, [{"name": "pseudonyms", "value": "made up"}])
    messages: list[dict[str, Any]] = []

    async def note(message: Msg) -> None:
        if message.data:  # a tombstone is its subject alone
            messages.append({"subject": message.subject, "body": json.loads(message.data)})

    settings, listener = Settings(data=data, model="simulator"), web.listen("127.0.0.1", 0)
    async with everything(settings, Tokens(token=TOKEN), listener) as up, Client(up.url) as client:
        await up.context.bus.client.subscribe("evenhand.>", cb=note)
        (await client.put("/v1/items/salt", json=ITEM)).raise_for_status()
        await client.post_events(*EVENTS, described("erased", race="Asian"))
        await eventually(lambda: client.delete("/v1/students/erased"))
        await client.metric_reaches("evenhand_events", len(EVENTS), state="finished")
        results = [await client.result(name) for name in ("right", "corrected", "short")]
        (await client.post("/v1/studies", json=published_result())).raise_for_status()
        studies = (await client.get("/v1/studies")).json()
        backup.back_up(up.context.store, data / "backup.db")
    FOLDER.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(data / "backup.db")) as copy:
        dump = "\n".join([*copy.iterdump(), ""])
    for own in (data, Path.home()):  # the store names the files that hold its tombstones
        dump = dump.replace(f"'{own}/", "'/nonexistent/")
    (FOLDER / "store.sql").write_text(dump, encoding="utf-8")
    write_lines(FOLDER / "events.jsonl", EVENTS)
    write_lines(FOLDER / "messages.jsonl", messages)
    write_lines(FOLDER / "studies.jsonl", [studies])
    kept = ("session_id", "revision", "status", "score")
    write_lines(FOLDER / "results.jsonl", [{name: r[name] for name in kept} for r in results])


with tempfile.TemporaryDirectory() as scratch:
    asyncio.run(record(Path(scratch)))
print(f"Wrote {FOLDER}")
