"""llama.cpp's server, started for the user on loopback."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from evenhand.local import weights
from evenhand.local.children import answers, child, free_port
from evenhand.local.programs import Program, obtain
from evenhand.settings import Settings

CONTEXT_TOKENS = 8192

LLAMA_SERVER = Program(
    "llama-server",
    conda="llama.cpp",
    debian=None,
    install_lines={"brew": "brew install llama.cpp", "dnf": "sudo dnf install llama-cpp"},
)


@asynccontextmanager
async def server(source: str, settings: Settings) -> AsyncIterator[str]:
    """Serve the model `source` (see `weights.obtain`); gives the API base."""
    program = await obtain(LLAMA_SERVER, settings.cache)
    model = await weights.obtain(source, settings.cache)
    port, slots = free_port(), settings.concurrency or 1
    url = f"http://127.0.0.1:{port}"
    command: list[str | Path] = [program, "--model", model, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--parallel", str(slots)]
    command += ["--ctx-size", str(CONTEXT_TOKENS * slots), "--no-webui"]
    log = settings.cache / "llama-server.log"
    async with child(command, log, answers(f"{url}/health")):
        yield f"{url}/v1"
