"""Finding the store to back up, or to restore into."""

import asyncio
import shlex
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from nats.js.errors import NotFoundError

from evenhand.bus.connection import BROKER_ERRORS, Bus
from evenhand.errors import SetupError
from evenhand.local.folder import Folder, located
from evenhand.service import tombstones
from evenhand.settings import Settings
from evenhand.store import Store, backup
from evenhand.store.tombstone_files import TombstoneFiles
from evenhand.terminal import notes, out, plain, working
from evenhand_cli.connections import OPERATOR, existing_store

_BROKER_SECONDS = 5


def back_up(file: Path, data: Path | None) -> None:
    with closing(existing_store(located(data))) as store, working("Copying"):
        rows = backup.back_up(store, file)
    out.print(plain(f"Wrote {rows} rows to {file}. It holds students' data."), soft_wrap=True)


def restore(file: Path, data: Path | None) -> None:
    settings = Settings.load(data=data)
    with ExitStack() as stack:
        if settings.database_url is None:
            folder = Folder(settings.data)
            stack.enter_context(folder.claimed())
            settings = settings.model_copy(update={"database_url": folder.database_url})
        store = stack.enter_context(closing(Store.of(settings)))
        stack.enter_context(working("Restoring"))
        restored = backup.restore(file, store, partial(_in_the_broker, settings))
    _tell_of_erasures(restored)
    out.print(f"Restored {restored.rows} rows. Start Evenhand, then:")
    out.print("  1. if the backup is from 0.3.0 or earlier, run `evenhand reconcile --repair`;")
    out.print("  2. have the platform send again what it has sent since the backup.")


def _in_the_broker(settings: Settings, files: TombstoneFiles) -> set[str]:
    async def published() -> set[str]:
        async with Bus(settings, OPERATOR, _BROKER_SECONDS) as bus:
            return await tombstones.published_in(bus, files.family)

    try:
        return asyncio.run(published()) if settings.nats_url else set()
    except NotFoundError:  # a new broker
        return set()
    except (SetupError, *BROKER_ERRORS):
        notes.print("The broker did not answer. Its tombstones are applied when Evenhand starts.")
        return set()


def _tell_of_erasures(restored: backup.Restored) -> None:
    said = f"Students erased since the backup, and left out: {restored.left_out}."
    where = f"Their tombstones were sought in {', '.join(map(str, restored.folders))}."
    out.print(plain(f"{said} {where}"), soft_wrap=True)
    for other, count in restored.in_other_copies.items():
        paths = other, restored.own_file.parent, restored.own_file
        source, folder, target = (shlex.quote(str(path)) for path in paths)
        command = f"mkdir -p {folder} && cat {source} >> {target}"
        said = f"Students erased in another copy of this store, and kept here: {count}."
        remedy = f"If that copy was in real use, erase them too, before you start: {command}"
        out.print(plain(f"{said} {remedy}"), soft_wrap=True)
