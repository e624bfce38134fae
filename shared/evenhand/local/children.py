"""Child processes that stay in our process group and do not outlive us."""

import asyncio
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from evenhand.errors import SetupError

_STOP_SECONDS = 15

# Runs the program, and stops it when our end of its standard input closes. The kernel closes
# that however we die, so even a SIGKILL leaves no server behind to hold the data folder.
_TETHER = """
import os, signal, subprocess, sys, threading
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL)
for number in (signal.SIGINT, signal.SIGTERM):
    signal.signal(number, signal.SIG_IGN)
def stop():
    os.read(0, 1)
    child.terminate()
    try:
        child.wait(10)
    except subprocess.TimeoutExpired:
        child.kill()
threading.Thread(target=stop, daemon=True).start()
sys.exit(child.wait())
"""


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@asynccontextmanager
async def child(
    command: Sequence[str | Path],
    log: Path,
    is_ready: Callable[[], Awaitable[bool]],
    keep_open: Sequence[int] = (),
) -> AsyncIterator[subprocess.Popen[bytes]]:
    """Run `command` for the length of the block, which is entered once `is_ready`.

    The descriptors in `keep_open`, such as a lock's, stay open until the program has ended.
    """
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as output:
        process = subprocess.Popen(  # noqa: ASYNC220 (it returns at once)
            [sys.executable, "-I", "-S", "-c", _TETHER, *command],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.STDOUT,
            pass_fds=keep_open,
        )
    try:
        while not await is_ready():
            if process.poll() is not None:
                said = log.read_text(errors="replace").strip().splitlines()[-3:]  # noqa: ASYNC240
                name = Path(command[0]).name
                raise SetupError(f"{name} stopped while starting: {' '.join(said)} (see {log})")
            await asyncio.sleep(0.05)
        yield process
    finally:
        process.communicate(timeout=_STOP_SECONDS)
