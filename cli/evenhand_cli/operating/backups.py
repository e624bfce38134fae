"""Finding the store to back up, or to restore into."""

from contextlib import ExitStack, closing
from pathlib import Path

from evenhand.settings import Settings
from evenhand.store import Store, backup
from evenhand_cli.folder import Folder, located
from evenhand_cli.stores import existing_store
from evenhand_cli.terminal import out, plain


def back_up(file: Path, data: Path | None) -> None:
    with closing(existing_store(located(data))) as store:
        rows = backup.back_up(store, file)
    out.print(plain(f"Wrote {rows} rows to {file}. It holds students' data."), soft_wrap=True)


def restore(file: Path, data: Path | None) -> None:
    settings = Settings.load(data=data)
    with ExitStack() as stack:
        if settings.database_url is None:
            folder = Folder(settings.data)
            stack.enter_context(folder.claimed())
            settings = settings.model_copy(update={"database_url": folder.database_url})
        rows = backup.restore(file, stack.enter_context(closing(Store.of(settings))))
    out.print(f"Restored {rows} rows. Start Evenhand, then:")
    out.print("  1. erase again any student who was erased after the backup;")
    out.print("  2. run `evenhand reconcile --repair`;")
    out.print("  3. have the platform send again what it has sent since the backup.")
