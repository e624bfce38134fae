"""Ollama's and llama.cpp's servers, started for the user on loopback."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx
from filelock import AsyncFileLock

from evenhand.errors import SetupError
from evenhand.local import weights
from evenhand.local.children import answers, child, free_port
from evenhand.local.programs import Program, obtain
from evenhand.settings import Settings

LLAMA_CONTEXT_TOKENS = 8192
LLAMA_SERVER = Program(
    "llama-server",
    conda="llama.cpp",
    debian=None,
    install_lines={"brew": "brew install llama.cpp", "dnf": "sudo dnf install llama-cpp"},
)
OLLAMA_CONTEXT_TOKENS = 4096
SERVED_AS = "local"
OLLAMA = Program(
    "ollama",
    conda="ollama >=0.12.11 cpu*",
    debian=None,
    install_lines={"brew": "brew install ollama"},
)
# SmolLM3 reasons at length unless it is told not to, and its reply opens with an empty thought.
_TEMPLATE = """\
{{- range $place, $message := .Messages }}
{{- $last := eq (len (slice $.Messages $place)) 1 }}<|im_start|>{{ .Role }}
{{ if eq .Role "system" }}Reasoning Mode: /no_think

{{ else if eq .Role "assistant" }}<think>

</think>
{{ end }}{{ .Content }}{{ if or (ne .Role "assistant") (not $last) }}<|im_end|>
{{ end }}{{ if and (ne .Role "assistant") $last }}<|im_start|>assistant
<think>

</think>
{{ end }}{{ end }}"""


@asynccontextmanager
async def llama_server(source: str, settings: Settings) -> AsyncIterator[str]:
    """Serve the model `source` (see `weights.obtain`); gives the API base."""
    program = await obtain(LLAMA_SERVER, settings.cache)
    model = await weights.obtain(source, settings.cache)
    port, slots = free_port(), settings.concurrency or 1
    url = f"http://127.0.0.1:{port}"
    command: list[str | Path] = [program, "--model", model, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--parallel", str(slots)]
    command += ["--ctx-size", str(LLAMA_CONTEXT_TOKENS * slots), "--no-webui"]
    log = settings.cache / "llama-server.log"
    async with child(command, log, answers(f"{url}/health")):
        yield f"{url}/v1"


@asynccontextmanager
async def ollama_server(model: Path, cache: Path, calls_in_flight: int) -> AsyncIterator[str]:
    """Serve a SmolLM model's GGUF file under the name `SERVED_AS`; gives the server's address."""
    program, home, port = await obtain(OLLAMA, cache), model.parent / "ollama", free_port()
    environment = {
        "HOME": str(home),  # where it keeps a key that it makes for itself
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(home),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",
        "OLLAMA_KEEP_ALIVE": "-1",
        "OLLAMA_FLASH_ATTENTION": "0",  # on a CPU it makes a long prompt slower to read
        "OLLAMA_NUM_PARALLEL": str(calls_in_flight),
        "OLLAMA_CONTEXT_LENGTH": str(OLLAMA_CONTEXT_TOKENS),
    }
    url, log = f"http://127.0.0.1:{port}", cache / "ollama.log"
    home.mkdir(exist_ok=True)
    async with child([program, "serve"], log, answers(url), environment=environment):
        async with AsyncFileLock(home / "lock"):
            await _register(model, home, url)
        yield url


def _linked(model: Path, home: Path) -> str:
    """Ollama names a file by its digest, and would keep a copy; a link serves as well."""
    blob = next((one for one in home.glob("blobs/*") if one.samefile(model)), None)
    if blob is None:
        with model.open("rb") as file:
            blob = home / "blobs" / f"sha256-{hashlib.file_digest(file, 'sha256').hexdigest()}"
        blob.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            blob.hardlink_to(model)
    return blob.name.replace("-", ":")


async def _register(model: Path, home: Path, url: str) -> None:
    recipe = {
        "model": SERVED_AS,
        "files": {model.name: await asyncio.to_thread(_linked, model, home)},
        "template": _TEMPLATE,
        "parameters": {"repeat_penalty": 1},  # its default discourages copying a quote or a number
        "stream": False,
    }
    async with httpx.AsyncClient(trust_env=False, timeout=None) as client:  # noqa: S113
        created = await client.post(f"{url}/api/create", json=recipe)
    if not created.is_success:
        raise SetupError(f"Ollama could not load {model}: {created.text[:200]}")
