"""Child processes that stay in our process group and do not outlive us."""

import asyncio
import errno
import logging
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import httpx

from evenhand.errors import SetupError

log = logging.getLogger(__name__)

_STOP_SECONDS = 15
_WATCH_SECONDS = 0.2
_LONGEST_PAUSE = 30
_PORTS = range(15_000, 32_768)

# Runs the program, and stops it when our end of its standard input closes. The kernel closes
# that however we die, so even a SIGKILL leaves no server behind to hold the data folder.
# Ctrl-C reaches the whole group, and is blocked so that the program lasts while we drain. Go
# unblocks it, so nats-server stops all the same and is started again.
_TETHER = """
import ctypes, os, signal, subprocess, sys, threading
def prepare():
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(1, signal.SIGKILL)  # PR_SET_PDEATHSIG
child = subprocess.Popen(sys.argv[1:], stdin=subprocess.DEVNULL, preexec_fn=prepare)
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
    """One that no other caller, in any process, is given while its server starts.

    A connection that we close first leaves the port in TIME_WAIT for a minute. A server can bind
    it then, with SO_REUSEADDR, but the plain bind here cannot. It is below the ports that the
    kernel gives to outgoing connections, which could take it while its server restarts.
    """
    while True:
        address = "127.0.0.1", secrets.choice(_PORTS)
        with socket.socket() as listener:
            try:
                listener.bind(address)
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
                continue
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.listen()
            with socket.create_connection(address):
                listener.accept()[0].close()
        return address[1]


def answers(url: str) -> Callable[[], Awaitable[bool]]:
    """A server is ready once this address gives a success."""

    async def is_ready() -> bool:
        try:
            async with httpx.AsyncClient(trust_env=False) as client:
                return (await client.get(url)).is_success
        except httpx.TransportError:
            return False

    return is_ready


@asynccontextmanager
async def child(  # noqa: PLR0913
    command: Sequence[str | Path],
    output: Path,
    is_ready: Callable[[], Awaitable[bool]],
    keep_open: Sequence[int] = (),
    needs_restart: Callable[[], bool] = lambda: False,
    *,
    environment: Mapping[str, str] | None = None,
) -> AsyncIterator[None]:
    """Run `command` for the length of the block, which is entered once `is_ready`.

    If the program dies after that, or `needs_restart`, it is started again. The descriptors in
    `keep_open`, such as a lock's, stay open until it has ended.
    """
    name = Path(command[0]).name

    def start(mode: str) -> subprocess.Popen[bytes]:
        with output.open(mode) as file:
            return subprocess.Popen(
                [sys.executable, "-I", "-S", "-c", _TETHER, *command],
                stdin=subprocess.PIPE,
                stdout=file,
                stderr=subprocess.STDOUT,
                pass_fds=keep_open,
                env={**os.environ, **(environment or {})},
            )

    output.parent.mkdir(parents=True, exist_ok=True)
    process = start("wb")

    async def keep_running() -> None:
        nonlocal process
        pause = 0.0
        while True:
            started = time.monotonic()
            await _ended(process, needs_restart)
            log.warning("%s stopped (see %s). Starting it again.", name, output)
            pause = 0 if time.monotonic() - started > _LONGEST_PAUSE else pause
            await asyncio.sleep(pause)
            pause = min(2 * pause + 0.5, _LONGEST_PAUSE)
            process = start("ab")

    watcher = None
    try:
        while not await is_ready():
            if process.poll() is not None:
                said = output.read_text(errors="replace").strip().splitlines()[-3:]  # noqa: ASYNC240
                raise SetupError(f"{name} stopped while starting: {' '.join(said)} (see {output})")
            await asyncio.sleep(0.05)
        watcher = asyncio.create_task(keep_running())
        yield
    finally:
        if watcher:
            watcher.cancel()
        _release(process)
        process.wait(_STOP_SECONDS)


async def _ended(process: subprocess.Popen[bytes], needs_restart: Callable[[], bool]) -> None:
    while process.poll() is None:
        if needs_restart():
            _release(process)
        await asyncio.sleep(_WATCH_SECONDS)
    _release(process)


def _release(process: subprocess.Popen[bytes]) -> None:
    """Let go of the tether, which stops the program."""
    if process.stdin:
        process.stdin.close()
