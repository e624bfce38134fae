"""Tombstones in files outside the store, where restoring or losing it cannot take them away.

A file holds keyed hashes, one a line. Its name says whose key they are under, which a store shares
with its backups, and at which address that store was. The address stands for the deployment, so an
erasure on a restored copy reaches neither the original nor another copy. Each store lists its
files, and so each backup knows of them.
"""

import logging
import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import platformdirs
import sqlalchemy as sa
from pydantic import Field

from evenhand.errors import SetupError
from evenhand.settings import Environment
from evenhand.store.database import insert_new
from evenhand.store.pseudonyms import Pseudonyms
from evenhand.store.tables.identity import tombstone_files

log = logging.getLogger(__name__)

_KEY = re.compile(rb"^[0-9a-f]{32}(?=\r?$)", re.MULTILINE)


class TombstoneSettings(Environment):
    tombstones: Path = Field(
        default_factory=lambda: platformdirs.user_state_path("evenhand") / "tombstones",
        description="A folder for the record of erased students, which keeps a restore from "
        "bringing them back. It is best on another disk than the store. The default is in the "
        "user's state folder.",
    )


@dataclass(frozen=True)
class TombstoneFiles:
    family: str
    """The same for a store, its backups, and all that are restored from them."""
    own: Path
    listed: frozenset[Path]

    @classmethod
    def of(cls, connection: sa.Connection, restored_to: sa.URL | None = None) -> Self:
        digest, url = Pseudonyms.stored(connection).digest, restored_to or connection.engine.url
        place = url.database if url.host else os.path.realpath(url.database or "")
        family, address = digest("tombstones")[:12], digest(f"{url.host} {url.port} {place}")[:8]
        own = TombstoneSettings.load().tombstones.absolute() / f"erased-{family}-{address}.txt"
        listed = connection.scalars(sa.select(tombstone_files.c.path))
        return cls(family, own, frozenset(map(Path, listed)))

    def enlist(self, connection: sa.Connection, folder: Path | None = None) -> None:
        """From now on, erasures are also written to that folder."""
        file = folder.absolute() / self.own.name if folder else self.own
        insert_new(connection, tombstone_files, [{"path": str(file)}])

    def read(self) -> set[str]:
        """The store's own. One that has moved also inherits those of where it has been."""
        keys: set[str] = set()
        for file in self._written.union(() if self.own in self.listed else self.listed):
            try:
                keys |= _keys_in([file])
            except SetupError as error:  # such as one beside another user's backups
                log.warning("%s", error)
        return keys

    def folders(self, *others: Path) -> list[Path]:
        return sorted({self.own.parent, *others, *(file.parent for file in self.listed)})

    def read_for_restore(self, beside: Path) -> tuple[set[str], dict[Path, set[str]]]:
        """Who was erased where this backup came from or is going, and who in each other copy."""
        pattern = f"erased-{self.family}-*.txt"
        found = [file for folder in self.folders(beside) for file in sorted(folder.glob(pattern))]
        names = {file.name for file in (self.own, *self.listed)}
        # A backup from before there were such files cannot say which are its own.
        ours = [file for file in found if file.name in names or not self.listed]
        others = {file.name: file for file in found if file not in ours}
        return _keys_in(ours), {file: _keys_in([file]) for file in others.values()}

    def add(self, keys: Collection[str]) -> None:
        """A file that cannot be written is made good later, and must not hold up an erasure."""
        for file in self._written if keys else ():
            if file == self.own or os.path.isdir(file.parent):  # noqa: PTH112 (it never raises)
                try:
                    _append(file, set(keys) - _keys_in([file]))
                except (OSError, SetupError) as error:
                    log.warning("Tombstones were not copied to %s: %s", file, error)

    @property
    def _written(self) -> set[Path]:
        return {folder / self.own.name for folder in self.folders()}


def _keys_in(files: Iterable[Path]) -> set[str]:
    keys: set[str] = set()
    for file in files:
        try:
            keys.update(key.decode() for key in _KEY.findall(file.read_bytes()))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            raise SetupError(f"Cannot read the tombstones in {file} ({error.strerror}).") from None
    return keys


def _append(file: Path, keys: Collection[str]) -> None:
    if not keys:
        return
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with file.open("ab") as opened:
        # The first break ends a line that a crash may have cut short.
        opened.write("".join(f"\n{key}" for key in sorted(keys)).encode())
        opened.flush()
        os.fsync(opened.fileno())
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
