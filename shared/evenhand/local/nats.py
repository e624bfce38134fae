"""A real nats-server on loopback, for running everything on one machine."""

import asyncio
import json
import logging
import re
import shutil
import subprocess
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from evenhand.local.children import child, free_port
from evenhand.local.programs import Program, obtain

_log = logging.getLogger(__name__)

_FULL_BYTES, _ROOMY_BYTES = 2**20, 8 * 2**20

NATS_SERVER = Program(
    "nats-server",
    conda="nats-server",
    debian="nats-server",
    install_lines={
        "apt-get": "sudo apt-get install nats-server",
        "brew": "brew install nats-server",
        "dnf": "sudo dnf install nats-server",
        "pacman": "sudo pacman -S nats-server",
    },
)


def version(program: Path) -> tuple[int, ...]:
    said = subprocess.run([program, "--version"], capture_output=True, text=True, check=False)
    found = re.search(r"(\d+)\.(\d+)\.(\d+)", said.stdout)
    return tuple(map(int, found.groups())) if found else ()


@dataclass
class _Disk:
    """After a write to a full disk, the server stores nothing more until it is started again."""

    folder: Path
    was_full: bool = False

    def has_room_again(self) -> bool:
        try:
            free = shutil.disk_usage(self.folder).free
        except OSError:
            return False
        if self.was_full:
            self.was_full = free < _ROOMY_BYTES
            return not self.was_full
        if free < _FULL_BYTES:
            self.was_full = True
            _log.error(
                "The disk that holds %s is full. Work goes on once it has room.", self.folder
            )
        return False


@asynccontextmanager
async def server(
    folder: Path,
    cache: Path,
    *,
    port: int = 0,
    token: str | None = None,
    keep_open: Sequence[int] = (),
) -> AsyncIterator[str]:
    """Run a server whose streams live in `folder`; gives its URL."""
    program, port = await obtain(NATS_SERVER, cache), port or free_port()
    jetstream = {"store_dir": str(folder)}
    if version(program) >= (2, 10):  # 2.9 refuses the option
        jetstream["sync_interval"] = "always"
    config: dict[str, object] = {"listen": f"127.0.0.1:{port}", "jetstream": jetstream}
    if token:
        config["authorization"] = {"token": token}
    folder.mkdir(parents=True, exist_ok=True)  # noqa: ASYNC240
    config_file, log = folder / "server.conf", folder / "server.log"
    config_file.touch(mode=0o600)
    config_file.write_text(json.dumps(config, indent=2, ensure_ascii=False), encoding="utf-8")

    async def is_ready() -> bool:
        return b"Server is ready" in await asyncio.to_thread(log.read_bytes)

    async with child(
        [program, "--config", config_file], log, is_ready, keep_open, _Disk(folder).has_room_again
    ):
        yield f"nats://{token}@127.0.0.1:{port}" if token else f"nats://127.0.0.1:{port}"
