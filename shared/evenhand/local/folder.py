"""The folder in which `up` keeps its store, its streams and its tokens."""

import fcntl
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from evenhand.errors import SetupError
from evenhand.settings import Settings


@dataclass(frozen=True)
class Folder:
    path: Path

    @property
    def database_url(self) -> SecretStr:
        return SecretStr(f"sqlite:///{self.path.absolute() / 'evenhand.db'}")

    @contextmanager
    def claimed(self) -> Iterator[int]:
        """Hold the folder. Gives a descriptor that the broker must keep open while it runs."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        with (self.path / "up.lock").open("w") as ours, (self.path / "nats.lock").open("w") as its:
            try:
                fcntl.flock(ours, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SetupError(
                    f"Another `evenhand up` is using {self.path}. Stop it, or choose another "
                    "folder with --data."
                ) from None
            fcntl.flock(its, fcntl.LOCK_EX)  # the broker of a killed `up` may still be stopping
            try:
                yield its.fileno()
            finally:
                (self.path / "running.json").unlink(missing_ok=True)

    def secret(self, name: str) -> str:
        """The secret of that name, made on first use."""
        if not (found := self.read(name)):
            self._write(name, found := f"k{secrets.token_hex(20)}")
        return found

    def read(self, name: str) -> str | None:
        file = self.path / name
        return file.read_text(encoding="utf-8").strip() if file.is_file() else None

    def announce(self, url: str, nats_url: str) -> None:
        self._write("running.json", json.dumps({"url": url, "nats_url": nats_url}))

    @property
    def announced(self) -> dict[str, str]:
        """The `url` and `nats_url` of the `up` that runs here, if one does."""
        return dict(json.loads(self.read("running.json") or "{}"))

    def _write(self, name: str, text: str) -> None:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.path / name).touch(mode=0o600)
        (self.path / name).write_text(text, encoding="utf-8")


def located(data: Path | None) -> Settings:
    """Settings for an operator's command: the environment's broker and store, else `up`'s."""
    settings = Settings.load(data=data)
    folder, found = Folder(settings.data), {}
    if settings.database_url is None and (folder.path / "evenhand.db").exists():
        found["database_url"] = folder.database_url
    if settings.nats_url is None and "nats_url" in folder.announced:
        found["nats_url"] = SecretStr(folder.announced["nats_url"])
    return settings.model_copy(update=found)
