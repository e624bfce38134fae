"""A model's weights as a GGUF file: the user's own, or fetched from the hub and converted."""

import hashlib
import json
import os
import re
import shutil
from http import HTTPStatus
from pathlib import Path

import httpx
from filelock import AsyncFileLock
from rich.console import Console
from rich.progress import DownloadColumn, Progress

from evenhand.errors import SetupError

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*?)(?:/(?P<file>\w[\w.-]*\.gguf))?")
_SOURCE_FILES = ("tokenizer.json", "tokenizer_config.json", "model.safetensors")


def display_name(source: str) -> str:
    """What results call the model: never a path on the user's machine."""
    return Path(source).name if source.endswith(".gguf") else source


async def obtain(source: str, cache: Path) -> Path:
    """`source` is a path to a GGUF file, `OWNER/REPO/FILE.gguf`, or `OWNER/REPO` to convert."""
    if (own := Path(source).expanduser()).is_file():  # noqa: ASYNC240
        return own
    named = _HUB_NAME.fullmatch(source)
    if named is None or named["repo"].endswith(".gguf"):
        raise SetupError(f"{source} is neither a file nor a hub model such as {DEFAULT_MODEL}.")
    folder = cache / "models" / named["repo"].replace("/", "--")
    target = folder / (named["file"] or "q8_0.gguf")
    folder.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(folder / "lock"):
        if not target.exists():
            columns = (*Progress.get_default_columns(), DownloadColumn())
            with Progress(*columns, console=Console(stderr=True)) as progress:
                if named["file"]:
                    await download(named["repo"], target, progress)
                else:
                    await _fetch_and_convert(named["repo"], target, progress)
    return target


async def _fetch_and_convert(repo: str, target: Path, progress: Progress) -> None:
    from evenhand.local import convert

    source = target.with_name("source")
    source.mkdir(exist_ok=True)
    await download(repo, source / "config.json", progress)
    convert.check_convertible(json.loads((source / "config.json").read_bytes()), repo)
    for name in _SOURCE_FILES:
        await download(repo, source / name, progress)
    task = progress.add_task("Converting", total=(source / "model.safetensors").stat().st_size)
    convert.convert(source, target, lambda size: progress.advance(task, size))
    shutil.rmtree(source)


async def download(repo: str, target: Path, progress: Progress) -> None:
    """Fetch the file of `target`'s name from `repo`, going on from where a last try stopped."""
    if target.exists():  # noqa: ASYNC240
        return
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    partial = target.with_name(f"{target.name}.partial")
    have = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity", "Range": f"bytes={have}-"}
    if token := os.environ.get("HF_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    try:
        async with (
            httpx.AsyncClient(follow_redirects=True, timeout=300) as client,
            client.stream(
                "GET", f"{hub}/{repo}/resolve/main/{target.name}", headers=headers
            ) as got,
        ):
            if got.status_code != HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:  # else it is whole
                await _save(got.raise_for_status(), partial, have, progress)
    except httpx.HTTPStatusError as error:
        raise SetupError(
            f"The hub answered {error.response.status_code} for {target.name} of {repo}. "
            "Check the name; a gated model also needs HF_TOKEN."
        ) from None
    except (httpx.TransportError, OSError) as error:
        raise SetupError(
            f"The download of {repo} stopped ({error or type(error).__name__}). "
            "Run the command again to resume it."
        ) from None
    _verify(got, partial)
    partial.replace(target)


async def _save(response: httpx.Response, partial: Path, have: int, progress: Progress) -> None:
    if response.status_code != HTTPStatus.PARTIAL_CONTENT:
        have = 0
    total = have + int(response.headers.get("Content-Length", 0))
    task = progress.add_task(f"Downloading {partial.stem}", total=total or None, completed=have)
    with partial.open("ab" if have else "wb") as file:
        async for chunk in response.aiter_bytes():
            progress.advance(task, file.write(chunk))


def _verify(response: httpx.Response, partial: Path) -> None:
    """The hub's first answer gives a large file's SHA-256 as its tag."""
    first = (response.history or [response])[0].headers
    expected = first.get("X-Linked-ETag", first.get("ETag", "")).strip('"')
    if re.fullmatch(r"[0-9a-f]{64}", expected):
        with partial.open("rb") as file:
            intact = hashlib.file_digest(file, "sha256").hexdigest() == expected
        if not intact:
            partial.unlink()
            raise SetupError(f"{partial.stem} arrived damaged. Run the command again.")
